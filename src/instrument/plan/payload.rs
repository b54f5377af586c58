//! The values of one record: their shapes, and the code that writes them.

use std::fmt::Write;

use naga::proc::TypeResolution;
use naga::{ArraySize, TypeInner};

use super::planner::Planner;
use crate::instrument::analysis::shapes::{self, Shapeless};
use crate::instrument::error::{Problem, Result};
use crate::instrument::limits;
use crate::instrument::span::Span;
use crate::record::{Kind, Level, Piece, Scalar, Shape, Site, wire};

/// Arrays of up to this many words are written with no loop, so that they can stay in registers.
const UNROLLED_WORDS: usize = 16;

/// A site's message, while it is put together.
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
        _ = write!(self.code, "_dbg_put_{}({value}); ", scalar.name());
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

impl Planner<'_, '_> {
    /// Adds a site whose records are written where it stands. Gives its number, and the statement that writes one.
    pub fn record(&mut self, kind: Kind, level: Level, place: Span, payload: Payload) -> Result<(usize, String)> {
        let Payload { pieces, shapes, names, mark, code, words, more_words } = payload;
        let head = wire::RECORD_HEAD_WORDS + usize::from(self.analysis.probe.has_units) + usize::from(mark.is_some());
        let words = words.saturating_add(head);
        if words > wire::MAX_RECORD_WORDS {
            let limit = Problem::limit(place, "bytes in one record", wire::MAX_RECORD_WORDS * 4);
            return Err(limit.fix("print a slice, such as `values[0:100]`"));
        }
        let number = self.add_site(Site { shapes, names, pieces, mark, ..self.new_site(kind, level, place) });

        let open = if kind.is_failure() { "_dbg_fail" } else { "_dbg_open" };
        let fixed = more_words.is_empty();
        let call = if fixed && words <= wire::SMALL_RECORD_WORDS {
            format!("{open}({number}u, {words}u)")
        } else {
            let more: String = more_words.iter().map(|more| format!(" + {more}")).collect();
            format!("{open}_any({number}u, {words}u{more}, {fixed})")
        };
        let write = format!("if {call} {{ {code}}}");
        // With this test inside `_dbg_open`, a quiet print costs twice as much on NVIDIA.
        Ok((number, if kind.is_failure() { write } else { format!("if _dbg_prints[{}] {{ {write} }}", level as u32) }))
    }

    pub fn shape(&self, ty: &TypeResolution, span: Span) -> Result<Shape> {
        shapes::shape(self.analysis.module(), ty).map_err(|reason| match reason {
            Shapeless::TooDeep => Problem::limit(span, "levels in one logged value", limits::VALUE_DEPTH),
            Shapeless::TooManyParts => Problem::limit(span, "members in one logged value", limits::VALUE_PARTS),
            Shapeless::Opaque => {
                let problem =
                    Problem::call(span, format!("a `{}` is not a value that can be printed", self.analysis.spell(ty)));
                match self.analysis.inner(ty) {
                    TypeInner::Image { .. } => problem.fix("print `textureDimensions(..)` or `textureLoad(..)` of it"),
                    _ => problem,
                }
            }
        })
    }

    /// Adds the whole of a value.
    pub fn add_value(&mut self, payload: &mut Payload, place: &Place) -> Result<()> {
        let shape = self.shape(place.ty, place.span)?;
        self.write(payload, place.path, place.ty, &shape, 0);
        payload.note(shape, self.source.quote(place.span));
        Ok(())
    }

    /// Adds the elements from `low` to `high`, which are in order and in bounds.
    pub fn add_slice(&mut self, payload: &mut Payload, place: &Place, low: &str, high: &str) -> Result<()> {
        let (element, stride) = match self.shape(place.ty, place.span)? {
            Shape::Array { element, stride, .. } => (element, stride),
            Shape::Vector { scalar, .. } => (Box::new(Shape::Scalar(scalar)), scalar.bytes()),
            _ => {
                return Err(Problem::call(
                    place.span,
                    format!("a `{}` cannot be sliced", self.analysis.spell(place.ty)),
                ));
            }
        };
        self.write_counted(payload, place.path, place.ty, &element, [low, high], 0);
        payload.note(Shape::Array { element, len: None, stride }, self.source.quote(place.span));
        Ok(())
    }

    /// An expression for the number of elements, columns or components at `path`.
    pub fn length(&mut self, path: &str, ty: &TypeResolution) -> Option<String> {
        Some(match *self.analysis.inner(ty) {
            TypeInner::Vector { size: len, .. } | TypeInner::Matrix { columns: len, .. } => format!("{}u", len as u32),
            TypeInner::Array { size: ArraySize::Constant(len), .. } => format!("{len}u"),
            TypeInner::Array { size: ArraySize::Dynamic, .. } => format!("arrayLength(&{path})"),
            TypeInner::Array { size: ArraySize::Pending(length), .. } => {
                let overrides = &self.analysis.module().overrides;
                let text = match &overrides[length].name {
                    Some(name) => name.clone(),
                    None => self.source.copy(self.analysis.probe.text.origin(overrides.get_span(length))?),
                };
                // In a function of its own, no local name can hide the override.
                self.generated.share("fn", "length", format!("() -> u32 {{ return u32({text}); }}")) + "()"
            }
            _ => return None,
        })
    }

    /// The type of a member, or of an element.
    pub fn part(&self, ty: &TypeResolution, index: usize) -> TypeResolution {
        match self.analysis.inner(ty) {
            TypeInner::Array { base, .. } => TypeResolution::Handle(*base),
            inner => inner.component_type(index).unwrap_or_else(|| ty.clone()),
        }
    }

    fn write(&mut self, payload: &mut Payload, path: &str, ty: &TypeResolution, shape: &Shape, depth: usize) {
        match shape {
            Shape::Scalar(scalar) if matches!(self.analysis.inner(ty), TypeInner::Atomic(_)) => {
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
        payload.more_words.push(format!("_dbg_words({count}, {}u)", least_words(element)));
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
        let index = format!("_dbg_i{depth}");
        _ = write!(payload.code, "for (var {index} = {low}; {index} < {high}; {index}++) {{ ");
        self.write(payload, &format!("{path}[{index}]"), &self.part(ty, 0), element, depth + 1);
        payload.code.push_str("} ");
    }
}
