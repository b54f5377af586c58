//! Reading JSON without losing any of it.

use std::{borrow::Cow, collections::HashSet, fmt};

use regex::{Captures, Regex};
use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};

/// Parses `text`, and refuses a key that is given twice, of which serde_json would keep the last.
pub fn parse(text: &str) -> serde_json::Result<serde_json::Value> {
    let text = &quote_special_floats(text);
    if text.contains('{') {
        serde_json::from_str::<UniqueKeys>(text)?;
    }
    serde_json::from_str(text)
}

/// Python writes `NaN` and `Infinity` bare, and they are what people come to debug.
fn quote_special_floats(text: &str) -> Cow<'_, str> {
    if !text.contains("NaN") && !text.contains("Infinity") {
        return text.into();
    }
    let string_or_special = Regex::new(r#""(?:[^"\\]|\\.)*"|(NaN|-?Infinity)"#).expect("the pattern is valid");
    string_or_special.replace_all(text, |found: &Captures| match found.get(1) {
        Some(special) => format!("\"{}\"", special.as_str()),
        None => found[0].to_owned(),
    })
}

struct UniqueKeys;

impl<'de> Deserialize<'de> for UniqueKeys {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self)
    }
}

macro_rules! accept {
    ($($method:ident($($ty:ty)?))*) => {
        $(fn $method<E>(self, $(_: $ty)?) -> Result<Self, E> { Ok(self) })*
    };
}

impl<'de> Visitor<'de> for UniqueKeys {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("JSON")
    }

    accept!(visit_unit() visit_bool(bool) visit_i64(i64) visit_u64(u64) visit_f64(f64) visit_str(&str));

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self, A::Error> {
        while items.next_element::<Self>()?.is_some() {}
        Ok(self)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<Self, A::Error> {
        let mut seen = HashSet::new();
        while let Some((key, Self)) = fields.next_entry::<String, Self>()? {
            if let Some(key) = seen.replace(key) {
                return Err(de::Error::custom(format_args!("`{key}` is given twice")));
            }
        }
        Ok(self)
    }
}
