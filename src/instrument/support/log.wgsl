// Writes records to the log. `record/wire.rs` describes the buffer, and gives the constants in capitals.

// Who prints, in one stage; or, in `who[2]`, which workgroups do.
struct _dbg_Who { first: vec3<u32>, level: u32, last: vec3<u32>, counters: u32 }

// Where the records and the spare records start, and the words that each has room for.
struct _dbg_Map { start: vec2<u32>, room: vec2<u32>, id: u32, header: u32 }

struct _dbg_Slot { who: array<_dbg_Who, 3>, map: _dbg_Map, chosen: u32, hung: atomic<u32>, words: array<atomic<u32>> }

// The invocation, and in `w` the stage and flags of its records.
var<private> _dbg_id: vec4<u32>;

var<private> _dbg_group: vec3<u32>;

// Whether each level prints now.
var<private> _dbg_prints: vec4<bool>;

// The lowest level that the filters let this invocation print.
var<private> _dbg_allowed: u32 = _dbg_SILENT;

var<private> _dbg_unit: u32;

// The next word of the open record.
var<private> _dbg_at: u32;

fn _dbg_compute(id: vec3<u32>) { _dbg_id = vec4(id, 0u); }

fn _dbg_vertex(vertex: u32, instance: u32) { _dbg_id = vec4(vertex, instance, 0u, 1u << _dbg_STAGE_SHIFT); }

fn _dbg_fragment(position: vec4<f32>) { _dbg_id = vec4(vec2<u32>(position.xy), 0u, 2u << _dbg_STAGE_SHIFT); }

// Which of a pipeline's two shaders this is.
fn _dbg_shader() -> u32 { return (_dbg_id.w >> (_dbg_STAGE_SHIFT + 1u)) & 1u; }

// A zero that no compiler can know to be one.
fn _dbg_zero() -> u32 { return _dbg_out.who[2].level; }

fn _dbg_inside(who: u32, id: vec3<u32>) -> bool {
    let inside = (id >= _dbg_out.who[who].first) & (id <= _dbg_out.who[who].last);
    return inside.x & inside.y & inside.z;
}

// Read once, at the entry point: a filtered-out print then costs one branch.
fn _dbg_filter() { if _dbg_inside(_dbg_shader(), _dbg_id.xyz) { _dbg_allowed = _dbg_out.who[_dbg_shader()].level; } }

fn _dbg_filter_group(group: vec3<u32>) { if _dbg_inside(2u, group) { _dbg_filter(); } }

// Marks the failures of an invocation that a filter asks for, so that others cannot crowd them out.
fn _dbg_choose() {
    let is_drawn = ((_dbg_id.w >> _dbg_STAGE_SHIFT) & 3u) != 0u;
    _dbg_id.w |= _dbg_out.chosen * u32(_dbg_inside(_dbg_shader(), _dbg_id.xyz) & (is_drawn | _dbg_inside(2u, _dbg_group)));
}

fn _dbg_enable(on: bool) { _dbg_prints = vec4(on) & (vec4(0u, 1u, 2u, 3u) >= vec4(_dbg_allowed)); }

fn _dbg_init_u32(unit: u32) { _dbg_unit = unit; _dbg_id.w = (_dbg_id.w | _dbg_HAS_UNIT) & ~_dbg_SIGNED_UNIT; }

fn _dbg_init_i32(unit: i32) { _dbg_unit = u32(unit); _dbg_id.w |= _dbg_HAS_UNIT | _dbg_SIGNED_UNIT; }

fn _dbg_put_u32(word: u32) { atomicStore(&_dbg_out.words[_dbg_at], word); _dbg_at++; }

// Adds to a 64-bit counter, and gives the low word from before.
fn _dbg_add(at: u32, amount: u32) -> u32 {
    let before = atomicAdd(&_dbg_out.words[at], amount);
    if before > ~amount { atomicAdd(&_dbg_out.words[at + 1u], 1u); }
    return before;
}

fn _dbg_count(site: u32) -> u32 { return _dbg_add(_dbg_out.who[_dbg_shader()].counters + 2u * site, 1u); }

// Reserves words among the records (area 0) or the spare records (area 1).
// Drivers inline all this at every site, so the map is loaded once and passed along.
fn _dbg_take(map: _dbg_Map, area: u32, len: u32) -> bool {
    let at = atomicAdd(&_dbg_out.words[map.header + area], len);
    _dbg_at = map.start[area] + at;
    return at < map.room[area];
}

fn _dbg_head(map: _dbg_Map, site: u32) {
    _dbg_put_u32(site | _dbg_id.w); _dbg_put_u32(_dbg_slot_number(map));
    _dbg_put_u32(_dbg_id.x); _dbg_put_u32(_dbg_id.y); _dbg_put_u32(_dbg_id.z);
    if _dbg_UNITS { _dbg_put_u32(_dbg_unit); }
}

// Counts a print that found the log full, and keeps a flood from wrapping the cursor.
fn _dbg_overflow(map: _dbg_Map, site: u32) -> u32 {
    if _dbg_at > 0x40000000u { atomicMin(&_dbg_out.words[map.header + _dbg_CURSORS], 0x20000000u); }
    return _dbg_count(site);
}

// Starts a print's record, if it is to be kept.
fn _dbg_open(site: u32, len: u32) -> bool {
    let map = _dbg_out.map;
    let is_kept = _dbg_take(map, 0u, len) || (_dbg_overflow(map, site) < _dbg_SPARE_EXAMPLES && _dbg_take(map, 1u, len));
    if is_kept { _dbg_head(map, site); }
    return is_kept;
}

// Whether a failure past its site's first few is kept. Such failures leave a quarter of the log to prints.
fn _dbg_has_room(map: _dbg_Map) -> bool {
    let spared = (map.room.x / 4u) * u32((_dbg_id.w & _dbg_CHOSEN) == 0u);
    return atomicLoad(&_dbg_out.words[map.header + _dbg_CURSORS]) < map.room.x - spared;
}

// Counts a failure, and reserves its words if it is to be kept.
fn _dbg_reserve_failure(map: _dbg_Map, site: u32, len: u32, has_room: bool) -> bool {
    let is_example = _dbg_count(site) < _dbg_FAILURE_EXAMPLES;
    return (is_example | has_room) && (_dbg_take(map, 0u, len) || (is_example && _dbg_take(map, 1u, len)));
}

// Starts an assert's record, if it is to be kept.
fn _dbg_fail(site: u32, len: u32) -> bool {
    let map = _dbg_out.map;
    let is_kept = _dbg_reserve_failure(map, site, len, _dbg_has_room(map));
    if is_kept { _dbg_head(map, site); }
    return is_kept;
}

// `_dbg_take` among the records, for a large one. Many of those at once could wrap the cursor, so they first pass
// a gate that counts in larger units.
fn _dbg_take_large(map: _dbg_Map, len: u32) -> bool {
    let units = _dbg_min(len / _dbg_SMALL, _dbg_SMALL);
    var is_kept = false;
    if len > _dbg_LARGEST {
        atomicStore(&_dbg_out.words[map.header + _dbg_OVERSIZED], 1u);
    } else if atomicLoad(&_dbg_out.words[map.header + _dbg_CURSORS]) + len <= map.room.x {
        if atomicAdd(&_dbg_out.words[map.header + _dbg_BULK], units) + units > map.room.x / _dbg_SMALL {
            atomicSub(&_dbg_out.words[map.header + _dbg_BULK], units);
        } else if _dbg_take(map, 0u, len) {
            let left = map.room.x - (_dbg_at - map.start.x);
            is_kept = len <= left;
            if !is_kept { atomicStore(&_dbg_out.words[map.header + _dbg_CUT], left); }
        }
    }
    return is_kept;
}

// The host works out what the lost records of a fixed length would have needed. The others are added up here.
fn _dbg_take_any(map: _dbg_Map, len: u32, fixed: bool) -> bool {
    var is_kept: bool;
    if len <= _dbg_SMALL { is_kept = _dbg_take(map, 0u, len); } else { is_kept = _dbg_take_large(map, len); }
    if !is_kept & !fixed { _dbg_add(map.header + _dbg_LOST, len); }
    return is_kept;
}

fn _dbg_open_any(site: u32, len: u32, fixed: bool) -> bool {
    let map = _dbg_out.map;
    let is_kept = _dbg_take_any(map, len, fixed)
        || (_dbg_overflow(map, site) < _dbg_SPARE_EXAMPLES && len <= _dbg_SMALL && _dbg_take(map, 1u, len));
    if is_kept { _dbg_head(map, site); }
    return is_kept;
}

fn _dbg_fail_any(site: u32, len: u32, fixed: bool) -> bool {
    let map = _dbg_out.map;
    let is_example = _dbg_count(site) < _dbg_FAILURE_EXAMPLES;
    let is_kept = (is_example | _dbg_has_room(map))
        && (_dbg_take_any(map, len, fixed) || ((is_example & (len <= _dbg_SMALL)) && _dbg_take(map, 1u, len)));
    if is_kept { _dbg_head(map, site); }
    return is_kept;
}
