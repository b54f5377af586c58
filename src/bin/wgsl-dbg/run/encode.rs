//! JSON into the bytes of a buffer, by the type that the shader declares.

use std::fmt;

use half::f16;
use serde_json::Value as Json;
use wgsl_dbg::record::{Scalar, Shape};

/// A part of a value that does not fit its type.
#[derive(Debug)]
pub struct Mismatch {
    /// The way to it, such as `lights[2].colour`.
    path: String,
    problem: String,
}

impl Mismatch {
    fn new(problem: String) -> Self {
        Self { path: String::new(), problem }
    }

    fn expected(what: impl fmt::Display, found: &Json) -> Self {
        Self::new(match found {
            Json::Array(items) => format!("expected {what}, found an array of {}", items.len()),
            Json::Object(_) => format!("expected {what}, found an object"),
            _ => format!("expected {what}, found {:.60}", found.to_string()),
        })
    }

    /// The same mistake, seen from one level further out.
    pub fn within(mut self, step: impl fmt::Display) -> Self {
        self.path = format!("{step}{}", self.path);
        self
    }
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.path, self.problem)
    }
}

impl std::error::Error for Mismatch {}

/// Writes `json` at the start of `bytes`, which has room for the whole type.
///
/// Members and trailing array elements that `json` leaves out are not touched.
pub fn write(shape: &Shape, json: &Json, bytes: &mut [u8]) -> Result<(), Mismatch> {
    match (shape, json) {
        (Shape::Scalar(scalar), _) => {
            let size = scalar.bytes() as usize;
            bytes[..size].copy_from_slice(&bits(*scalar, json)?.to_le_bytes()[..size]);
            Ok(())
        }
        (Shape::Vector { scalar, len }, Json::Array(items)) if items.len() == *len as usize => {
            write_items(&Shape::Scalar(*scalar), scalar.bytes(), items, bytes)
        }
        (Shape::Vector { scalar, len }, _) => {
            Err(Mismatch::expected(format_args!("an array of {len} for vec{len}<{}>", scalar.name()), json))
        }
        (Shape::Array { element, len, stride }, Json::Array(items)) => {
            let room = len.map_or(bytes.len() / *stride as usize, |len| len as usize);
            if items.len() > room {
                return Err(Mismatch::expected(format_args!("at most {room} elements"), json));
            }
            write_items(element, *stride, items, bytes)
        }
        (Shape::Struct { name, members }, Json::Object(fields)) => fields.iter().try_for_each(|(key, value)| {
            let Some(member) = members.iter().find(|member| member.name == *key) else {
                let names: Vec<_> = members.iter().map(|member| member.name.as_str()).collect();
                return Err(Mismatch::new(format!("{name} has no member `{key}`; it has {}", names.join(", "))));
            };
            write(&member.shape, value, &mut bytes[member.offset as usize..])
                .map_err(|mismatch| mismatch.within(format_args!(".{key}")))
        }),
        (Shape::Struct { name, .. }, _) => Err(Mismatch::expected(format_args!("an object for {name}"), json)),
        _ => Err(Mismatch::expected("an array", json)),
    }
}

fn write_items(element: &Shape, stride: u32, items: &[Json], bytes: &mut [u8]) -> Result<(), Mismatch> {
    items.iter().enumerate().try_for_each(|(index, item)| {
        write(element, item, &mut bytes[index * stride as usize..])
            .map_err(|mismatch| mismatch.within(format_args!("[{index}]")))
    })
}

fn bits(scalar: Scalar, json: &Json) -> Result<u64, Mismatch> {
    let name = scalar.name();
    let (least, most): (i128, i128) = match scalar {
        Scalar::F16 | Scalar::F32 | Scalar::F64 => return float_bits(scalar, json),
        Scalar::Bool => return json.as_bool().map(u64::from).ok_or_else(|| Mismatch::expected("true or false", json)),
        Scalar::I16 | Scalar::I32 | Scalar::I64 => {
            let half = 1 << (8 * scalar.bytes() - 1);
            (-half, half - 1)
        }
        Scalar::U16 | Scalar::U32 | Scalar::U64 => (0, (1 << (8 * scalar.bytes())) - 1),
    };
    (whole_number(json).filter(|number| (least..=most).contains(number)).map(|number| number as u64))
        .ok_or_else(|| Mismatch::expected(format_args!("a whole number from {least} to {most} for {name}"), json))
}

fn whole_number(json: &Json) -> Option<i128> {
    let number = json.as_number()?;
    // Past 2^53 a number written with a point or an exponent may have been rounded already.
    let exact = |float: &f64| float.fract() == 0.0 && float.abs() < 2f64.powi(53);
    number.as_i128().or_else(|| number.as_f64().filter(exact).map(|float| float as i128))
}

fn float_bits(scalar: Scalar, json: &Json) -> Result<u64, Mismatch> {
    let name = scalar.name();
    let special = json.as_str().and_then(|text| text.parse::<f64>().ok()).filter(|value| !value.is_finite());
    let Some(value) = json.as_f64().or(special) else {
        return Err(Mismatch::expected(format_args!(r#"a number, "NaN", "inf" or "-inf" for {name}"#), json));
    };
    let (bits, finite) = match scalar {
        Scalar::F16 => (f16::from_f64(value).to_bits().into(), f16::from_f64(value).is_finite()),
        Scalar::F32 => {
            // From the digits, since rounding to f64 and then to f32 can give the neighbour.
            let narrow = zmij::Buffer::new().format(value).parse().unwrap_or(value as f32);
            (narrow.to_bits().into(), narrow.is_finite())
        }
        _ => (value.to_bits(), value.is_finite()),
    };
    if finite != value.is_finite() {
        return Err(Mismatch::new(format!("{json} is too large for {name}")));
    }
    Ok(bits)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn encoded(scalar: Scalar, json: &str) -> Option<u64> {
        bits(scalar, &serde_json::from_str(json).unwrap()).ok()
    }

    #[test]
    fn numbers_are_exact_or_refused() {
        assert_eq!(encoded(Scalar::U64, "18446744073709551615"), Some(u64::MAX));
        assert_eq!(encoded(Scalar::I64, "-9223372036854775808"), Some(1 << 63));
        assert_eq!(encoded(Scalar::U32, "1e3"), Some(1000));
        assert_eq!(encoded(Scalar::F32, "7.038531e-26"), Some(7.038531e-26_f32.to_bits().into()));
        assert_eq!(encoded(Scalar::F32, "-0.0"), Some(0x8000_0000));
        assert_eq!(encoded(Scalar::F32, r#""-inf""#), Some(0xff80_0000));
        assert_eq!(encoded(Scalar::F16, "65504"), Some(0x7bff));
        assert_eq!(encoded(Scalar::F64, "2.2250738585072011e-308"), Some(0x000f_ffff_ffff_ffff));
        for (scalar, json) in [
            (Scalar::U32, "4294967296"),
            (Scalar::U32, "-1"),
            (Scalar::I32, "2147483648"),
            (Scalar::I32, "1.5"),
            (Scalar::U64, "9007199254740993.0"),
            (Scalar::F16, "70000"),
            (Scalar::F32, "1e39"),
            (Scalar::F32, r#""1.5""#),
            (Scalar::F32, "null"),
        ] {
            assert_eq!(encoded(scalar, json), None, "{json} as {scalar:?}");
        }
    }
}
