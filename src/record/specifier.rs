//! C's `%` specifiers.

use serde::{Deserialize, Serialize};

use super::{Number, Scalar};

/// `%[0][width][.precision]conversion`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Specifier {
    zeros: bool,
    width: u8,
    precision: Option<u8>,
    long: bool,
    conversion: char,
}

/// A part of a format string.
#[derive(Debug, PartialEq)]
pub(crate) enum Fragment<'a> {
    Text(&'a str),
    /// `%%`
    Percent,
    /// A specifier, and its text.
    Specifier(Specifier, &'a str),
}

impl<'a> Fragment<'a> {
    pub fn split(mut format: &'a str) -> Vec<Self> {
        let mut fragments = Vec::new();
        while let Some(at) = format.find('%') {
            fragments.push(Self::Text(&format[..at]));
            let rest = &format[at..];
            let (fragment, len) = match Specifier::parse(rest) {
                Some((specifier, len)) => (Self::Specifier(specifier, &rest[..len]), len),
                None if rest.starts_with("%%") => (Self::Percent, 2),
                None => (Self::Text("%"), 1),
            };
            fragments.push(fragment);
            format = &rest[len..];
        }
        fragments.push(Self::Text(format));
        fragments
    }
}

impl Specifier {
    /// Reads the specifier that `text` starts with, and gives its length.
    fn parse(text: &str) -> Option<(Self, usize)> {
        fn digits(text: &str) -> Option<(u8, &str)> {
            let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
            let digits = &text[..text.len() - rest.len()];
            Some((if digits.is_empty() { 0 } else { digits.parse().ok()? }, rest))
        }
        let rest = text.strip_prefix('%')?;
        let zeros = rest.starts_with('0');
        let (width, rest) = digits(rest)?;
        let (precision, rest) = match rest.strip_prefix('.') {
            Some(rest) => digits(rest).map(|(precision, rest)| (Some(precision), rest))?,
            None => (None, rest),
        };
        let long = rest.starts_with('l');
        let rest = &rest[usize::from(long)..];
        let conversion = rest.chars().next()?;
        let known = if long { "dux" } else { "diuoxXeEfFgG" };
        let specifier = Self { zeros, width, precision, long, conversion };
        known.contains(conversion).then(|| (specifier, text.len() - rest.len() + 1))
    }

    fn wants_float(self) -> bool {
        "eEfFgG".contains(self.conversion)
    }

    /// Whether `debugPrintf` takes this type for this specifier.
    pub fn matches(self, scalar: Scalar) -> bool {
        let signed = matches!(scalar, Scalar::I16 | Scalar::I32 | Scalar::I64);
        if self.wants_float() || scalar.is_float() {
            return self.wants_float() && scalar.is_float();
        }
        let sign_fits = match self.conversion {
            'd' | 'i' => signed,
            'u' => !signed,
            _ => true,
        };
        self.long == (scalar.bytes() == 8) && (sign_fits || scalar == Scalar::Bool)
    }

    /// Appends `number`. A specifier that does not suit it never changes its value: a float under
    /// `%d` keeps its fraction, and a negative number under `%u` its sign.
    pub fn write(self, number: Number, out: &mut String) {
        let finite = number.as_f64().is_finite();
        let mut zeros = self.zeros && finite;
        let mut text = match number.as_integer() {
            Some(value) if !self.wants_float() => {
                zeros &= self.precision.is_none();
                self.integer(value, number)
            }
            _ if finite && self.wants_float() => self.float(number),
            _ => number.to_string(),
        };
        if finite && self.conversion.is_ascii_uppercase() {
            text.make_ascii_uppercase();
        }
        let sign = usize::from(zeros && text.starts_with('-'));
        let padding = usize::from(self.width).saturating_sub(text.len());
        out.push_str(&text[..sign]);
        out.extend(std::iter::repeat_n(if zeros { '0' } else { ' ' }, padding));
        out.push_str(&text[sign..]);
    }

    fn integer(self, value: i128, number: Number) -> String {
        let digits = usize::from(self.precision.unwrap_or(1));
        let bits = match number {
            Number::I16(value) => u64::from(value as u16),
            Number::I32(value) => u64::from(value as u32),
            _ => value as u64,
        };
        match self.conversion {
            'o' => format!("{bits:0digits$o}"),
            'x' | 'X' => format!("{bits:0digits$x}"),
            _ => format!("{}{:0digits$}", if value < 0 { "-" } else { "" }, value.abs()),
        }
    }

    fn float(self, number: Number) -> String {
        let value = number.as_f64();
        let precision = usize::from(self.precision.unwrap_or(6));
        let scientific = |precision: usize| {
            // An integer is formatted as one, since an f64 cannot hold every 64-bit value.
            let text = match number.as_integer() {
                Some(value) => format!("{value:.precision$e}"),
                None => format!("{value:.precision$e}"),
            };
            let (mantissa, exponent) = text.split_once('e').unwrap_or((&text, "0"));
            (mantissa.to_owned(), exponent.parse::<isize>().unwrap_or(0))
        };
        let fixed = |precision: usize| match number.as_integer() {
            Some(value) if precision > 0 => format!("{value}.{}", "0".repeat(precision)),
            Some(value) => value.to_string(),
            None => format!("{value:.precision$}"),
        };
        let trim = |text: String| match text.contains('.') {
            true => text.trim_end_matches('0').trim_end_matches('.').to_owned(),
            false => text,
        };
        match self.conversion.to_ascii_lowercase() {
            'f' => fixed(precision),
            'e' => {
                let (mantissa, exponent) = scientific(precision);
                format!("{mantissa}e{exponent:+03}")
            }
            _ => {
                let decimals = precision.saturating_sub(1);
                let (mantissa, exponent) = scientific(decimals);
                match decimals.checked_add_signed(-exponent) {
                    Some(decimals) if exponent >= -4 => trim(fixed(decimals)),
                    _ => format!("{}e{exponent:+03}", trim(mantissa)),
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use Number::*;

    fn format(specifier: &str, number: Number) -> String {
        let mut out = String::new();
        Specifier::parse(specifier).unwrap().0.write(number, &mut out);
        out
    }

    #[test]
    fn specifiers_print_as_in_c() {
        for (specifier, number, wanted) in [
            ("%5d", I32(-42), "  -42"),
            ("%05i", I32(-42), "-0042"),
            ("%06.3d", I32(7), "   007"),
            ("%x", I32(-1), "ffffffff"),
            ("%lx", I64(-1), "ffffffffffffffff"),
            ("%04X", U32(255), "00FF"),
            ("%o", U32(8), "10"),
            ("%f", F32(0.1), "0.100000"),
            ("%08.2f", F32(-1.5), "-0001.50"),
            ("%.f", F32(2.5), "2"),
            ("%e", F32(1234.5), "1.234500e+03"),
            ("%.1E", F64(1e-120), "1.0E-120"),
            ("%g", F32(100000.0), "100000"),
            ("%g", F32(1e6), "1e+06"),
            ("%g", F32(0.0001), "0.0001"),
            ("%G", F32(0.00001), "1E-05"),
            ("%.3g", F32(999.6), "1e+03"),
            ("%.0g", F32(25.5), "3e+01"),
            ("%g", F32(-0.0), "-0"),
        ] {
            assert_eq!(format(specifier, number), wanted, "{specifier}");
        }
    }

    #[test]
    fn an_unsuitable_specifier_keeps_the_value() {
        assert_eq!(format("%d", F32(1.5)), "1.5");
        assert_eq!(format("%u", I32(-1)), "-1");
        assert_eq!(format("%d", U32(u32::MAX)), "4294967295");
        assert_eq!(format("%.1f", U64(u64::MAX)), "18446744073709551615.0");
        assert_eq!(format("%05.1f", F32(f32::NAN)), "  NaN");
    }
}
