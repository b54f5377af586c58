//! The first phase: the user's text becomes a typed tree in which every name is resolved.
//!
//! We parse for ourselves because naga's syntax tree is private, its IR has lost `for` and `&&`, and
//! strings and slices are not WGSL. Types and meaning are left to naga.

pub mod allow;
pub mod call_depth;
pub mod calls;
pub mod constants;
mod cursor;
mod declarations;
mod expressions;
pub mod loops;
pub mod names;
pub mod source;
mod statements;
pub mod token;
pub mod tree;
pub mod types;

pub use declarations::parse;
