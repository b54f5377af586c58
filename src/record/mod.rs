//! The record model: what a shader can say, how it lies in the log buffer, and how it reads as text.
//!
//! Nothing here knows naga or wgpu.

mod decode;
mod filter;
mod jsonl;
mod lines;
mod log;
mod number;
mod order;
mod parts;
mod pass;
mod shape;
mod site;
mod specifier;
mod text;
mod value;
mod view;
pub(crate) mod wire;
pub(crate) mod words;

pub(crate) use decode::{Origin, Sheet};
pub use filter::{Filter, Region};
pub(crate) use jsonl::PrintableJson;
pub use log::{Buffer, Dropped, Failures, LineCount, Log};
pub use number::Number;
pub use pass::{Command, Pass, PassKind, Pipeline};
pub use shape::{Member, Scalar, Shape};
pub(crate) use site::Piece;
pub use site::{Kind, Level, Shader, Site, Stage};
pub(crate) use specifier::{Fragment, Specifier};
pub(crate) use text::printable_message;
pub use text::{TextStyle, printable};
pub use value::{FromValue, Value};
pub use view::{Invocation, Record};
