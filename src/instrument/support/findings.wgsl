// Findings: the failures of guards and checks, which an invocation keeps in registers and writes when it ends.
// Drivers inline everything, and the time that they take follows branches, loops and atomics. So a site has none.

// `head` is the site, and above `_dbg_STAGE_SHIFT` the length of the record; or zero while nothing has failed.
// `words` is the record, whose first five are filled in when it is written.
struct _dbg_Finding { head: u32, flags: u32, words: array<u32, _dbg_FINDING_WORDS> }

// The first loop that was stopped.
var<private> _dbg_hang: _dbg_Finding;

// The first check that failed.
var<private> _dbg_check: _dbg_Finding;

// A bit for each site whose check has failed.
var<private> _dbg_failed: array<u32, _dbg_SITE_MASK_WORDS>;

// Whether a check of the current run may have failed.
var<private> _dbg_doubt: bool;

// Not finite if some result in the current run is not.
var<private> _dbg_squares: f32;

// The bits of a float but its sign. Under fast math, a compiler that knew this mask would take every float for finite.
var<private> _dbg_magnitude: u32;

fn _dbg_start_checks() { _dbg_magnitude = 0x7fffffffu | _dbg_zero(); }

// Orders floats: the finite ones, then infinity, then the NaNs.
fn _dbg_rank(value: f32) -> u32 { return bitcast<u32>(value) & _dbg_magnitude; }

const _dbg_INFINITY = 0x7f800000u;

fn _dbg_is_denormal(value: f32) -> bool { return _dbg_rank(value) - 1u < 0x007fffffu; }

fn _dbg_is_denormal_or_nan(value: f32) -> bool { return _dbg_is_denormal(value) | (_dbg_rank(value) > _dbg_INFINITY); }

fn _dbg_site(head: u32) -> u32 { return head & ((1u << _dbg_STAGE_SHIFT) - 1u); }

// Every guarded shader has this, and each store and atomic in it is slow to compile. So one store writes all words.
fn _dbg_write(finding: _dbg_Finding, has_room: bool) {
    let map = _dbg_out.map;
    let site = _dbg_site(finding.head);
    var words = finding.words;
    words[0] = site | _dbg_select(_dbg_id.w, finding.flags | (_dbg_id.w & _dbg_CHOSEN), _dbg_UNITS);
    words[1] = _dbg_slot_number(map); words[2] = _dbg_id.x; words[3] = _dbg_id.y; words[4] = _dbg_id.z;
    let len = finding.head >> _dbg_STAGE_SHIFT;
    let kept = len * u32(_dbg_reserve_failure(map, site, len, has_room));
    for (var at = 0u; at < kept; at++) { _dbg_put_u32(words[at]); }
}

fn _dbg_report_hang() { if _dbg_hang.head != 0u { _dbg_halt(); _dbg_write(_dbg_hang, false); } }

// Counts each site that has a bit in `mask`, but for `written`.
fn _dbg_count_others(mask: array<u32, _dbg_SITE_MASK_WORDS>, written: u32) {
    var failed = mask;
    for (var word = 0u; word < _dbg_SITE_MASK_WORDS; word++) {
        for (var bits = failed[word]; bits != 0u; bits &= bits - 1u) {
            let site = 32u * word + countTrailingZeros(bits);
            if site != written { _dbg_count(site); }
        }
    }
}

// The first failure has a record, which counts it. The others are only counted.
fn _dbg_report_checks() {
    if _dbg_check.head != 0u {
        _dbg_choose();
        _dbg_write(_dbg_check, _dbg_has_room(_dbg_out.map));
        _dbg_count_others(_dbg_failed, _dbg_site(_dbg_check.head));
    }
}
