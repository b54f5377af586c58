//! The type of a logged value.

use serde::{Deserialize, Serialize};

/// A WGSL scalar type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[expect(missing_docs, reason = "the variants are WGSL's own names")]
pub enum Scalar {
    Bool,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F16,
    F32,
    F64,
}

impl Scalar {
    /// The type as WGSL spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Bool => "bool",
            Self::I16 => "i16",
            Self::U16 => "u16",
            Self::I32 => "i32",
            Self::U32 => "u32",
            Self::I64 => "i64",
            Self::U64 => "u64",
            Self::F16 => "f16",
            Self::F32 => "f32",
            Self::F64 => "f64",
        }
    }

    /// Its size in a buffer.
    pub fn bytes(self) -> u32 {
        match self {
            Self::I16 | Self::U16 | Self::F16 => 2,
            Self::Bool | Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }

    /// Whether it is `f16`, `f32` or `f64`.
    pub fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::F32 | Self::F64)
    }

    pub(super) fn shape(self) -> &'static Shape {
        macro_rules! shapes {
            ($($name:ident)*) => { match self { $(Scalar::$name => &Shape::Scalar(Scalar::$name),)* } };
        }
        shapes!(Bool I16 U16 I32 U32 I64 U64 F16 F32 F64)
    }

    #[inline]
    pub(crate) fn words(self) -> usize {
        1 + usize::from(self.bytes() == 8)
    }
}

/// The type of a value, with its layout in a buffer.
///
/// In the log a value has no padding: its scalars follow one another, a word each (two for 64 bits,
/// low word first), and an array of no fixed length starts with its length.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Shape {
    /// A scalar, or an atomic.
    Scalar(Scalar),
    /// A vector.
    Vector {
        /// The type of a component.
        scalar: Scalar,
        /// The number of components.
        len: u32,
    },
    /// An array, a slice, or a matrix as its columns.
    Array {
        /// The type of an element.
        element: Box<Shape>,
        /// The number of elements, where the type fixes it.
        len: Option<u32>,
        /// The bytes from one element to the next in a buffer.
        stride: u32,
    },
    /// A struct.
    Struct {
        /// The struct's name.
        name: String,
        /// Its members, in order.
        members: Vec<Member>,
    },
    /// The raw bits of `dbg_32`, then the number that gives their type.
    Tagged,
}

/// A member of a struct.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Member {
    /// The member's name.
    pub name: String,
    /// The bytes from the start of the struct in a buffer.
    pub offset: u32,
    /// The member's type.
    pub shape: Shape,
}

impl Shape {
    /// The words that a value takes in the log, unless that depends on the value.
    pub(crate) fn fixed_words(&self) -> Option<usize> {
        match self {
            Self::Scalar(scalar) => Some(scalar.words()),
            Self::Vector { scalar, len } => Some(scalar.words().saturating_mul(*len as usize)),
            Self::Array { element, len, .. } => Some(element.fixed_words()?.saturating_mul((*len)? as usize)),
            Self::Struct { members, .. } => {
                members.iter().try_fold(0, |sum: usize, member| Some(sum.saturating_add(member.shape.fixed_words()?)))
            }
            Self::Tagged => Some(2),
        }
    }

    /// The words before the member, element or component at this position, and its shape.
    pub(crate) fn part(&self, position: u32) -> Option<(u64, &Shape)> {
        let part = match self {
            Self::Vector { scalar, len } if position < *len => scalar.shape(),
            Self::Array { element, len, .. } if len.is_none_or(|len| position < len) => element,
            Self::Struct { members, .. } => {
                let before = members.get(..position as usize)?.iter().map(|member| member.shape.fixed_words());
                let before = before.into_iter().try_fold(0, |sum: u64, words| sum.checked_add(words? as u64))?;
                return Some((before, &members.get(position as usize)?.shape));
            }
            _ => return None,
        };
        Some(((part.fixed_words()? as u64).checked_mul(position.into())?, part))
    }

    /// The length of the value at the start of `words`, if all of it is there.
    #[inline]
    pub(crate) fn measure(&self, words: &[u32]) -> Option<usize> {
        let len = match self {
            Self::Scalar(scalar) => scalar.words(),
            _ => self.measure_composite(words)?,
        };
        (len <= words.len()).then_some(len)
    }

    fn measure_composite(&self, words: &[u32]) -> Option<usize> {
        match self {
            Self::Array { element, len: None, .. } => {
                element.fixed_words()?.checked_mul(*words.first()? as usize)?.checked_add(1)
            }
            Self::Struct { members, .. } => {
                members.iter().try_fold(0, |at, member| Some(at + member.shape.measure(&words[at..])?))
            }
            _ => self.fixed_words(),
        }
    }

    /// Whether every part takes room, so that a few words cannot stand for endless text.
    pub(crate) fn is_sound(&self) -> bool {
        match self {
            Self::Scalar(_) | Self::Tagged => true,
            Self::Vector { len, .. } => *len > 0,
            Self::Array { element, len, .. } => {
                *len != Some(0) && element.fixed_words().is_some() && element.is_sound()
            }
            Self::Struct { members, .. } => !members.is_empty() && members.iter().all(|member| member.shape.is_sound()),
        }
    }

    /// Appends the log words of the value that `bytes` hold in buffer layout.
    pub(crate) fn pack(&self, bytes: &[u8], words: &mut Vec<u32>) -> Option<()> {
        match self {
            Self::Scalar(scalar) => {
                let mut wide = [0; 8];
                let size = scalar.bytes() as usize;
                wide[..size].copy_from_slice(bytes.get(..size)?);
                let bits = match scalar {
                    Scalar::F16 => half::f16::from_le_bytes([wide[0], wide[1]]).to_f32().to_bits().into(),
                    _ => u64::from_le_bytes(wide),
                };
                words.extend(&[bits as u32, (bits >> 32) as u32][..scalar.words()]);
            }
            Self::Vector { scalar, len } => {
                for index in 0..*len as usize {
                    Self::Scalar(*scalar).pack(bytes.get(index * scalar.bytes() as usize..)?, words)?;
                }
            }
            Self::Array { element, len, stride } => {
                let stride = *stride as usize;
                let count = match len {
                    Some(len) => *len as usize,
                    None => {
                        let count = bytes.len().checked_div(stride)?;
                        words.push(count.try_into().ok()?);
                        count
                    }
                };
                for index in 0..count {
                    element.pack(bytes.get(index * stride..)?, words)?;
                }
            }
            Self::Struct { members, .. } => {
                for member in members {
                    member.shape.pack(bytes.get(member.offset as usize..)?, words)?;
                }
            }
            Self::Tagged => return None,
        }
        Some(())
    }
}
