//! `steps`: every statement of the invocations that the filters choose.

pub mod function;
mod stream;
pub mod variables;
