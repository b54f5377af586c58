//! What each pass computes, and what its output must be. Nothing here touches a device.

use std::fmt::Write as _;

/// The size of the workgroup in `prelude.wgsl`, and so the least size of a workload.
pub(super) const WORKGROUP: u32 = 256;

const TRIPS: u32 = 64;
const SAMPLES: u32 = 32;
const ADDS: u32 = 16;
const SHUFFLE: u32 = 0x9e37_79b1;
/// The side of the sampled texture.
pub(super) const TEXTURE_SIDE: u32 = 128;

/// A kernel whose `size`, a power of two, is its number of invocations.
#[derive(Clone, Copy, Debug)]
pub(super) enum Workload {
    Dispatch,
    Bandwidth,
    /// Keeps this many `vec4f` live.
    Registers(u32),
    Sampling,
    /// Adds to this many counters.
    Atomics(u32),
    Scattered,
    Dense,
}

/// What a kernel reads.
pub(super) enum Input {
    Nothing,
    Words(Vec<u32>),
    Texels(Vec<[u8; 4]>),
}

impl Workload {
    pub fn description(self) -> &'static str {
        match self {
            Self::Dispatch => "a dispatch of one workgroup, after the one before",
            Self::Bandwidth => "a kernel that copies a buffer, bytes read and written",
            Self::Registers(4) => "f32 multiply-adds on 16 live values",
            Self::Registers(_) => "f32 multiply-adds on 128 live values",
            Self::Sampling => "bilinear samples of an rgba8 texture in cache",
            Self::Atomics(1) => "adds to one counter",
            Self::Atomics(_) => "adds spread over 4096 counters",
            Self::Scattered => "a word in every 64 bytes, shuffled",
            Self::Dense => "every word, in order",
        }
    }

    pub fn source(self) -> String {
        let (kernel, rest) = match self {
            Self::Dispatch => (include_str!("kernels/dispatch.wgsl"), String::new()),
            Self::Bandwidth => (include_str!("kernels/bandwidth.wgsl"), String::new()),
            Self::Registers(live) => (include_str!("kernels/registers.wgsl"), chains(live)),
            Self::Sampling => (include_str!("kernels/sampling.wgsl"), format!("const SAMPLES = {SAMPLES}u;")),
            Self::Atomics(counters) => {
                (include_str!("kernels/atomics.wgsl"), format!("const ADDS = {ADDS}u; const COUNTERS = {counters}u;"))
            }
            Self::Scattered | Self::Dense => {
                let (gap, shuffle) = self.spacing();
                (include_str!("kernels/sparse.wgsl"), format!("const GAP = {gap}u; const SHUFFLE = {shuffle}u;"))
            }
        };
        [include_str!("kernels/prelude.wgsl"), kernel, &rest].concat()
    }

    /// The least and the greatest size, given the most bytes that one buffer may hold.
    pub fn sizes(self, buffer_bytes: u64) -> (u32, u32) {
        let least = 16 * WORKGROUP;
        let fits = |&size: &u32| u64::from(self.output_words(size)) * 4 <= buffer_bytes;
        match self {
            Self::Dispatch => (WORKGROUP, WORKGROUP),
            _ => {
                let greatest = (12..=24).rev().map(|bits| 1 << bits).find(fits);
                (least, greatest.unwrap_or(least))
            }
        }
    }

    pub fn output_words(self, size: u32) -> u32 {
        match self {
            Self::Dispatch => 1,
            Self::Bandwidth => size * 4,
            Self::Registers(_) | Self::Sampling => size,
            Self::Atomics(counters) => counters,
            Self::Scattered | Self::Dense => size * self.spacing().0,
        }
    }

    pub fn input(self, size: u32) -> Input {
        match self {
            Self::Bandwidth => Input::Words((0..size * 4).map(pattern).collect()),
            Self::Registers(_) => Input::Words(vec![1f32.to_bits(); 2]),
            Self::Sampling => {
                let row = |y| (0..TEXTURE_SIDE).map(move |x| [2 * x as u8, 2 * y as u8, 0, 0]);
                Input::Texels((0..TEXTURE_SIDE).flat_map(row).collect())
            }
            _ => Input::Nothing,
        }
    }

    /// Microseconds, or billions of bytes, operations, samples or writes a second.
    pub fn in_units(self, size: u32, seconds_a_dispatch: f64) -> f64 {
        let each = match self {
            Self::Dispatch => return seconds_a_dispatch * 1e6,
            Self::Bandwidth => 2 * 16,
            Self::Registers(live) => TRIPS * live * 4 * 2,
            Self::Sampling => SAMPLES,
            Self::Atomics(_) => ADDS,
            Self::Scattered | Self::Dense => 1,
        };
        f64::from(size) * f64::from(each) / seconds_a_dispatch / 1e9
    }

    /// The index of the first wrong word in `output`, after `dispatches` of this size.
    pub fn first_wrong(self, output: &[u32], size: u32, dispatches: u32) -> Option<usize> {
        let find = |right: &dyn Fn(u32, u32) -> bool| (0..).zip(output).position(|(i, &word)| !right(i, word));
        match self {
            Self::Dispatch => find(&|_, word| word == dispatches),
            Self::Bandwidth => find(&|i, word| word == pattern(i)),
            Self::Registers(live) => {
                find(&|i, word| word == live * (4 * ((i & 255) + TRIPS) + 6) + 8 * live * (live - 1))
            }
            Self::Sampling => find(&|i, word| {
                let exact = 2 * SAMPLES * ((i & 63) + ((i >> 6) & 63) + SAMPLES);
                // Filters may round; taking the nearest texel would be off by twice SAMPLES.
                word.abs_diff(exact) <= SAMPLES / 2
            }),
            Self::Atomics(counters) => find(&|_, word| word == (size / counters * ADDS).wrapping_mul(dispatches)),
            Self::Scattered | Self::Dense => {
                let (gap, shuffle) = self.spacing();
                find(&|i, word| match word.checked_sub(1) {
                    Some(writer) => writer < size && (writer.wrapping_mul(shuffle) & (size - 1)) * gap == i,
                    None => i % gap != 0,
                })
            }
        }
    }

    /// `GAP` and `SHUFFLE` in `sparse.wgsl`.
    fn spacing(self) -> (u32, u32) {
        match self {
            Self::Scattered => (16, SHUFFLE),
            _ => (1, 1),
        }
    }
}

fn pattern(i: u32) -> u32 {
    (i + 1).wrapping_mul(SHUFFLE)
}

/// Named variables, since a compiler may keep an array in memory.
fn chains(live: u32) -> String {
    let each = |line: fn(u32) -> String| (0..live).map(line).collect::<String>();
    let mut text = String::from("fn chains(seed: vec4f, a: vec4f, b: vec4f) -> vec4f {\n");
    text += &each(|k| format!("var v{k} = seed + {}.0;\n", 4 * k));
    let _ = writeln!(text, "for (var trip = 0u; trip < {TRIPS}u; trip++) {{");
    text += &each(|k| format!("v{k} = fma(v{k}, a, b);\n"));
    text += "}\nreturn vec4f()";
    text += &each(|k| format!(" + v{k}"));
    text + ";\n}\n"
}

#[cfg(test)]
mod tests {
    use super::{Workload::*, *};

    #[test]
    fn a_kernel_that_wrote_nothing_fails_its_check() {
        let registers = Registers(4);
        for workload in [Dispatch, Bandwidth, registers, Sampling, Atomics(1), Scattered, Dense] {
            let (size, _) = workload.sizes(1 << 20);
            let untouched = vec![0; workload.output_words(size) as usize];
            assert_eq!(workload.first_wrong(&untouched, size, 1), Some(0), "{workload:?}");
        }
    }

    #[test]
    fn sizes_fit_the_largest_buffer() {
        assert_eq!(Bandwidth.sizes(128 << 20).1, 8 << 20);
        assert_eq!(Scattered.sizes((128 << 20) - 4).1, 1 << 20);
        assert_eq!(Dispatch.sizes(128 << 20), (WORKGROUP, WORKGROUP));
    }
}
