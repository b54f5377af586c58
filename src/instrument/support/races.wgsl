// Finds races from the accesses themselves, whatever their order. `race_shadow.wgsl` says where the cells are.
//
// Each location has a *cell* of three words. An access makes a *key* of its kind, its invocation and its site, and
// puts that in the first word by `atomicMax`. It does the same in the second word with the invocation's bits inverted.
// So the two hold the highest and the lowest invocation among the writers, or among the readers while nobody writes.
// Each word is judged alone, since relaxed atomics order nothing else. Of two accesses that race, the later finds
// another invocation's key in one word at least: a rival cannot be both higher and lower than itself.
//
// The third word holds the greatest digest of a value written, which tells equal writes from others.
//
// Keys count from a *base*, which rises at every barrier and every dispatch. That outdates all cells at no cost.

// The kinds of access, as the top of a key.
const _dbg_READS = 0u;
const _dbg_WRITES = 1u;
// A write that no other may repeat: the location is also read, or gets two values.
const _dbg_CHANGES = 2u;

// A digest is below this prime.
const _dbg_DIGESTS = 16381u;

// Whose accesses a cell compares: a workgroup's to its own memory or to a buffer, or those of a whole dispatch.
const _dbg_IN_WORKGROUP = 0u;
const _dbg_IN_BUFFER = 1u;
const _dbg_IN_DISPATCH = 2u;

// The `x` of a verdict is zero, or one of these plus the scope. Its `y` is the rival's key.
const _dbg_REPEATED = 4u;
const _dbg_RACED = 8u;
// Only part of the workgroup reached a barrier, which explains any race.
const _dbg_DIVERGED = 12u;

// How keys are made in one scope. From the bottom, a key has the site, the invocation and the kind.
struct _dbg_Keys {
    scope: u32,
    base: u32,
    site_bits: u32,
    kind_shift: u32,
    // The invocation's bits, this invocation in them, and those of them in which a rival differs.
    who: u32,
    me: u32,
    apart: u32,
}

struct _dbg_Access { site: u32, kind: u32, digest: u32 }

fn _dbg_keys(scope: u32, site_bits: u32, me: u32, who_bits: u32) -> _dbg_Keys {
    let who = ((1u << who_bits) - 1u) << site_bits;
    return _dbg_Keys(scope, 1u, site_bits, site_bits + who_bits, who, me << site_bits, who);
}

// How far the base must rise to outdate every key and digest.
fn _dbg_span(keys: _dbg_Keys) -> u32 { return _dbg_max(3u << keys.kind_shift, _dbg_DIGESTS + 1u); }

// Whether the base can rise once more.
fn _dbg_can_rise(keys: _dbg_Keys) -> bool { return ~keys.base / 2u > _dbg_span(keys); }

fn _dbg_digest(word: u32, factor: u32) -> u32 { return word % _dbg_DIGESTS * factor; }

// `highest` and `digest` are what the cell's first and third words held.
fn _dbg_key(keys: _dbg_Keys, access: _dbg_Access, highest: u32, digest: u32) -> u32 {
    let earlier = highest - keys.base;
    let is_own = ((earlier ^ keys.me) & keys.apart) == 0u;
    let is_read = (earlier >> keys.kind_shift) == _dbg_READS;
    let is_write = (earlier >> keys.kind_shift) == _dbg_WRITES;
    let differs = (digest - keys.base <= _dbg_DIGESTS) & (digest - keys.base != access.digest);
    let changes = (access.kind == _dbg_WRITES) & (differs | (is_own & is_read));
    let key = (_dbg_select(access.kind, _dbg_CHANGES, changes) << keys.kind_shift) | keys.me | access.site;
    // To read one's own write makes that write a change.
    return _dbg_select(key, earlier + (1u << keys.kind_shift), (access.kind == _dbg_READS) & is_own & is_write);
}

// The invocations of this one's subgroup, as the first and their number, once it has passed a `subgroupBarrier`.
var<private> _dbg_peers: vec2<u32>;

fn _dbg_meet_peers() { _dbg_peers = vec2(subgroupMin(_dbg_lane), subgroupMax(_dbg_lane) - subgroupMin(_dbg_lane) + 1u); }

// What one word's earlier key makes of an access.
fn _dbg_judge(keys: _dbg_Keys, access: _dbg_Access, key: u32, earlier: u32) -> u32 {
    let kind = earlier >> keys.kind_shift;
    let conflicts = (kind <= _dbg_CHANGES) & ((kind != _dbg_READS) | (access.kind != _dbg_READS));
    let first_peer = (keys.me >> keys.site_bits) - _dbg_lane + _dbg_peers.x;
    let is_peer = ((earlier & keys.who) >> keys.site_bits) - first_peer < _dbg_peers.y;
    let is_rival = conflicts & (((earlier ^ keys.me) & keys.apart) != 0u) & !is_peer;
    let repeats = (kind == _dbg_WRITES) & ((key >> keys.kind_shift) == _dbg_WRITES);
    return _dbg_select(0u, _dbg_select(_dbg_RACED, _dbg_REPEATED, repeats) + keys.scope, is_rival);
}

fn _dbg_worse(first: vec2<u32>, second: vec2<u32>) -> vec2<u32> {
    return vec2(_dbg_max(first.x, second.x), _dbg_select(first.y, second.y, second.x > first.x));
}

fn _dbg_verdict(keys: _dbg_Keys, access: _dbg_Access, key: u32, highest: u32, lowest: u32) -> vec2<u32> {
    let high = highest - keys.base;
    let low = (lowest - keys.base) ^ keys.who;
    return _dbg_worse(vec2(_dbg_judge(keys, access, key, high), high), vec2(_dbg_judge(keys, access, key, low), low));
}

// Enters an access in the cell at this word of the log.
fn _dbg_enter_in_log(at: u32, keys: _dbg_Keys, access: _dbg_Access) -> vec2<u32> {
    var digest = 0u;
    if access.kind == _dbg_WRITES { digest = atomicMax(&_dbg_out.words[at + 2u], keys.base + access.digest); }
    let key = _dbg_key(keys, access, atomicLoad(&_dbg_out.words[at]), digest);
    let highest = atomicMax(&_dbg_out.words[at], keys.base + key);
    return _dbg_verdict(keys, access, key, highest, atomicMax(&_dbg_out.words[at + 1u], keys.base + (key ^ keys.who)));
}

// The same in workgroup memory. No pointer to either can be a parameter.
fn _dbg_enter_in_workgroup(at: u32, keys: _dbg_Keys, access: _dbg_Access) -> vec2<u32> {
    var digest = 0u;
    if access.kind == _dbg_WRITES { digest = atomicMax(&_dbg_shadow[at + 2u], keys.base + access.digest); }
    let key = _dbg_key(keys, access, atomicLoad(&_dbg_shadow[at]), digest);
    let highest = atomicMax(&_dbg_shadow[at], keys.base + key);
    return _dbg_verdict(keys, access, key, highest, atomicMax(&_dbg_shadow[at + 1u], keys.base + (key ^ keys.who)));
}

// The first of the invocation's worst findings. It shows the last `count` of the `indices`.
struct _dbg_Race { verdict: vec2<u32>, site: u32, count: u32, indices: vec4<u32> }

var<private> _dbg_race: _dbg_Race;

// Its place among the steps of a recorded invocation.
var<private> _dbg_race_step: u32;

// A bit for each site that has raced, and for each note.
var<private> _dbg_raced: array<u32, _dbg_SITE_MASK_WORDS>;

var<private> _dbg_has_notes: bool;

fn _dbg_note(site: u32, holds: bool) { _dbg_raced[site / 32u] |= u32(holds) << (site % 32u); _dbg_has_notes |= holds; }

fn _dbg_keep_race(race: _dbg_Race) { if race.verdict.x / _dbg_REPEATED > _dbg_race.verdict.x / _dbg_REPEATED { _dbg_race = race; _dbg_race_step = _dbg_id.z; } }

fn _dbg_keep_divergence(site: u32, has_ended: u32) { _dbg_keep_race(_dbg_Race(vec2(_dbg_DIVERGED, 0u), site, 1u, vec4(has_ended))); }

// An invocation that ends has passed every barrier that any other will reach. The table has each site plus one, or zero.
fn _dbg_look_back() {
    if _dbg_STRANDS { _dbg_arrive(_dbg_BARRIERS); }
    var sites = _dbg_BARRIER_SITES;
    for (var barrier = 0u; barrier < _dbg_BARRIERS; barrier++) {
        if _dbg_arrived(barrier) % _dbg_lanes() != 0u && sites[barrier] != 0u { _dbg_keep_divergence(sites[barrier] - 1u, 1u); }
    }
}

// Whether this invocation has come to a barrier that another had ended without.
var<private> _dbg_is_stranded: bool;

// lavapipe never resumes such an invocation, so it writes its record at once, with the fewest atomics that will do.
fn _dbg_look_ahead(site: u32) {
    if _dbg_arrived(_dbg_BARRIERS) != 0u {
        _dbg_is_stranded = true;
        let map = _dbg_out.map;
        let len = _dbg_HEAD_WORDS + u32(_dbg_UNITS) + 1u;
        var words = array(site | _dbg_id.w, _dbg_slot_number(map), _dbg_id.x, _dbg_id.y, _dbg_id.z, _dbg_unit, 0u);
        let is_kept = atomicAdd(&_dbg_out.words[_dbg_out.who[0].counters + 2u * site], 1u) < _dbg_FAILURE_EXAMPLES && _dbg_take(map, 0u, len);
        for (var at = 0u; at < len * u32(is_kept); at++) { _dbg_put_u32(words[at]); }
    }
}

fn _dbg_unflatten(index: u32, size: vec3<u32>) -> vec3<u32> { return vec3(index % size.x, index / size.x % size.y, index / size.x / size.y); }

// After its indices, a race has whether the rival is in another workgroup, and the rival's site and invocation.
fn _dbg_write_race() {
    let scope = _dbg_race.verdict.x % _dbg_REPEATED;
    var keys = _dbg_workgroup_keys;
    if scope == _dbg_IN_BUFFER { keys = _dbg_buffer_keys; } else if scope == _dbg_IN_DISPATCH { keys = _dbg_dispatch_keys; }
    let who = (_dbg_race.verdict.y & keys.who) >> keys.site_bits;
    let own_group = _dbg_flatten(_dbg_group, _dbg_groups);
    let group = _dbg_select(own_group, who >> _dbg_lane_bits(), scope == _dbg_IN_DISPATCH);
    let lane = who & ((1u << _dbg_lane_bits()) - 1u);
    var rival = _dbg_group;
    if group != own_group { rival = _dbg_unflatten(group, _dbg_groups); }
    rival = rival * _dbg_size + _dbg_unflatten(lane, _dbg_size);
    var sites = _dbg_ACCESS_SITES;
    let site = sites[(_dbg_race.verdict.y & ((1u << keys.site_bits) - 1u)) + _dbg_WORKGROUP_SITES * u32(scope != _dbg_IN_WORKGROUP)];
    _dbg_choose();
    let end = _dbg_select(9u, 4u, _dbg_race.verdict.x == _dbg_DIVERGED);
    if _dbg_fail(_dbg_race.site, _dbg_HEAD_WORDS + u32(_dbg_UNITS) + _dbg_race.count + end - 4u) {
        var words = array(_dbg_race.indices.x, _dbg_race.indices.y, _dbg_race.indices.z, _dbg_race.indices.w,
            u32(group != own_group), site, rival.x, rival.y, rival.z);
        for (var at = 4u - _dbg_race.count; at < end; at++) { _dbg_put_u32(words[at]); }
    }
}

fn _dbg_report_races() {
    if _dbg_race.verdict.x != 0u { _dbg_write_race(); }
    if (_dbg_race.verdict.x != 0u) | _dbg_has_notes { _dbg_count_others(_dbg_raced, _dbg_select(~0u, _dbg_race.site, _dbg_race.verdict.x != 0u)); }
    _dbg_leave_buffers();
    _dbg_leave_workgroup();
}
