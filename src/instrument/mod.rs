//! The rewriter.
//!
//! ```text
//! WGSL ─ syntax ─ analysis (naga) ─ plan ─ emit ─▶ WGSL + sites
//! ```
//!
//! It edits the user's text, and asks naga only what that text means: naga's own WGSL back end would change the
//! program. Each phase gives a value that the later ones only read. `support` has the WGSL that the edits call.

mod analysis;
mod edits;
mod emit;
mod error;
mod limits;
mod output;
mod plan;
mod rewrite;
mod span;
mod support;
mod syntax;

pub use error::{ShaderError, ShaderErrorKind};
pub(crate) use output::unmatched_watch;
pub use output::{EntryPoint, Instrumented};
pub(crate) use plan::checks::elements::OpenArray;
pub use rewrite::{instrument_wgsl, instrument_wgsl_with};
pub use syntax::calls::blank_calls;
