// Where the cells of `races.wgsl` are. `record/shadow.rs` describes the log's part, and gives the constants.

var<private> _dbg_lane: u32;
var<private> _dbg_size: vec3<u32>;
var<private> _dbg_groups: vec3<u32>;

fn _dbg_lanes() -> u32 { return _dbg_size.x * _dbg_size.y * _dbg_size.z; }

// The bits that hold every number below `count`.
fn _dbg_bits(count: u32) -> u32 { return 32u - countLeadingZeros(count - 1u); }

fn _dbg_lane_bits() -> u32 { return _dbg_bits(_dbg_lanes()); }

fn _dbg_flatten(id: vec3<u32>, size: vec3<u32>) -> u32 { return (id.z * size.y + id.y) * size.x + id.x; }

// A word of the slot's description of the shadow.
fn _dbg_shadow_map(word: u32) -> u32 { return atomicLoad(&_dbg_out.words[word]); }

// One variable's cells. Each stands for `1 << shift` bytes. Those past `count` are not checked.
struct _dbg_Cells { first: u32, count: u32, shift: u32, is_aliased: bool }

// Where a pointer parameter leads. One that is out of bounds has no cells.
struct _dbg_Pointer { cells: _dbg_Cells, offset: u32 }

fn _dbg_point(cells: _dbg_Cells, offset: u32, is_inside: bool) -> _dbg_Pointer {
    return _dbg_Pointer(_dbg_Cells(cells.first, cells.count * u32(is_inside), cells.shift, cells.is_aliased), offset);
}

fn _dbg_cell_count(bytes: u32, shift: u32) -> u32 { return ((bytes - 1u) >> shift) + 1u; }

// Workgroup memory.
//
// Its shadow counts who has come to each barrier and who has ended, and then has the cells.
// If that fits beside the user's variables it is
// `_dbg_shadow`. If not, the workgroup borrows a region of a pool in the log.

var<workgroup> _dbg_shadow: array<atomic<u32>, _dbg_SHADOW_WORDS>;

var<private> _dbg_workgroup_keys: _dbg_Keys;

// The words of this entry point's shadow.
var<private> _dbg_shadow_words: u32 = _dbg_BARRIERS + 1u;

// The word of the log at which the borrowed region starts, or zero; and that of its owner.
var<private> _dbg_region: u32;
var<private> _dbg_owner: u32;

fn _dbg_workgroup_cells(bytes: u32, shift: u32) -> _dbg_Cells {
    let cells = _dbg_Cells(_dbg_shadow_words, _dbg_cell_count(bytes, shift), shift, false);
    _dbg_shadow_words += 3u * cells.count;
    return cells;
}

fn _dbg_start_workgroup() { _dbg_workgroup_keys = _dbg_keys(_dbg_IN_WORKGROUP, _dbg_WORKGROUP_SITE_BITS, _dbg_lane, _dbg_lane_bits()); }

// Only running workgroups hold regions, so one soon comes free. But a driver may drop a workgroup at a divergent
// barrier, so the wait has a limit, and once one has been in vain the rest are short.
fn _dbg_borrow_region(note: u32) {
    let name = _dbg_max(_dbg_flatten(_dbg_group, _dbg_groups) + 1u, 1u);
    let pool = _dbg_shadow_map(_dbg_POOL);
    let regions = _dbg_min(_dbg_shadow_map(_dbg_POOL_WORDS) / _dbg_max(_dbg_shadow_words, 1u), _dbg_REGIONS);
    // Before the pool stand each region's owner, then how many of that have ended, then hints at who has which.
    let owners = pool - 3u * _dbg_REGIONS;
    let hint = owners + 2u * _dbg_REGIONS + name % _dbg_REGIONS;
    let gave_up = _dbg_out.who[0].counters + 2u * note;
    let most_tries = _dbg_select(regions, 0x400000u, (regions > 0u) & (atomicLoad(&_dbg_out.words[gave_up]) == 0u));
    for (var tries = 0u; (tries < most_tries) & (_dbg_lane == 0u); tries++) {
        let region = (name + tries) % regions;
        if atomicCompareExchangeWeak(&_dbg_out.words[owners + region], 0u, name).exchanged {
            atomicStore(&_dbg_out.words[owners + _dbg_REGIONS + region], 0u);
            atomicStore(&_dbg_out.words[hint], region);
            break;
        }
    }
    storageBarrier();
    var region = 0u;
    if regions > 0u { region = atomicLoad(&_dbg_out.words[hint]) % regions; }
    for (var tries = 0u; (tries < regions) & (_dbg_region == 0u); tries++) {
        _dbg_owner = owners + (region + tries) % regions;
        _dbg_region = _dbg_select(0u, pool + (_dbg_owner - owners) * _dbg_shadow_words, atomicLoad(&_dbg_out.words[_dbg_owner]) == name);
    }
    if (_dbg_region == 0u) & (_dbg_lane == 0u) { _dbg_count(note); }
    _dbg_clear_region();
    storageBarrier();
}

fn _dbg_clear_region() {
    for (var at = _dbg_lane; (at < _dbg_shadow_words) & (_dbg_region != 0u); at += _dbg_lanes()) { atomicStore(&_dbg_out.words[_dbg_region + at], 0u); }
}

// The last invocation to end gives the region back.
fn _dbg_return_region() {
    if _dbg_region != 0u {
        if atomicAdd(&_dbg_out.words[_dbg_owner + _dbg_REGIONS], 1u) + 1u == _dbg_lanes() { atomicStore(&_dbg_out.words[_dbg_owner], 0u); }
    }
}

fn _dbg_touch_own(cells: _dbg_Cells, cell: u32, access: _dbg_Access) -> vec2<u32> {
    var verdict = vec2(0u);
    if cell < cells.count { verdict = _dbg_enter_in_workgroup(cells.first + 3u * cell, _dbg_workgroup_keys, access); }
    return verdict;
}

fn _dbg_touch_borrowed(cells: _dbg_Cells, cell: u32, access: _dbg_Access) -> vec2<u32> {
    var verdict = vec2(0u);
    if (cell < cells.count) & (_dbg_region != 0u) { verdict = _dbg_enter_in_log(_dbg_region + cells.first + 3u * cell, _dbg_workgroup_keys, access); }
    return verdict;
}

// Outdates the cells, and says whether the base has had to start again, so that they must be cleared.
fn _dbg_next_interval() -> bool {
    let starts_again = !_dbg_can_rise(_dbg_workgroup_keys);
    _dbg_workgroup_keys.base = _dbg_select(_dbg_workgroup_keys.base + _dbg_span(_dbg_workgroup_keys), 1u, starts_again);
    return starts_again;
}

fn _dbg_arrive_own(barrier: u32) { atomicAdd(&_dbg_shadow[barrier], 1u); }

fn _dbg_arrive_borrowed(barrier: u32) { if _dbg_region != 0u { atomicAdd(&_dbg_out.words[_dbg_region + barrier], 1u); } }

fn _dbg_arrived_own(barrier: u32) -> u32 { return atomicLoad(&_dbg_shadow[barrier]); }

fn _dbg_arrived_borrowed(barrier: u32) -> u32 { return atomicLoad(&_dbg_out.words[_dbg_region + barrier]) * u32(_dbg_region != 0u); }

// These two follow one of the user's barriers. They say whether only part of the workgroup reached it.
// Their own barriers order the shadow. Those hide no race, since only the base says what is ordered.
fn _dbg_pass_own(barrier: u32, orders_workgroup: bool) -> bool {
    if !orders_workgroup { workgroupBarrier(); }
    let arrived = _dbg_arrived(barrier);
    if orders_workgroup && _dbg_next_interval() {
        for (var at = _dbg_lane; at < _dbg_shadow_words; at += _dbg_lanes()) { atomicStore(&_dbg_shadow[at], 0u); }
    }
    workgroupBarrier();
    return arrived % _dbg_lanes() != 0u;
}

fn _dbg_pass_borrowed(barrier: u32, orders_workgroup: bool) -> bool {
    storageBarrier();
    let arrived = _dbg_arrived(barrier);
    if orders_workgroup && _dbg_next_interval() { _dbg_clear_region(); }
    storageBarrier();
    return arrived % _dbg_lanes() != 0u;
}

// Storage buffers.
//
// One cell compares all invocations of the dispatch. If the module has a `storageBarrier`, that one only compares
// workgroups, and a second cell compares the invocations of a workgroup between two barriers.

var<private> _dbg_dispatch_keys: _dbg_Keys;
var<private> _dbg_buffer_keys: _dbg_Keys;

// The cells that the log has room for, those taken so far, and those that the remaining variables want.
var<private> _dbg_room: u32;
var<private> _dbg_taken: u32;
var<private> _dbg_wanted: u32;

// The word of the log at which the cells start.
var<private> _dbg_first_cell: u32;

// The site that says so if the keys run out.
var<private> _dbg_keys_note: u32;

// The end of the keys that storage barriers have spent, or zero.
var<private> _dbg_keys_end: u32;

const _dbg_BUFFER_CELL_WORDS = 3u + 3u * u32(_dbg_STORAGE_BARRIERS);

// The dispatch's base lies above every key of earlier dispatches. The first invocation to ask settles it for all.
fn _dbg_dispatch_base(span: u32) -> u32 {
    let map = _dbg_out.map;
    let own = _dbg_shadow_map(_dbg_BASES) + _dbg_slot_number(map);
    var base = atomicLoad(&_dbg_out.words[own]);
    while base == 0u {
        let free = atomicLoad(&_dbg_out.words[map.header + _dbg_KEYS]) + 1u;
        let claim = atomicCompareExchangeWeak(&_dbg_out.words[own], 0u, free);
        base = _dbg_select(claim.old_value, free, claim.exchanged);
        if claim.exchanged & (~base > span) { atomicMax(&_dbg_out.words[map.header + _dbg_KEYS], base + span); }
    }
    return base;
}

fn _dbg_is_first() -> bool { return (_dbg_lane | _dbg_group.x | _dbg_group.y | _dbg_group.z) == 0u; }

fn _dbg_start_buffers(note: u32) {
    _dbg_keys_note = note;
    let groups = f32(_dbg_groups.x) * f32(_dbg_groups.y) * f32(_dbg_groups.z);
    let who_bits = _dbg_lane_bits() + _dbg_select(_dbg_bits(_dbg_groups.x * _dbg_groups.y * _dbg_groups.z), 31u, groups > 2e9);
    let me = (_dbg_flatten(_dbg_group, _dbg_groups) << _dbg_lane_bits()) | _dbg_lane;
    _dbg_dispatch_keys = _dbg_keys(_dbg_IN_DISPATCH, _dbg_BUFFER_SITE_BITS, me, who_bits);
    _dbg_buffer_keys = _dbg_keys(_dbg_IN_BUFFER, _dbg_BUFFER_SITE_BITS, _dbg_lane, _dbg_lane_bits());
    _dbg_dispatch_keys.apart &= ~(_dbg_buffer_keys.who * u32(_dbg_STORAGE_BARRIERS));

    let span = _dbg_span(_dbg_dispatch_keys);
    _dbg_room = _dbg_shadow_map(_dbg_CELL_WORDS) / _dbg_BUFFER_CELL_WORDS;
    var base = 0u;
    if (_dbg_room > 0u) & (_dbg_dispatch_keys.kind_shift <= 30u) { base = _dbg_dispatch_base(span); }
    _dbg_dispatch_keys.base = _dbg_select(0u, base, ~base > span);
    _dbg_buffer_keys.base = _dbg_dispatch_keys.base;
    _dbg_note(note, (_dbg_room > 0u) & (_dbg_dispatch_keys.base == 0u) & _dbg_is_first());
    _dbg_first_cell = _dbg_shadow_map(_dbg_CELLS);
    // Bindings that overlap share the first cells.
    _dbg_taken = _dbg_min(_dbg_shadow_map(_dbg_ALIASED_BYTES) >> _dbg_FINEST_SHIFT, _dbg_room);
}

// The cells that a variable wants. One that is only read needs none, unless another binding may write to it.
// `position` is its place among the entry point's writable bindings.
fn _dbg_buffer_cells(position: u32, bytes: u32, own_shift: u32, is_written: bool) -> _dbg_Cells {
    let address = _dbg_shadow_map(_dbg_ALIASES + position) * u32(position < _dbg_MOST_ALIASES);
    let shift = _dbg_select(own_shift, _dbg_FINEST_SHIFT, address != 0u);
    let cells = _dbg_Cells((address - 1u) >> shift, _dbg_cell_count(bytes, shift) * u32(is_written | (address != 0u)), shift, address != 0u);
    _dbg_wanted += _dbg_min(cells.count, _dbg_room) * u32(!cells.is_aliased);
    return cells;
}

// Gives a variable what it wants. If room is short, it gets at least an equal share with the `later` ones.
fn _dbg_place_cells(wanted: _dbg_Cells, later: u32, note: u32) -> _dbg_Cells {
    let left = _dbg_room - _dbg_taken;
    _dbg_wanted -= _dbg_min(wanted.count, _dbg_room) * u32(!wanted.is_aliased);
    let share = _dbg_max(left - _dbg_min(_dbg_wanted, left), left / (later + 1u));
    let first = _dbg_select(_dbg_taken, _dbg_min(wanted.first, _dbg_room), wanted.is_aliased);
    let count = _dbg_min(wanted.count, _dbg_select(share, _dbg_room - first, wanted.is_aliased));
    _dbg_taken += count * u32(!wanted.is_aliased);
    _dbg_note(note, (count < wanted.count) & _dbg_is_first());
    let at = _dbg_first_cell + first * _dbg_BUFFER_CELL_WORDS;
    return _dbg_Cells(at, count * u32(_dbg_dispatch_keys.base != 0u), wanted.shift, wanted.is_aliased);
}

// Whether no other workgroup has used this location. If one has, a key in the second cell may be that one's.
fn _dbg_is_alone(at: u32) -> bool {
    let keys = _dbg_dispatch_keys;
    let high = (atomicLoad(&_dbg_out.words[at]) - keys.base) ^ keys.me;
    let low = (atomicLoad(&_dbg_out.words[at + 1u]) - keys.base) ^ keys.me ^ keys.who;
    return (((high | low) & keys.apart) == 0u) & (atomicLoad(&_dbg_out.words[at + 2u]) != keys.base + _dbg_DIGESTS);
}

fn _dbg_touch_buffer(cells: _dbg_Cells, cell: u32, access: _dbg_Access) -> vec2<u32> {
    var verdict = vec2(0u);
    if cell < cells.count { verdict = _dbg_enter_in_log(cells.first + 3u * cell, _dbg_dispatch_keys, access); }
    return verdict;
}

fn _dbg_touch_ordered_buffer(cells: _dbg_Cells, cell: u32, access: _dbg_Access) -> vec2<u32> {
    var verdict = vec2(0u);
    if cell < cells.count {
        let at = cells.first + 6u * cell;
        verdict = _dbg_enter_in_log(at, _dbg_dispatch_keys, access);
        if verdict.x != 0u {
            // A write has just replaced the other workgroup's keys, so a digest that no value has keeps its trace.
            if verdict.x >= _dbg_RACED { atomicMax(&_dbg_out.words[at + 2u], _dbg_dispatch_keys.base + _dbg_DIGESTS); }
        } else if _dbg_buffer_keys.base != 0u {
            verdict = _dbg_enter_in_log(at + 3u, _dbg_buffer_keys, access);
            if verdict.x != 0u { verdict.x *= u32(_dbg_is_alone(at)); }
        }
    }
    return verdict;
}

// No workgroup knows which cells are its own, so they cannot be cleared when the keys run out.
fn _dbg_pass_storage_barrier() {
    let keys = _dbg_buffer_keys;
    let rises = (keys.base != 0u) & _dbg_can_rise(keys);
    _dbg_note(_dbg_keys_note, (keys.base != 0u) & !rises);
    _dbg_buffer_keys.base = (keys.base + _dbg_span(keys)) * u32(rises);
    _dbg_keys_end = _dbg_select(_dbg_keys_end, keys.base + 2u * _dbg_span(keys), rises);
}

// Tells later dispatches how far this one's barriers took the base.
fn _dbg_leave_buffers() {
    let at = _dbg_out.map.header + _dbg_KEYS;
    if _dbg_keys_end != 0u && atomicLoad(&_dbg_out.words[at]) < _dbg_keys_end { atomicMax(&_dbg_out.words[at], _dbg_keys_end); }
}
