//! A typed view on the words of one value.

use std::fmt;

use serde::{Serialize, Serializer};

use super::{Number, Scalar, Shape, Specifier};

/// One logged value. It borrows from its [`Log`](super::Log).
#[derive(Clone, Copy)]
pub struct Value<'a> {
    shape: &'a Shape,
    /// Exactly the value's words.
    words: &'a [u32],
}

impl<'a> Value<'a> {
    /// Splits the value off the front of `words`, if all of it is there.
    #[inline]
    pub(crate) fn take(shape: &'a Shape, words: &mut &'a [u32]) -> Option<Self> {
        let (own, rest) = words.split_at(shape.measure(words)?);
        *words = rest;
        Some(match (shape, own) {
            (Shape::Tagged, [_, tag @ 1..=3]) => {
                let scalar = [Scalar::U32, Scalar::I32, Scalar::F32][*tag as usize - 1];
                Self { shape: scalar.shape(), words: &own[..1] }
            }
            _ => Self { shape, words: own },
        })
    }

    /// The value's type.
    pub fn shape(self) -> &'a Shape {
        self.shape
    }

    /// The value as a Rust type, if it has exactly that type: `u32`, `[f32; 3]`, `Vec<i32>`.
    pub fn get<T: FromValue>(self) -> Option<T> {
        T::from_value(self)
    }

    /// The value, if it is a scalar.
    #[inline]
    pub fn number(self) -> Option<Number> {
        match self.shape {
            Shape::Scalar(scalar) => Some(Number::read(*scalar, self.words)),
            _ => None,
        }
    }

    /// The components of a vector, the elements of an array, the columns of a matrix, or the
    /// members of a struct. A scalar has none.
    pub fn items(self) -> impl Iterator<Item = Value<'a>> {
        let counted = matches!(self.shape, Shape::Array { len: None, .. });
        let mut words = &self.words[usize::from(counted)..];
        (0..).map_while(move |index| {
            let shape = match self.shape {
                Shape::Vector { scalar, .. } => scalar.shape(),
                Shape::Array { element, .. } => element,
                Shape::Struct { members, .. } => &members.get(index)?.shape,
                Shape::Scalar(_) | Shape::Tagged => return None,
            };
            Self::take(shape, &mut words)
        })
    }

    /// A struct's member.
    pub fn field(self, name: &str) -> Option<Value<'a>> {
        let Shape::Struct { members, .. } = self.shape else { return None };
        self.items().nth(members.iter().position(|member| member.name == name)?)
    }

    /// Visits every scalar in the value, in the order in which they print.
    pub fn for_each_number(self, visit: &mut impl FnMut(Number)) {
        match self.number() {
            Some(number) => visit(number),
            None => self.items().for_each(|item| item.for_each_number(visit)),
        }
    }

    #[inline]
    pub(crate) fn write(self, specifier: Option<Specifier>, out: &mut String) {
        match (self.number(), specifier) {
            (Some(number), None) => number.write(out),
            (Some(number), Some(specifier)) => specifier.write(number, out),
            (None, _) => self.write_composite(specifier, out),
        }
    }

    fn write_composite(self, specifier: Option<Specifier>, out: &mut String) {
        let (open, close, members) = match self.shape {
            Shape::Vector { .. } => ("(", ")", &[][..]),
            Shape::Array { .. } => ("[", "]", &[][..]),
            Shape::Struct { name, members } => {
                out.push_str(name);
                (" { ", " }", &members[..])
            }
            Shape::Scalar(_) | Shape::Tagged => {
                if let [bits, tag] = self.words {
                    out.push_str(&format!("{bits:#010x} (unknown type {tag})"));
                }
                return;
            }
        };
        out.push_str(open);
        for (index, item) in self.items().enumerate() {
            if index > 0 {
                out.push_str(", ");
            }
            if let Some(member) = members.get(index) {
                out.push_str(&member.name);
                out.push_str(": ");
            }
            item.write(specifier, out);
        }
        out.push_str(close);
    }
}

impl fmt::Display for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::new();
        self.write(None, &mut text);
        f.pad(&text)
    }
}

impl fmt::Debug for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Serialize for Value<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.shape {
            Shape::Scalar(scalar) => Number::read(*scalar, self.words).serialize(serializer),
            Shape::Vector { .. } | Shape::Array { .. } => serializer.collect_seq(self.items()),
            Shape::Struct { members, .. } => {
                serializer.collect_map(members.iter().map(|member| &member.name).zip(self.items()))
            }
            Shape::Tagged => serializer.collect_str(self),
        }
    }
}

/// A Rust type that a [`Value`] can be read as. Implement it to read your own structs.
pub trait FromValue: Sized {
    /// The value, or `None` if it has another type.
    fn from_value(value: Value<'_>) -> Option<Self>;
}

macro_rules! scalars {
    ($($rust:ty: $($variant:ident)|+),*) => {$(
        impl FromValue for $rust {
            #[inline]
            fn from_value(value: Value<'_>) -> Option<Self> {
                match value.number()? {
                    $(Number::$variant(value))|+ => Some(value),
                    _ => None,
                }
            }
        }
    )*};
}
scalars!(bool: Bool, i16: I16, u16: U16, i32: I32, u32: U32, i64: I64, u64: U64, f32: F16 | F32, f64: F64);

impl<T: FromValue> FromValue for Vec<T> {
    fn from_value(value: Value<'_>) -> Option<Self> {
        let listed = matches!(value.shape, Shape::Vector { .. } | Shape::Array { .. });
        listed.then(|| value.items().map(T::from_value).collect())?
    }
}

impl<T: FromValue, const N: usize> FromValue for [T; N] {
    fn from_value(value: Value<'_>) -> Option<Self> {
        value.get::<Vec<T>>()?.try_into().ok()
    }
}
