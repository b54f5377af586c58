//! `check=input`: a binding that is no whole number of elements.
//!
//! A shader sees only the length, rounded down, so this check has a site and no code. The host judges it.

use naga::{ArraySize, TypeInner};

use crate::instrument::analysis::module::Analysis;
use crate::instrument::plan::payload::Payload;
use crate::instrument::plan::planner::Request;
use crate::record::{Kind, Level, Piece, Scalar, Shape, Site};

/// A storage variable that is, or ends in, an array with no fixed length. All sizes are in bytes.
#[derive(Clone, Copy, Debug)]
pub struct OpenArray {
    pub variable: naga::Handle<naga::GlobalVariable>,
    pub site: usize,
    offset: u64,
    stride: u64,
    /// That of the variable's type. A host may pad a struct to it.
    alignment: u64,
}

impl OpenArray {
    /// The words of the finding's values, if a binding of this size ends inside an element.
    pub fn misfit(&self, bytes: u64) -> Option<Vec<u32>> {
        let room = bytes.checked_sub(self.offset)?;
        let (elements, rest) = (room / self.stride, room % self.stride);
        let is_padding = rest == 0 || (rest < self.alignment && bytes.is_multiple_of(self.alignment));
        (!is_padding).then(|| [bytes, elements, rest].iter().flat_map(|&n| [n as u32, (n >> 32) as u32]).collect())
    }
}

/// Adds a site for each array that a binding could end inside of.
pub fn plan(analysis: &Analysis, request: &Request, sites: &mut Vec<Site>) -> Vec<OpenArray> {
    let (module, source, mut layouts) = (analysis.module(), analysis.source, naga::proc::Layouter::default());
    if !request.options.check.input || layouts.update(module.to_ctx()).is_err() {
        return Vec::new();
    }
    let plan_one = |(variable, global): (_, &naga::GlobalVariable)| {
        let declaration = analysis.declaration(global.name.as_deref())?;
        let (place, name) = (source[declaration].name, source.name(declaration));
        let (array, offset, path) = match &module.types[global.ty].inner {
            TypeInner::Struct { members, .. } => {
                let last = members.last()?;
                (last.ty, last.offset, format!("{name}.{}", last.name.as_deref()?))
            }
            _ => (global.ty, 0, name.to_owned()),
        };
        // Every storage binding is a multiple of 4 bytes.
        let TypeInner::Array { size: ArraySize::Dynamic, stride: stride @ 5.., .. } = module.types[array].inner else {
            return None;
        };
        if !request.checks(source, Kind::Input, place) {
            return None;
        }
        let start = if offset > 0 { format!("{offset} before the array, ") } else { String::new() };
        let mut message = Payload::default();
        for (lead, value) in [
            (format!("{path}: its binding has "), "bytes"),
            (format!(" bytes, which is {start}"), "elements"),
            (format!(" elements of {stride} and "), "rest"),
        ] {
            message.text(&lead);
            message.pieces.push(Piece::Value(None));
            message.note(Shape::Scalar(Scalar::U64), value.into());
        }
        message.text(" left over: the host may use another stride; compare its types with `wgsl-dbg layout`");
        let Payload { pieces, shapes, names, .. } = message;
        let [from, to] = [place.start, place.end].map(|at| [source.lines.line(at), source.lines.column(at)]);
        sites.push(Site { pieces, shapes, names, ..Site::new(Kind::Input, Level::Error, name.to_owned(), from, to) });
        let alignment = layouts[global.ty].alignment.round_up(1).into();
        Some(OpenArray { variable, site: sites.len() - 1, offset: offset.into(), stride: stride.into(), alignment })
    };
    module.global_variables.iter().filter_map(plan_one).collect()
}
