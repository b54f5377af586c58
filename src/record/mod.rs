//! The record model: what a shader can say, how it lies in the log buffer, and how it reads as text.
//!
//! Nothing here knows naga or wgpu.

pub(crate) mod debug_info;
pub(crate) mod decode;
mod directive;
mod escape;
mod examples;
mod filter;
mod jsonl;
mod lines;
mod log;
mod message;
mod names;
mod number;
mod order;
mod origin;
mod parts;
mod party;
mod pass;
mod shader;
pub(crate) mod shadow;
mod shape;
mod site;
mod source;
mod specifier;
mod steps;
mod text;
mod value;
mod view;
pub(crate) mod wire;
pub(crate) mod words;

pub use escape::printable;
pub(crate) use escape::printable_message;
pub use filter::{Filter, Region};
pub(crate) use jsonl::PrintableJson;
pub(crate) use log::NO_PASS_SEEN;
pub use log::{Buffer, Dropped, Failures, LineCount, Log};
pub use number::Number;
pub(crate) use origin::Origin;
pub use party::Party;
pub use pass::{Command, Pass, PassKind, Pipeline};
pub use shader::Shader;
pub use shape::{Member, Scalar, Shape};
pub(crate) use site::Piece;
pub use site::{Access, Kind, Level, Site, Stage};
pub use source::{Location, SourceFile};
pub(crate) use specifier::{Fragment, Specifier};
pub use text::TextStyle;
pub(crate) use text::hang_warning;
pub use value::{FromValue, Value};
pub use view::{Invocation, Record};
