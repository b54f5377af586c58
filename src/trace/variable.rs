//! A view on a variable at one step.

use std::fmt::{self, Write};

use super::machine::Address;
use super::memory::Memory;
use crate::record::{Number, Shape, Value};

/// The text of a value ends about here. Its [parts](Variable::parts) have the rest.
const LONGEST_TEXT: usize = 200;

/// A variable, or a part of one, as it was at one step. A pointer stands for what it points to.
///
/// `Display` gives its value, with `?` for what was not recorded.
#[derive(Clone)]
pub struct Variable<'s> {
    pub(super) name: String,
    pub(super) shape: &'s Shape,
    pub(super) memory: &'s Memory,
    pub(super) address: Address,
}

impl<'s> Variable<'s> {
    /// Its name. That of a part is the member's or the component's, or an index such as `[3]`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its type.
    pub fn shape(&self) -> &'s Shape {
        self.shape
    }

    /// Its value, if it is a scalar and was recorded.
    pub fn number(&self) -> Option<Number> {
        let (Shape::Scalar(scalar), offset) = (self.shape, self.address.offset?) else { return None };
        let words = (offset..u64::MAX).take(scalar.words()).map(|at| self.memory.read(at));
        Value::take(self.shape, &mut &words.collect::<Option<Vec<_>>>()?[..])?.number()
    }

    /// Its member, element or component at a position.
    pub fn part(&self, position: u32) -> Option<Self> {
        let (before, shape) = self.shape.part(position)?;
        let name = match self.shape {
            Shape::Struct { members, .. } => members[position as usize].name.clone(),
            Shape::Vector { .. } => "xyzw".chars().nth(position as usize)?.into(),
            _ => format!("[{position}]"),
        };
        let offset = self.address.offset.and_then(|offset| offset.checked_add(before));
        Some(Self { name, shape, address: Address { offset, ..self.address }, ..*self })
    }

    /// Its members or components, or those of its elements of which something was recorded.
    pub fn parts(&self) -> impl Iterator<Item = Self> {
        let following = |position: Option<u32>| {
            let Shape::Array { element, .. } = self.shape else { return position };
            let (start, each) = (self.address.offset?, element.fixed_words()? as u64);
            let known = self.memory.next_known(start.checked_add(self.shape.part(position?)?.0)?)?;
            ((known - start) / each).try_into().ok()
        };
        std::iter::successors(following(Some(0)), move |position| following(position.checked_add(1)))
            .map_while(|position| self.part(position))
    }

    /// Whether any of it was recorded.
    pub fn is_known(&self) -> bool {
        let known = self.address.offset.and_then(|offset| Some(self.memory.next_known(offset)? - offset));
        known.is_some_and(|distance| distance < self.words())
    }

    fn words(&self) -> u64 {
        self.shape.fixed_words().map_or(u64::MAX, |words| words as u64)
    }

    fn write(&self, out: &mut String) -> fmt::Result {
        let (open, close) = match self.shape {
            _ if !self.is_known() => return out.write_char('?'),
            Shape::Vector { .. } => ("(".to_owned(), ")"),
            Shape::Array { .. } => ("[".to_owned(), "]"),
            Shape::Struct { name, .. } => (format!("{name} {{ "), " }"),
            _ => return self.number().map_or(Ok(()), |number| write!(out, "{number}")),
        };
        out.push_str(&open);
        let mut count = 0;
        for part in self.parts() {
            out.push_str(if count > 0 { ", " } else { "" });
            if out.len() > LONGEST_TEXT {
                return write!(out, "…{close}");
            }
            // Elements are numbered once some are left out.
            match self.shape {
                Shape::Struct { .. } => write!(out, "{}: ", part.name)?,
                Shape::Array { .. } if part.name != format!("[{count}]") => {
                    write!(out, "{}: ", part.name.trim_matches(['[', ']']))?
                }
                _ => {}
            }
            part.write(out)?;
            count += 1;
        }
        let has_gaps = matches!(self.shape, Shape::Array { len, .. } if *len != Some(count));
        write!(out, "{}{close}", if has_gaps { ", ?" } else { "" })
    }
}

impl fmt::Display for Variable<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::new();
        self.write(&mut text)?;
        f.pad(&text)
    }
}

impl fmt::Debug for Variable<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} = {self}", self.name)
    }
}
