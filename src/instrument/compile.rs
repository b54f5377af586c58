//! Puts edited text through naga, and maps its complaints back to the user's text.

use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};

use super::edits::{Edits, Spliced};
use super::error::{Problem, Result, ShaderErrorKind};
use super::scan::Source;

/// What the output does without: we lower `debugPrintf`, and wgpu 30 has `f64` but no directive for it.
pub const DROPPED_EXTENSIONS: &[&str] =
    if cfg!(feature = "wgpu-30") { &["wgpu_debug_printf", "wgpu_f64"] } else { &["wgpu_debug_printf"] };
/// What browsers need and naga does not know. It stays in the output.
const FOREIGN_EXTENSION: &str = "subgroups";
/// What our naga wants, and a shader for wgpu 30 does not say.
const IMPLIED_DIRECTIVES: &str = if cfg!(feature = "wgpu-30") { "enable wgpu_f64;" } else { "" };

pub fn parse(source: &Source, mut edits: Edits) -> Result<(naga::Module, Spliced)> {
    edits.insert(0, IMPLIED_DIRECTIVES);
    source.disable(&[DROPPED_EXTENSIONS, &[FOREIGN_EXTENSION]].concat(), &mut edits);
    let spliced = edits.apply(source.text, &source.prefix);
    match naga::front::wgsl::parse_str(&spliced.text) {
        Ok(module) => Ok((module, spliced)),
        Err(error) => {
            let message = error.message().replace(&format!("{}my_", source.prefix), "");
            Err(problem(&spliced, &message, error.labels(), error.notes().map(str::to_owned)))
        }
    }
}

pub fn validate(module: naga::Module, spliced: &Spliced) -> Result<(naga::Module, ModuleInfo)> {
    // What a device can do is wgpu's to judge.
    let info = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module).map_err(|error| {
        let error_chain =
            std::iter::successors(Some(error.as_inner() as &dyn std::error::Error), |error| error.source());
        let mut causes: Vec<_> = error_chain.map(ToString::to_string).collect();
        let cause = causes.pop().unwrap_or_default();
        // naga goes from the function inwards, and labels with names from its own insides.
        let innermost = error.spans().filter(|(span, _)| span.is_defined()).last();
        problem(spliced, &cause, innermost.map(|(span, _)| (*span, "")).into_iter(), causes.into_iter())
    })?;
    Ok((module, info))
}

fn problem<'a>(
    spliced: &Spliced,
    message: &str,
    labels: impl Iterator<Item = (naga::Span, &'a str)>,
    notes: impl Iterator<Item = String>,
) -> Box<Problem> {
    let labels = labels.filter_map(|(span, text)| Some((spliced.origin(span)?, text.to_owned()))).collect();
    Box::new(Problem { kind: ShaderErrorKind::Wgsl, message: message.to_owned(), labels, notes: notes.collect() })
}
