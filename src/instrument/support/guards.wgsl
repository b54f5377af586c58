// Loop guards. `plan/guards/verdict.rs` gives the verdicts, such as `_dbg_REPEATS`; zero lets a loop go on.
//
// A function that a uniform loop may call reads no private and no buffer, and has one `return`: FXC takes the result
// of an early one for uninitialised.

// The trips that a loop still gets after a hang, so that a short one ends by itself.
const _dbg_GRACE = 128u;

const _dbg_NO_HANG = 0xffffffffu;

// The most trips that a loop may make, from what this invocation knows of hangs. Each stop halves it, so that nested
// loops wind down quickly.
var<private> _dbg_most: u32 = _dbg_NO_HANG;

// The trips made by loops inside other loops.
var<private> _dbg_work: u32;

// The stores that changed a variable which is too large to compare.
var<private> _dbg_changes: u32;

// Learns whether another invocation of this dispatch or draw has hung.
fn _dbg_ask() { _dbg_most = _dbg_select(_dbg_most, _dbg_min(_dbg_most, _dbg_GRACE), _dbg_halted()); }

// Notes whether a loop was stopped, and says whether it is to blame. After a hang, none is.
fn _dbg_blame(stopped: bool) -> bool {
    let is_first = stopped & (_dbg_most == _dbg_NO_HANG);
    _dbg_most = _dbg_select(_dbg_most, (_dbg_min(_dbg_most, 2u * _dbg_GRACE) >> 1u) | 1u, stopped);
    return is_first;
}

// `countdown` is the complement of the trips begun, since some Intel drivers hang on a counter of ours that rises.
// `since` is the trip at which the state last changed. `first_work` and `last_work` are `_dbg_work` when the loop
// started and when it last asked.
struct _dbg_Watch { countdown: u32, verdict: u32, since: u32, first_work: u32, last_work: u32 }

fn _dbg_watch(work: u32) -> _dbg_Watch { return _dbg_Watch(0xffffffffu, 0u, 0u, work, work); }

// Says whether a loop may begin a trip before it pauses. `left` is zero only if it may not.
fn _dbg_tick(left: ptr<function, u32>) -> bool { *left -= 1u; return *left != 0u; }

// A counter and its bound are compared as keys, which `flip` makes unsigned and rising.
fn _dbg_key_u32(value: u32, flip: u32) -> u32 { return value ^ flip; }

fn _dbg_key_i32(value: i32, flip: u32) -> u32 { return u32(value) ^ flip; }

// A counter that wraps with a larger step may come round to its bound within a million trips, and may be meant to.
const _dbg_SMALL_STEP = 4096u;

// What becomes of a loop that only `at < bound + inclusive` can end. If it steps backwards, it ends when it wraps,
// which is a way to count down; `most` is how many trips that may take.
fn _dbg_fate(at: u32, bound: u32, step: u32, inclusive: u32, most: u32) -> u32 {
    let last = bound - 1u + inclusive;
    let wraps = (step < _dbg_SMALL_STEP) & (last - (last - at) % _dbg_max(step, 1u) > ~step);
    let retreats = (step > 0x80000000u) & (at / _dbg_max(0u - step, 1u) > most);
    let fate = _dbg_select(_dbg_select(_dbg_WRAPS * u32(wraps), _dbg_WRONG_SIGN, retreats), _dbg_ZERO_STEP, step == 0u);
    return fate * u32((at < bound) | ((at == bound) & (inclusive == 1u)));
}

// The same for `at != bound`.
fn _dbg_fate_unequal(at: u32, bound: u32, step: u32, most: u32) -> u32 {
    let falls = step > 0x80000000u;
    let size = _dbg_max(_dbg_select(step, 0u - step, falls), 1u);
    let distance = _dbg_select(bound - at, at - bound, falls);
    let misses = (size < _dbg_SMALL_STEP) & (distance % size != 0u);
    let retreats = (falls != (bound < at)) & (distance / size > most);
    let fate = _dbg_select(_dbg_select(_dbg_WRAPS * u32(misses), _dbg_WRONG_SIGN, retreats), _dbg_ZERO_STEP, step == 0u);
    return fate * u32(at != bound);
}

fn _dbg_fate_float(goes_on: bool, stands: bool, retreats: bool) -> u32 {
    return _dbg_select(_dbg_WRONG_SIGN * u32(retreats), _dbg_ZERO_STEP, stands) * u32(goes_on);
}

// A clamped loop runs to `end` in place of its bound. If its counter gets to `stop`, it was cut short after `trips`.
struct _dbg_Clamp { end: u32, stop: u32, trips: u32, verdict: u32 }

fn _dbg_clamp(at: u32, bound: u32, step: u32, inclusive: u32, starts: bool, fate: u32, limit: u32) -> _dbg_Clamp {
    let more = (bound - at - 1u + inclusive) / step;
    let trips = _dbg_select(limit, _dbg_min(limit, _dbg_min(more, _dbg_GRACE)), fate != 0u);
    let is_cut = starts & (more >= trips);
    let stop = at + trips * step;
    let verdict = _dbg_select(_dbg_LIMIT, fate, fate != 0u) * u32(is_cut);
    return _dbg_Clamp(_dbg_select(bound, stop - inclusive, is_cut), stop, trips, verdict);
}

// The bound is still evaluated, for the sake of any checks inside it.
fn _dbg_end_u32(bound: u32, end: u32) -> u32 { return end; }

fn _dbg_end_i32(bound: i32, end: u32) -> i32 { return i32(end); }
