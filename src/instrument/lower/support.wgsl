// The code that sites share. A module gets only the paragraphs that it uses, and no comments.
// Each paragraph declares one name. `record/wire.rs` describes the buffer, and gives the {NUMBERS}.
// Any predeclared name used here must be in `scan::OUR_BUILT_INS`.

// Who prints, in one stage; or, in `who[2]`, which workgroups do.
struct $Who { first: vec3<u32>, level: u32, last: vec3<u32>, counters: u32 }

// Where the records and the spare records start, and the words that each has room for.
struct $Map { start: vec2<u32>, room: vec2<u32>, id: u32, header: u32 }

struct $Slot { who: array<$Who, 3>, map: $Map, unused: u32, hung: atomic<u32>, words: array<atomic<u32>> }

// The invocation, and in `w` the stage and flags of its records.
var<private> $id: vec4<u32>;

// Whether each level prints now.
var<private> $prints: vec4<bool>;

// The lowest level that the filters let this invocation print.
var<private> $allowed: u32 = {SILENT}u;

var<private> $unit: u32;

// The next word of the open record.
var<private> $at: u32;

// Whether this invocation has reported where a NaN came from.
var<private> $origin: bool;

// Whether a check of the current batch may have failed.
var<private> $doubt: bool;

// Not finite if some result in the current batch is not.
var<private> $magnitude: f32;

fn $compute(id: vec3<u32>) { $id = vec4(id, 0u); }

fn $vertex(vertex: u32, instance: u32) { $id = vec4(vertex, instance, 0u, 1u << {STAGE_SHIFT}u); }

fn $fragment(position: vec4<f32>) { $id = vec4(vec2<u32>(position.xy), 0u, 2u << {STAGE_SHIFT}u); }

fn $seat() -> u32 { return ($id.w >> ({STAGE_SHIFT}u + 1u)) & 1u; }

fn $inside(who: u32, id: vec3<u32>) -> bool {
    let inside = (id >= $out.who[who].first) & (id <= $out.who[who].last);
    return inside.x & inside.y & inside.z;
}

// Read once, at the entry point: a filtered-out print then costs one branch.
fn $filter() { if $inside($seat(), $id.xyz) { $allowed = $out.who[$seat()].level; } }

fn $filter_group(group: vec3<u32>) { if $inside(2u, group) { $filter(); } }

fn $enable(on: bool) { $prints = vec4(on) & (vec4(0u, 1u, 2u, 3u) >= vec4($allowed)); }

fn $init_u32(unit: u32) { $unit = unit; $id.w = ($id.w | {HAS_UNIT}u) & ~{SIGNED_UNIT}u; }

fn $init_i32(unit: i32) { $unit = u32(unit); $id.w |= {HAS_UNIT}u | {SIGNED_UNIT}u; }

fn $put_u32(word: u32) { atomicStore(&$out.words[$at], word); $at++; }

fn $put_i32(value: i32) { $put_u32(u32(value)); }

fn $put_f32(value: f32) { $put_u32(bitcast<u32>(value)); }

fn $put_bool(value: bool) { $put_u32(u32(value)); }

fn $put_u16(value: u16) { $put_u32(u32(value)); }

fn $put_i16(value: i16) { $put_i32(i32(value)); }

fn $put_f16(value: f16) { $put_f32(f32(value)); }

fn $put_u64(value: u64) { $put_u32(u32(value)); $put_u32(u32(value >> 32u)); }

fn $put_i64(value: i64) { $put_u64(u64(value)); }

// naga casts an `f64` to nothing else, so this needs 64-bit integers.
fn $put_f64(value: f64) { $put_u64(bitcast<u64>(value)); }

// Adds to a 64-bit counter, and gives the low word from before.
fn $add(at: u32, amount: u32) -> u32 {
    let before = atomicAdd(&$out.words[at], amount);
    if before > ~amount { atomicAdd(&$out.words[at + 1u], 1u); }
    return before;
}

fn $counter(site: u32) -> u32 { return $out.who[$seat()].counters + 2u * site; }

fn $count(site: u32) -> u32 { return $add($counter(site), 1u); }

// Reserves words among the records (area 0) or the spare records (area 1).
// Drivers inline all this at every site, so the map is loaded once and passed along.
fn $take(map: $Map, area: u32, len: u32) -> bool {
    let at = atomicAdd(&$out.words[map.header + area], len);
    $at = map.start[area] + at;
    return at < map.room[area];
}

fn $head(map: $Map, site: u32) {
    $put_u32(site | $id.w); $put_u32(map.id); $put_u32($id.x); $put_u32($id.y); $put_u32($id.z);{PUT_UNIT}
}

// Counts a print that found the log full, and keeps a flood from wrapping the cursor.
fn $overflow(map: $Map, site: u32) -> u32 {
    if $at > 0x40000000u { atomicMin(&$out.words[map.header], 0x20000000u); }
    return $count(site);
}

// Starts a print's record, if it is to be kept.
fn $open(site: u32, len: u32) -> bool {
    let map = $out.map;
    if !$take(map, 0u, len) && ($overflow(map, site) >= {SPARE_EXAMPLES}u || !$take(map, 1u, len)) { return false; }
    $head(map, site);
    return true;
}

// Starts a failure's record, if it is to be kept.
fn $fail(site: u32, len: u32) -> bool {
    let map = $out.map;
    if $count(site) >= {FAILURE_EXAMPLES}u || !($take(map, 0u, len) || $take(map, 1u, len)) { return false; }
    $head(map, site);
    return true;
}

// `$take` among the records, for any length. Many large records at once could wrap the cursor, so
// they first pass a gate that counts in larger units.
fn $take_any(map: $Map, len: u32) -> bool {
    if len <= {SMALL}u { return $take(map, 0u, len); }
    if len > {LARGEST}u { atomicStore(&$out.words[map.header + 6u], 1u); return false; }
    if atomicLoad(&$out.words[map.header]) + len > map.room.x { return false; }
    var units = len / {SMALL}u;
    if units > {SMALL}u { units = {SMALL}u; }
    if atomicAdd(&$out.words[map.header + 2u], units) + units > map.room.x / {SMALL}u {
        atomicSub(&$out.words[map.header + 2u], units);
        return false;
    }
    if !$take(map, 0u, len) { return false; }
    let left = map.room.x - ($at - map.start.x);
    if len > left { atomicStore(&$out.words[map.header + 3u], left); }
    return len <= left;
}

// The host works out what the lost records of a fixed length would have needed.
fn $take_or_tally(map: $Map, len: u32, fixed: bool) -> bool {
    if $take_any(map, len) { return true; }
    if !fixed { $add(map.header + 4u, len); }
    return false;
}

fn $open_any(site: u32, len: u32, fixed: bool) -> bool {
    let map = $out.map;
    if !$take_or_tally(map, len, fixed) && ($overflow(map, site) >= {SPARE_EXAMPLES}u || len > {SMALL}u || !$take(map, 1u, len)) { return false; }
    $head(map, site);
    return true;
}

fn $fail_any(site: u32, len: u32, fixed: bool) -> bool {
    let map = $out.map;
    if $count(site) >= {FAILURE_EXAMPLES}u || !($take_or_tally(map, len, fixed) || (len <= {SMALL}u && $take(map, 1u, len))) { return false; }
    $head(map, site);
    return true;
}

// The words of some elements. Past the largest record it stops growing, so that sums cannot wrap.
fn $words(count: u32, each: u32) -> u32 {
    if count > {LARGEST}u / each { return {LARGEST}u + 1u; }
    return count * each;
}

fn $clamp_u32(bound: u32, low: u32, high: u32) -> u32 {
    if bound > high { return high; }
    if bound < low { return low; }
    return bound;
}

fn $clamp_i32(bound: i32, low: u32, high: u32) -> u32 {
    if bound < 0 { return low; }
    return $clamp_u32(u32(bound), low, high);
}

// A loop's budget: in `x` the trips until it next looks around, and in `y` the trips after those.
// Once it is stopped, `y` is `$RAN_AWAY` or `$CUT`.
alias $Trips = vec2<u32>;

const $RAN_AWAY = 0xffffffffu;

// Stopped because some other loop ran away.
const $CUT = 0xfffffffeu;

// How many loops of this invocation have been stopped.
var<private> $cuts: u32;

// After a hang, a short loop still ends by itself. Once many have been cut, none is given any trips.
fn $grace(trips: u32) -> u32 { if $cuts > 8u { return 0u; } return trips; }

// A loop that has been stopped stays stopped.
fn $wind(trips: ptr<function, $Trips>, budget: u32, first: u32) {
    if (*trips).y >= $CUT { *trips = vec2(0u, $CUT); } else { *trips = vec2(0u, budget); $refill(trips, first); }
}

fn $refill(trips: ptr<function, $Trips>, most: u32) {
    var some = (*trips).y;
    if some > most { some = most; }
    *trips = vec2(some, (*trips).y - some);
}

fn $halted() -> bool { return atomicLoad(&$out.hung) != 0u; }

fn $halt() { atomicStore(&$out.hung, 1u); }

// The ways to ask whether this dispatch or draw has hung. This one is not uniform.
fn $ask_alone() -> bool { if $halted() { $cuts++; return true; } return false; }

var<private> $leader: bool;

var<workgroup> $verdict: u32;

// The whole workgroup gets one answer.
fn $ask_together() -> bool {
    if $leader { $verdict = u32($halted()); }
    return workgroupUniformLoad(&$verdict) != 0u;
}

// `discard` ends a fragment with no effect on uniformity.
fn $ask_or_discard() -> bool { if $halted() { discard; } return false; }

fn $ask_nobody() -> bool { return false; }

fn $finite_f32(value: f32) -> bool { return (bitcast<u32>(value) & 0x7f800000u) != 0x7f800000u; }

fn $finite_f16(value: f16) -> bool { return $finite_f32(f32(value)); }

fn $finite_f64(value: f64) -> bool { return (u32(bitcast<u64>(value) >> 32u) & 0x7ff00000u) != 0x7ff00000u; }
