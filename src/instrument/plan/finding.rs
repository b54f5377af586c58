//! The message of a hang or a check, and the code that keeps its values until the invocation ends.

use naga::proc::TypeResolution;

use super::payload::Payload;
use super::planner::Planner;
use crate::instrument::analysis::shapes;
use crate::instrument::span::Span;
use crate::record::{Kind, Level, Piece, Scalar, Shape, Site, wire};

pub const U32: TypeResolution = TypeResolution::Value(naga::TypeInner::Scalar(naga::Scalar::U32));

/// A failure that is written when its invocation ends. Its values are small, and of a fixed size.
#[derive(Default)]
pub struct Finding {
    payload: Payload,
    /// The code for each word of its values.
    words: Vec<String>,
}

impl Finding {
    pub fn text(mut self, text: &str) -> Self {
        self.payload.text(text);
        self
    }

    /// Adds `lead`, and then the value of `code`. A value that is not data is left out.
    pub fn value(mut self, planner: &Planner, lead: &str, name: &str, code: &str, ty: &TypeResolution) -> Self {
        if let Ok(shape) = shapes::shape(planner.analysis.module(), ty) {
            self.words.extend(scalars(&shape, code).into_iter().flat_map(|(scalar, path)| words(scalar, &path)));
            self.payload.text(lead);
            self.payload.pieces.push(Piece::Value(None));
            self.payload.note(shape, name.to_owned());
        }
        self
    }

    /// Adds the one of `causes` whose position `code` gives.
    pub fn cause(mut self, code: &str, causes: Vec<String>) -> Self {
        if let [only] = &causes[..] {
            return self.text(only);
        }
        self.words.push(code.to_owned());
        self.payload.pieces.push(Piece::Choice(causes));
        self.payload.note(Shape::Scalar(Scalar::U32), "cause".into());
        self
    }
}

/// The code for each scalar in a value of a fixed size.
pub fn scalars(shape: &Shape, path: &str) -> Vec<(Scalar, String)> {
    match shape {
        Shape::Scalar(scalar) => vec![(*scalar, path.to_owned())],
        Shape::Vector { scalar, len } => {
            "xyzw".chars().take(*len as usize).map(|axis| (*scalar, format!("{path}.{axis}"))).collect()
        }
        Shape::Array { element, len, .. } => {
            (0..len.unwrap_or(0)).flat_map(|index| scalars(element, &format!("{path}[{index}]"))).collect()
        }
        Shape::Struct { members, .. } => {
            members.iter().flat_map(|member| scalars(&member.shape, &format!("{path}.{}", member.name))).collect()
        }
        Shape::Tagged => Vec::new(),
    }
}

/// The code for the words of a scalar, as the log has them.
pub fn words(scalar: Scalar, path: &str) -> Vec<String> {
    match scalar {
        Scalar::U32 => vec![path.to_owned()],
        Scalar::Bool | Scalar::I32 | Scalar::U16 => vec![format!("u32({path})")],
        Scalar::I16 => vec![format!("u32(i32({path}))")],
        Scalar::F32 => vec![format!("bitcast<u32>({path})")],
        Scalar::F16 => vec![format!("bitcast<u32>(_dbg_widen({path}))")],
        Scalar::U64 | Scalar::I64 => vec![format!("u32(u64({path}))"), format!("u32(u64({path}) >> 32u)")],
        Scalar::F64 => vec![format!("_dbg_f64_words({path}).x"), format!("_dbg_f64_words({path}).y")],
    }
}

impl Planner<'_, '_> {
    /// The code for each scalar in the value at `path`.
    pub fn scalars(&self, ty: &TypeResolution, path: &str) -> Vec<(Scalar, String)> {
        shapes::shape(self.analysis.module(), ty).map(|shape| scalars(&shape, path)).unwrap_or_default()
    }

    /// Adds a finding's site. Gives its number, and the statements that keep it in `variable` if `is_first` holds.
    pub fn keep(&mut self, kind: Kind, place: Span, variable: &str, finding: Finding) -> (usize, String) {
        let Finding { payload: Payload { pieces, shapes, names, .. }, words } = finding;
        let number = self.add_site(Site { shapes, names, pieces, ..self.new_site(kind, Level::Error, place) });
        let unit = self.analysis.probe.has_units.then(|| "_dbg_unit".to_owned());
        let words: Vec<_> = (wire::RECORD_HEAD_WORDS..).zip(unit.into_iter().chain(words)).collect();
        let len = wire::RECORD_HEAD_WORDS + words.len();
        self.plan.finding_words = self.plan.finding_words.max(len);
        let mut fields = vec![("head".to_owned(), format!("{:#x}u", number | len << wire::STAGE_SHIFT))];
        if self.analysis.probe.has_units {
            fields.push(("flags".into(), "_dbg_id.w".into()));
        }
        if self.options.steps {
            // A recorded invocation counts its steps there.
            fields.push(("words[4]".into(), "_dbg_id.z".into()));
        }
        fields.extend(words.into_iter().map(|(index, word)| (format!("words[{index}]"), word)));
        let select = self.built_in("select");
        let keep = |(field, value): &(String, String)| {
            format!("{variable}.{field} = {select}({variable}.{field}, {value}, is_first); ")
        };
        (number, fields.iter().map(keep).collect())
    }

    /// Adds a check's site. Gives a name for its function, and the statements that note the finding if `fails` holds.
    pub fn judge(&mut self, kind: Kind, place: Span, fails: &str, finding: Finding) -> (String, String) {
        let (number, keep) = self.keep(kind, place, "_dbg_check", finding);
        let note = format!("_dbg_failed[{}] |= u32(fails) << {}u;", number / 32, number % 32);
        (
            format!("_dbg_{kind}{number}"),
            format!("let fails = {fails}; let is_first = fails & (_dbg_check.head == 0u); {note} {keep}"),
        )
    }
}
