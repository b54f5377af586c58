// Turns values into the words of a record.

fn _dbg_put_i32(value: i32) { _dbg_put_u32(u32(value)); }

fn _dbg_put_f32(value: f32) { _dbg_put_u32(bitcast<u32>(value)); }

fn _dbg_put_bool(value: bool) { _dbg_put_u32(u32(value)); }

fn _dbg_put_u16(value: u16) { _dbg_put_u32(u32(value)); }

fn _dbg_put_i16(value: i16) { _dbg_put_i32(i32(value)); }

// Drivers fold `f32(f16(x))` to `x`. A product with a one that they cannot see keeps the rounding and the overflow.
fn _dbg_widen(value: f16) -> f32 { return f32(value * f16(_dbg_zero() + 1u)); }

fn _dbg_put_f16(value: f16) { _dbg_put_f32(_dbg_widen(value)); }

fn _dbg_put_u64(value: u64) { _dbg_put_u32(u32(value)); _dbg_put_u32(u32(value >> 32u)); }

fn _dbg_put_i64(value: i64) { _dbg_put_u64(u64(value)); }

// An `f32` that is finite, infinite or a NaN as `value` is.
fn _dbg_narrow(value: f64) -> f32 {
    let is_finite = (value <= 0x1.fffffffffffffp1023lf) & (value >= -0x1.fffffffffffffp1023lf);
    return bitcast<f32>(bitcast<u32>(f32(value)) * u32(!is_finite));
}

// The bits, low word first. No cast gives them on every back end, so they are worked out; each step is exact.
fn _dbg_f64_words(value: f64) -> vec2<u32> {
    let narrow = bitcast<u32>(_dbg_narrow(value));
    let sign = (bitcast<u32>(f32(value)) >> 31u) | u32(value < 0.0lf);
    var size = value * (1.0lf - 2.0lf * f64(sign));
    var exponent = 1023u;
    var factor = array(0x1p512lf, 0x1p256lf, 0x1p128lf, 0x1p64lf, 0x1p32lf, 0x1p16lf, 0x1p8lf, 0x1p4lf, 0x1p2lf, 0x1p1lf);
    var inverse = array(0x1p-512lf, 0x1p-256lf, 0x1p-128lf, 0x1p-64lf, 0x1p-32lf, 0x1p-16lf, 0x1p-8lf, 0x1p-4lf, 0x1p-2lf, 0x1p-1lf);
    for (var at = 0u; at < 10u; at++) {
        let step = 512u >> at;
        if size >= factor[at] { size *= inverse[at]; exponent += step; }
        if (size * factor[at] < 2.0lf) & (exponent > step) { size *= factor[at]; exponent -= step; }
    }
    let high = u32(size * 0x1p20lf);
    var words = vec2(u32((size * 0x1p20lf - f64(high)) * 0x1p32lf), ((exponent - 1u) << 20u) + high);
    if narrow != 0u { words = vec2(0u, 0x7ff00000u | ((narrow & 0x7fffffu) >> 3u)); }
    return words | vec2(0u, sign << 31u);
}

fn _dbg_put_f64(value: f64) { let words = _dbg_f64_words(value); _dbg_put_u32(words.x); _dbg_put_u32(words.y); }

// The words of some elements. Past the largest record it stops growing, so that sums cannot wrap.
fn _dbg_words(count: u32, each: u32) -> u32 { return _dbg_select(count * each, _dbg_LARGEST + 1u, count > _dbg_LARGEST / each); }

fn _dbg_clamp_u32(bound: u32, low: u32, high: u32) -> u32 { return _dbg_min(_dbg_max(bound, low), high); }

fn _dbg_clamp_i32(bound: i32, low: u32, high: u32) -> u32 { return _dbg_clamp_u32(u32(bound) * u32(bound >= 0), low, high); }
