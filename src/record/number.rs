//! One scalar value, and its default text.

use half::f16;
use serde::{Serialize, Serializer};

use super::Scalar;

/// One scalar from a shader.
#[derive(Clone, Copy, Debug, PartialEq)]
#[expect(missing_docs, reason = "the variants are WGSL's own names")]
pub enum Number {
    Bool(bool),
    I16(i16),
    U16(u16),
    I32(i32),
    U32(u32),
    I64(i64),
    U64(u64),
    /// An `f16`, widened without loss.
    F16(f32),
    F32(f32),
    F64(f64),
}

impl Number {
    /// Reads the scalar at the start of `words`, which hold all of it.
    #[inline]
    pub(crate) fn read(scalar: Scalar, words: &[u32]) -> Self {
        let low = words[0];
        let wide = || u64::from(low) | u64::from(words[1]) << 32;
        match scalar {
            Scalar::Bool => Self::Bool(low != 0),
            Scalar::I16 => Self::I16(low as i16),
            Scalar::U16 => Self::U16(low as u16),
            Scalar::I32 => Self::I32(low as i32),
            Scalar::U32 => Self::U32(low),
            Scalar::I64 => Self::I64(wide() as i64),
            Scalar::U64 => Self::U64(wide()),
            Scalar::F16 => Self::F16(f32::from_bits(low)),
            Scalar::F32 => Self::F32(f32::from_bits(low)),
            Scalar::F64 => Self::F64(f64::from_bits(wide())),
        }
    }

    /// The value of an integer, or 0 or 1 for a bool.
    pub fn as_integer(self) -> Option<i128> {
        Some(match self {
            Self::Bool(value) => value.into(),
            Self::I16(value) => value.into(),
            Self::U16(value) => value.into(),
            Self::I32(value) => value.into(),
            Self::U32(value) => value.into(),
            Self::I64(value) => value.into(),
            Self::U64(value) => value.into(),
            Self::F16(_) | Self::F32(_) | Self::F64(_) => return None,
        })
    }

    /// The nearest `f64`.
    pub fn as_f64(self) -> f64 {
        match self {
            Self::F16(value) | Self::F32(value) => value.into(),
            Self::F64(value) => value,
            _ => self.as_integer().unwrap_or_default() as f64,
        }
    }

    /// Appends the shortest text that reads back as the same value.
    #[inline]
    pub(crate) fn write(self, out: &mut String) {
        match self {
            Self::Bool(value) => out.push_str(if value { "true" } else { "false" }),
            Self::I16(value) => push_integer(out, value),
            Self::U16(value) => push_integer(out, value),
            Self::I32(value) => push_integer(out, value),
            Self::U32(value) => push_integer(out, value),
            Self::I64(value) => push_integer(out, value),
            Self::U64(value) => push_integer(out, value),
            Self::F16(value) => out.push_str(zmij::Buffer::new().format(shortest_half(value))),
            Self::F32(value) => out.push_str(zmij::Buffer::new().format(value)),
            Self::F64(value) => out.push_str(zmij::Buffer::new().format(value)),
        }
    }
}

#[inline]
pub(super) fn push_integer(out: &mut String, value: impl itoa::Integer) {
    out.push_str(itoa::Buffer::new().format(value));
}

/// The decimal with the fewest digits that is the same `f16` as `value`.
fn shortest_half(value: f32) -> f32 {
    // Dropping digits from a whole number saves nothing: 65504 would become 65500.
    if value.fract() == 0.0 {
        return value;
    }
    (0..5)
        .filter_map(|digits| format!("{value:.digits$e}").parse().ok())
        .find(|&short| f16::from_f32(short) == f16::from_f32(value))
        .unwrap_or(value)
}

impl std::fmt::Display for Number {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut text = String::new();
        self.write(&mut text);
        f.pad(&text)
    }
}

/// JSON has no NaN or infinity, so those become the strings `NaN`, `inf` and `-inf`.
impl Serialize for Number {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match *self {
            _ if !self.as_f64().is_finite() => serializer.collect_str(self),
            Self::Bool(value) => serializer.serialize_bool(value),
            Self::F16(value) => serializer.serialize_f32(shortest_half(value)),
            Self::F32(value) => serializer.serialize_f32(value),
            Self::F64(value) => serializer.serialize_f64(value),
            Self::U64(value) => serializer.serialize_u64(value),
            _ => serializer.serialize_i64(self.as_integer().unwrap_or_default() as i64),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_finite_half_reads_back_from_its_text() {
        for half in (0..=u16::MAX).map(f16::from_bits).filter(|half| half.is_finite()) {
            let text = Number::F16(half.to_f32()).to_string();
            assert_eq!(text.parse::<f16>().unwrap().to_bits(), half.to_bits(), "{text}");
        }
        assert_eq!(Number::F16(f16::from_f32(0.1).to_f32()).to_string(), "0.1");
    }
}
