//! Puts edited text through naga, and maps its complaints back to the user's text.

use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};

use crate::instrument::edits::{Edited, Edits};
use crate::instrument::error::{Problem, Result, ShaderErrorKind};
use crate::instrument::syntax::source::Source;

/// `directives` go before the text, and replace any of the user's for the same extensions.
pub fn parse(source: &Source, directives: &str, edits: Edits) -> Result<(naga::Module, Edited)> {
    let mut all = Edits::default();
    // Our naga wants a directive for `f64`, which a shader for wgpu 30 does not have.
    all.insert(0, format!("enable wgpu_f64;{directives}"));
    all.extend(edits);
    // Browsers need `subgroups`, and naga does not know it. An earlier edit of the same directive wins.
    source.disable(|name| matches!(name, "wgpu_f64" | "wgpu_debug_printf" | "subgroups"), &mut all);
    let edited = all.apply(source.text);
    match naga::front::wgsl::parse_str(&edited.text) {
        Ok(module) => Ok((module, edited)),
        Err(error) => Err(problem(&edited, error.message(), error.labels(), error.notes().map(str::to_owned))),
    }
}

pub fn validate(module: &naga::Module, edited: &Edited, flags: ValidationFlags) -> Result<ModuleInfo> {
    // What a device can do is wgpu's to judge.
    Validator::new(flags, Capabilities::all()).validate(module).map_err(|error| {
        let error_chain =
            std::iter::successors(Some(error.as_inner() as &dyn std::error::Error), |error| error.source());
        let mut causes: Vec<_> = error_chain.map(ToString::to_string).collect();
        let cause = causes.pop().unwrap_or_default();
        // naga goes from the function inwards, and labels with names from its own insides.
        let innermost = error.spans().filter(|(span, _)| span.is_defined()).last();
        problem(edited, &cause, innermost.map(|(span, _)| (*span, "")).into_iter(), causes.into_iter())
    })
}

fn problem<'a>(
    edited: &Edited,
    message: &str,
    labels: impl Iterator<Item = (naga::Span, &'a str)>,
    notes: impl Iterator<Item = String>,
) -> Box<Problem> {
    let labels = labels.filter_map(|(span, text)| Some((edited.origin(span)?, text.to_owned()))).collect();
    Box::new(Problem { kind: ShaderErrorKind::Wgsl, message: message.to_owned(), labels, notes: notes.collect() })
}
