//! The second phase: naga says what the text means, and its answer is joined to our tree.
//!
//! What comes out is a valid module, and nothing here changes after it is made.

pub mod compile;
mod dependence;
pub mod effects;
pub mod function;
mod graph;
pub mod hashes;
pub mod ir;
pub mod join;
pub mod loops;
pub mod module;
pub mod origins;
pub mod probe;
pub mod range;
mod restate;
pub mod shapes;
pub mod switches;
mod unvalidated;
