//! C's `%` specifiers.

use serde::{Deserialize, Serialize};

use super::{Number, Scalar};

/// The largest width or precision. A record's text stays in proportion to its words.
const MAX_WIDTH: u16 = 999;

/// `%[flags][width][.precision][length]conversion`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Specifier {
    /// The flag `-`.
    #[serde(default)]
    left: bool,
    /// The flag `+`.
    #[serde(default)]
    plus: bool,
    /// The flag `#`.
    #[serde(default)]
    alternate: bool,
    /// The flag `0`.
    zeros: bool,
    width: u16,
    precision: Option<u16>,
    /// Whether the length modifier stands for 64 bits. It matters only to `debugPrintf`, which checks types.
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
    /// Splits a format. A `%` that starts no specifier is text.
    pub fn split(format: &'a str) -> Vec<Self> {
        Self::split_until(format, |_| false)
    }

    /// Splits a format that is given this many arguments.
    ///
    /// `%q` may be text, as in `i%q=%d`, or a specifier that we do not know. Unless the known specifiers take
    /// exactly the arguments, nobody can tell which value belongs where after it, so the rest is text.
    pub fn split_for(format: &'a str, arguments: usize) -> Vec<Self> {
        let all = Self::split(format);
        let known = all.iter().filter(|fragment| matches!(fragment, Self::Specifier(..))).count();
        if known == arguments { all } else { Self::split_until(format, resembles_specifier) }
    }

    fn split_until(mut format: &'a str, ends: impl Fn(&str) -> bool) -> Vec<Self> {
        let mut fragments = Vec::new();
        while let Some(at) = format.find('%') {
            let rest = &format[at..];
            let (fragment, len) = match Specifier::parse(rest) {
                Some((specifier, len)) => (Self::Specifier(specifier, &rest[..len]), len),
                None if rest.starts_with("%%") => (Self::Percent, 2),
                None if ends(&rest[1..]) => break,
                None => (Self::Text("%"), 1),
            };
            fragments.extend([Self::Text(&format[..at]), fragment]);
            format = &rest[len..];
        }
        fragments.push(Self::Text(format));
        fragments
    }
}

/// Whether the text after a `%` could be a specifier in some other `printf`, as `c`, `*d`, `1$d` and ` 5d` are.
fn resembles_specifier(text: &str) -> bool {
    let rest = text.trim_start_matches(|c: char| c.is_ascii_digit() || "-+#.*$' ".contains(c));
    if !text[..text.len() - rest.len()].contains(' ') {
        return rest.starts_with(|c: char| c.is_ascii_alphabetic());
    }
    // After a space, only a conversion that stands alone does: `% d` is one, and `50% done` is not.
    let word = rest.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
    Specifier::parse(&format!("%{word}")).is_some_and(|(_, len)| len == word.len() + 1)
}

impl Specifier {
    /// Reads the specifier that `text` starts with, and gives its length.
    fn parse(text: &str) -> Option<(Self, usize)> {
        fn digits(text: &str) -> Option<(u16, &str)> {
            let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
            let digits = &text[..text.len() - rest.len()];
            let number = if digits.is_empty() { 0 } else { digits.parse().ok()? };
            (number <= MAX_WIDTH).then_some((number, rest))
        }
        let after_percent = text.strip_prefix('%')?;
        let rest = after_percent.trim_start_matches(['-', '+', '#', '0']);
        let flags = &after_percent[..after_percent.len() - rest.len()];
        let [left, plus, alternate, zeros] = ['-', '+', '#', '0'].map(|flag| flags.contains(flag));
        let (width, rest) = digits(rest)?;
        let (precision, rest) = match rest.strip_prefix('.') {
            Some(rest) => digits(rest).map(|(precision, rest)| (Some(precision), rest))?,
            None => (None, rest),
        };
        // Vulkan's `debugPrintfEXT` spells a vector `%v3f`. Here every specifier takes one.
        let rest = ["v2", "v3", "v4"].iter().find_map(|vector| rest.strip_prefix(vector)).unwrap_or(rest);
        let lengths = ["hh", "h", "ll", "l", "j", "z", "t", "L"];
        let length = lengths.into_iter().find(|length| rest.starts_with(length)).unwrap_or_default();
        let rest = &rest[length.len()..];
        let conversion = rest.chars().next()?;
        let known = match length {
            "" => "diuoxXeEfFgGs",
            "l" => "diuoxXeEfFgG",
            "L" => "eEfFgG",
            _ => "diuoxX",
        };
        let long = !matches!(length, "" | "h" | "hh");
        let specifier = Self { left, plus, alternate, zeros, width, precision, long, conversion };
        known.contains(conversion).then(|| (specifier, text.len() - rest.len() + 1))
    }

    fn wants_float(self) -> bool {
        "eEfFgG".contains(self.conversion)
    }

    /// Whether `debugPrintf` takes this type for this specifier.
    pub fn matches(self, scalar: Scalar) -> bool {
        if self.conversion == 's' {
            return true;
        }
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
        let mut zeros = self.zeros && finite && !self.left && self.conversion != 's';
        let mut text = match number.as_integer() {
            _ if self.conversion == 's' => number.to_string(),
            Some(value) if !self.wants_float() => {
                zeros &= self.precision.is_none();
                self.integer(value, number)
            }
            _ if finite && self.wants_float() => self.float(number),
            _ => number.to_string(),
        };
        let signed = self.wants_float() || matches!(self.conversion, 'd' | 'i');
        if self.plus && signed && !text.starts_with('-') && !number.as_f64().is_nan() {
            text.insert(0, '+');
        }
        if zeros {
            let lead = if text.starts_with("0x") { 2 } else { usize::from(text.starts_with(['-', '+'])) };
            text.insert_str(lead, &"0".repeat(usize::from(self.width).saturating_sub(text.len())));
        }
        if finite && self.conversion.is_ascii_uppercase() {
            text.make_ascii_uppercase();
        }
        out.push_str(&self.pad(&text));
    }

    /// `text` with spaces up to the width. A precision never cuts it.
    pub fn pad(self, text: &str) -> String {
        let width = usize::from(self.width);
        if self.left { format!("{text:<width$}") } else { format!("{text:>width$}") }
    }

    fn integer(self, value: i128, number: Number) -> String {
        let digits = usize::from(self.precision.unwrap_or(1));
        let bits = match number {
            Number::I16(value) => u64::from(value as u16),
            Number::I32(value) => u64::from(value as u32),
            _ => value as u64,
        };
        let prefixed = self.alternate && bits != 0;
        match self.conversion {
            'o' if prefixed => format!("0{bits:0digits$o}", digits = digits.saturating_sub(1)),
            'o' => format!("{bits:0digits$o}"),
            'x' | 'X' => format!("{}{bits:0digits$x}", if prefixed { "0x" } else { "" }),
            _ => format!("{}{:0digits$}", if value < 0 { "-" } else { "" }, value.abs()),
        }
    }

    fn float(self, number: Number) -> String {
        let value = number.as_f64();
        let precision = usize::from(self.precision.unwrap_or(6).min(MAX_WIDTH));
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
        // The flag `#` keeps the point, and under `%g` the zeros after it.
        let finish = |text: String| match text.contains('.') {
            false if self.alternate => text + ".",
            true if !self.alternate && matches!(self.conversion, 'g' | 'G') => {
                text.trim_end_matches('0').trim_end_matches('.').to_owned()
            }
            _ => text,
        };
        match self.conversion.to_ascii_lowercase() {
            'f' => finish(fixed(precision)),
            'e' => {
                let (mantissa, exponent) = scientific(precision);
                format!("{}e{exponent:+03}", finish(mantissa))
            }
            _ => {
                let decimals = precision.saturating_sub(1);
                let (mantissa, exponent) = scientific(decimals);
                match decimals.checked_add_signed(-exponent) {
                    Some(decimals) if exponent >= -4 => finish(fixed(decimals)),
                    _ => format!("{}e{exponent:+03}", finish(mantissa)),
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
            ("%-5d", I32(-42), "-42  "),
            ("%-05d", I32(42), "42   "),
            ("%+d", I32(0), "+0"),
            ("%+05d", I32(42), "+0042"),
            ("%+u", U32(42), "42"),
            ("%+.1f", F32(2.0), "+2.0"),
            ("%+f", F32(f32::INFINITY), "+inf"),
            ("%#x", U32(255), "0xff"),
            ("%#x", U32(0), "0"),
            ("%#010X", U32(255), "0X000000FF"),
            ("%#o", U32(8), "010"),
            ("%#.4o", U32(8), "0010"),
            ("%#.0f", F32(2.0), "2."),
            ("%#.0e", F32(20.0), "2.e+01"),
            ("%#g", F32(1.5), "1.50000"),
            ("%lf", F32(1.5), "1.500000"),
            ("%Lg", F64(1.5), "1.5"),
            ("%llu", U64(1 << 40), "1099511627776"),
            ("%zu", U32(3), "3"),
            ("%.1v3f", F32(3.0), "3.0"),
            ("%-6s", Bool(true), "true  "),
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
        assert_eq!(format("%hhd", I32(300)), "300");
        assert_eq!(format("%.2s", F32(123.5)), "123.5");
    }

    /// The format, with `<>` for each specifier that takes a value.
    fn taken(format: &str, arguments: usize) -> String {
        let text = |fragment| match fragment {
            Fragment::Text(text) => text,
            Fragment::Percent => "%",
            Fragment::Specifier(..) => "<>",
        };
        Fragment::split_for(format, arguments).into_iter().map(text).collect()
    }

    #[test]
    fn no_value_is_placed_after_what_may_be_an_unknown_specifier() {
        for unknown in ["%c", "%p", "%a", "%*d", "%.*f", "%1$d", "%'d", "% d", "% 5.1f", "%+ ld", "%5000d", "%ls"] {
            assert_eq!(taken(&format!("w=%d x={unknown} y=%d"), 3), format!("w=<> x={unknown} y=%d"));
        }
    }

    #[test]
    fn a_percent_sign_in_words_stays_text() {
        assert_eq!(taken("50% done, 7%, (8%) and %d%", 2), "50% done, 7%, (8%) and <>%");
        assert_eq!(taken("i%n=%d", 1), "i%n=<>");
    }
}
