// Steps: a recorded invocation appends words to chunks of its own, so a step needs no atomic. `record/steps.rs` has the format.

// One while this invocation is being recorded, and otherwise zero.
var<private> _dbg_recording: u32;

// The first words of a chunk: its site, and the invocation's ticket.
var<private> _dbg_chunk_head: vec2<u32>;

// Where the open chunk starts, its next word, and the word past which another is needed.
var<private> _dbg_chunk: u32;

var<private> _dbg_next: u32;

var<private> _dbg_low: u32 = 0xffffffffu;

// Runs of steps on their way to the log, with zeros between them, and where the last one ends.
var<private> _dbg_staged: array<u32, _dbg_STAGED_WORDS>;

var<private> _dbg_top: u32;

// The caller has just reserved it.
fn _dbg_open_chunk(map: _dbg_Map) {
    _dbg_chunk = _dbg_at;
    _dbg_next = _dbg_at + _dbg_CHUNK_HEAD_WORDS;
    _dbg_low = _dbg_at + (_dbg_CHUNK_WORDS - _dbg_CHUNK_MARGIN);
    _dbg_put_u32(_dbg_chunk_head.x); _dbg_put_u32(_dbg_slot_number(map)); _dbg_put_u32(_dbg_chunk_head.y); _dbg_put_u32(_dbg_CHUNK_HEAD_WORDS + 3u * (1u - _dbg_recording));
}

fn _dbg_tell_length(flags: u32) {
    atomicStore(&_dbg_out.words[_dbg_chunk + (_dbg_CHUNK_HEAD_WORDS - 1u)], (_dbg_next - _dbg_chunk) | flags);
}

fn _dbg_close_chunk(flags: u32) { _dbg_tell_length(flags); _dbg_low = 0xffffffffu; }

// An invocation may never come back from a barrier that others miss.
fn _dbg_before_barrier() { if _dbg_recording != 0u { _dbg_tell_length(0u); } }

fn _dbg_append(word: u32) { atomicStore(&_dbg_out.words[_dbg_next], word); _dbg_next++; }

// A run's first word has its length. A zero between runs is stored too, and then written over.
fn _dbg_drain() {
    var left = 0u;
    for (var at = 0u; at < _dbg_top * _dbg_recording; at++) {
        let word = _dbg_staged[at];
        _dbg_staged[at] = 0u;
        left = _dbg_select(left, (word >> _dbg_STAGE_SHIFT) & 0x7fu, left == 0u);
        atomicStore(&_dbg_out.words[_dbg_next], word);
        _dbg_next += u32(left != 0u);
        left -= u32(left != 0u);
    }
    _dbg_top = 0u;
}

// The counter of `entry` finds the first invocation of a pass, and that of `site` those that found the log full.
fn _dbg_begin_steps(site: u32, entry: u32) {
    let is_drawn = ((_dbg_id.w >> _dbg_STAGE_SHIFT) & 3u) != 0u;
    let is_inside = _dbg_inside(_dbg_shader(), _dbg_id.xyz) & (is_drawn | _dbg_inside(2u, _dbg_group));
    if (is_inside & (_dbg_out.who[_dbg_shader()].level != _dbg_SILENT)) && (_dbg_out.chosen != 0u || _dbg_count(entry) == 0u) {
        let map = _dbg_out.map;
        if _dbg_take(map, 0u, _dbg_CHUNK_WORDS) {
            _dbg_chunk_head = vec2(site | _dbg_id.w, _dbg_at);
            _dbg_open_chunk(map);
            _dbg_append(_dbg_id.x); _dbg_append(_dbg_id.y); _dbg_append(_dbg_id.z);
            // From here on its prints and failures carry its ticket and its count of steps, in place of y and z.
            _dbg_id = vec4(_dbg_id.x, _dbg_chunk_head.y, 0u, _dbg_id.w | _dbg_STEPPED | _dbg_CHOSEN);
            _dbg_recording = 1u;
        } else {
            _dbg_overflow(map, site);
        }
    }
}

// Leaves room for `_dbg_CHUNK_MARGIN` words, or ends the recording.
fn _dbg_make_room() {
    if _dbg_next > _dbg_low {
        _dbg_close_chunk(_dbg_FULL_CHUNK);
        let map = _dbg_out.map;
        if _dbg_take(map, 0u, _dbg_CHUNK_WORDS) { _dbg_open_chunk(map); } else { _dbg_recording = 0u; }
    }
}

fn _dbg_end_steps() {
    _dbg_drain();
    if _dbg_recording != 0u { _dbg_close_chunk(_dbg_LAST_CHUNK); }
    _dbg_recording = 0u;
}
