//! The values of one record: their shapes, and the code that writes them.

use std::fmt::Write;

use naga::common::wgsl::TypeContext;
use naga::proc::TypeResolution;
use naga::{ArraySize, TypeInner};

use super::Lowering;
use crate::instrument::error::{Problem, Result};
use crate::instrument::limits;
use crate::instrument::shapes::{self, Shapeless};
use crate::instrument::span::Span;
use crate::record::{Piece, Scalar, Shape};

/// Arrays of up to this many words are written with no loop, so that they can stay in registers.
const UNROLLED_WORDS: usize = 16;

#[derive(Default)]
pub struct Payload {
    pub pieces: Vec<Piece>,
    pub shapes: Vec<Shape>,
    pub names: Vec<String>,
    pub mark: Option<Scalar>,
    pub code: String,
    /// The words that it always takes.
    pub words: usize,
    /// An expression for the words of each array of no fixed length.
    pub more_words: Vec<String>,
}

impl Payload {
    pub fn text(&mut self, text: &str) {
        match self.pieces.last_mut() {
            _ if text.is_empty() => {}
            Some(Piece::Text(last)) => last.push_str(text),
            _ => self.pieces.push(Piece::Text(text.to_owned())),
        }
    }

    pub fn put(&mut self, scalar: Scalar, value: &str) {
        _ = write!(self.code, "$put_{}({value}); ", scalar.name());
    }

    /// Adds a value whose code has been written.
    pub fn note(&mut self, shape: Shape, name: String) {
        self.words = self.words.saturating_add(least_words(&shape));
        self.shapes.push(shape);
        self.names.push(name);
    }
}

fn least_words(shape: &Shape) -> usize {
    shape.fixed_words().unwrap_or_else(|| match shape {
        Shape::Struct { members, .. } => members.iter().map(|member| least_words(&member.shape)).sum(),
        _ => 1,
    })
}

/// A value that the generated code can reach.
pub struct Place<'a> {
    /// An expression with no side effects, fit to have `.x` or `[i]` after it.
    pub path: &'a str,
    pub ty: &'a TypeResolution,
    /// The user's text for it.
    pub span: Span,
}

impl Lowering<'_> {
    pub fn inner<'t>(&'t self, ty: &'t TypeResolution) -> &'t TypeInner {
        ty.inner_with(&self.probe.module.types)
    }

    pub fn spell(&self, ty: &TypeResolution) -> String {
        self.probe.module.to_ctx().type_resolution_to_string(ty).replace(&self.source.prefix, "$")
    }

    /// Whether a function can have a parameter of this type. The results of `frexp` and its like have no name.
    pub fn can_pass(&self, ty: &TypeResolution) -> bool {
        self.inner(ty).is_constructible(&self.probe.module.types) && !self.spell(ty).contains("__")
    }

    pub fn shape(&self, ty: &TypeResolution, span: Span) -> Result<Shape> {
        shapes::shape(&self.probe.module, ty).map_err(|reason| match reason {
            Shapeless::TooDeep => Problem::limit(span, "levels in one logged value", limits::VALUE_DEPTH),
            Shapeless::TooManyParts => Problem::limit(span, "members in one logged value", limits::VALUE_PARTS),
            Shapeless::Opaque => {
                let problem = Problem::call(span, format!("a `{}` is not a value that can be printed", self.spell(ty)));
                match self.inner(ty) {
                    TypeInner::Image { .. } => problem.fix("print `textureDimensions(..)` or `textureLoad(..)` of it"),
                    _ => problem,
                }
            }
        })
    }

    /// Adds the whole of a value.
    pub fn add_value(&mut self, payload: &mut Payload, place: &Place) -> Result<()> {
        self.add_named(payload, place, self.source.quote(place.span))
    }

    pub fn add_named(&mut self, payload: &mut Payload, place: &Place, name: String) -> Result<()> {
        let shape = self.shape(place.ty, place.span)?;
        self.write(payload, place.path, place.ty, &shape, 0);
        payload.note(shape, name);
        Ok(())
    }

    /// Adds the elements from `low` to `high`, which are in order and in bounds.
    pub fn add_slice(&mut self, payload: &mut Payload, place: &Place, low: &str, high: &str) -> Result<()> {
        let (element, stride) = match self.shape(place.ty, place.span)? {
            Shape::Array { element, stride, .. } => (element, stride),
            Shape::Vector { scalar, .. } => (Box::new(Shape::Scalar(scalar)), scalar.bytes()),
            _ => return Err(Problem::call(place.span, format!("a `{}` cannot be sliced", self.spell(place.ty)))),
        };
        self.write_counted(payload, place.path, place.ty, &element, [low, high], 0);
        payload.note(Shape::Array { element, len: None, stride }, self.source.quote(place.span));
        Ok(())
    }

    /// An expression for the number of elements, columns or components at `path`.
    pub fn length(&mut self, path: &str, ty: &TypeResolution) -> Option<String> {
        Some(match *self.inner(ty) {
            TypeInner::Vector { size: len, .. } | TypeInner::Matrix { columns: len, .. } => format!("{}u", len as u32),
            TypeInner::Array { size: ArraySize::Constant(len), .. } => format!("{len}u"),
            TypeInner::Array { size: ArraySize::Dynamic, .. } => format!("arrayLength(&{path})"),
            TypeInner::Array { size: ArraySize::Pending(length), .. } => {
                let overrides = &self.probe.module.overrides;
                let text = match &overrides[length].name {
                    Some(name) => name.clone(),
                    None => self.source.copy(self.probe.spliced.origin(overrides.get_span(length))?),
                };
                // In a function of its own, no local name can hide the override.
                self.support.share("fn", "length", format!("() -> u32 {{ return u32({text}); }}")) + "()"
            }
            _ => return None,
        })
    }

    fn part(&self, ty: &TypeResolution, index: usize) -> TypeResolution {
        match self.inner(ty) {
            TypeInner::Array { base, .. } => TypeResolution::Handle(*base),
            inner => inner.component_type(index).unwrap_or_else(|| ty.clone()),
        }
    }

    fn write(&mut self, payload: &mut Payload, path: &str, ty: &TypeResolution, shape: &Shape, depth: usize) {
        match shape {
            Shape::Scalar(scalar) if matches!(self.inner(ty), TypeInner::Atomic(_)) => {
                payload.put(*scalar, &format!("atomicLoad(&{path})"));
            }
            Shape::Scalar(scalar) => payload.put(*scalar, path),
            Shape::Vector { scalar, len } => {
                "xyzw".chars().take(*len as usize).for_each(|axis| payload.put(*scalar, &format!("{path}.{axis}")));
            }
            Shape::Struct { members, .. } => {
                for (index, member) in members.iter().enumerate() {
                    self.write(
                        payload,
                        &format!("{path}.{}", member.name),
                        &self.part(ty, index),
                        &member.shape,
                        depth,
                    );
                }
            }
            Shape::Array { element, len: Some(len), .. } if least_words(shape) <= UNROLLED_WORDS => {
                (0..*len).for_each(|index| {
                    self.write(payload, &format!("{path}[{index}]"), &self.part(ty, 0), element, depth)
                });
            }
            Shape::Array { element, len, .. } => {
                let end = self.length(path, ty).unwrap_or_default();
                match len {
                    Some(_) => self.write_loop(payload, path, ty, element, ["0u", &end], depth),
                    None => self.write_counted(payload, path, ty, element, ["0u", &end], depth),
                }
            }
            Shape::Tagged => {}
        }
    }

    fn write_counted(
        &mut self,
        payload: &mut Payload,
        path: &str,
        ty: &TypeResolution,
        element: &Shape,
        range: [&str; 2],
        depth: usize,
    ) {
        let count = if range[0] == "0u" { range[1].to_owned() } else { format!("{} - {}", range[1], range[0]) };
        payload.more_words.push(format!("$words({count}, {}u)", least_words(element)));
        payload.put(Scalar::U32, &count);
        self.write_loop(payload, path, ty, element, range, depth);
    }

    fn write_loop(
        &mut self,
        payload: &mut Payload,
        path: &str,
        ty: &TypeResolution,
        element: &Shape,
        [low, high]: [&str; 2],
        depth: usize,
    ) {
        let index = format!("$i{depth}");
        _ = write!(payload.code, "for (var {index} = {low}; {index} < {high}; {index}++) {{ ");
        self.write(payload, &format!("{path}[{index}]"), &self.part(ty, 0), element, depth + 1);
        payload.code.push_str("} ");
    }
}
