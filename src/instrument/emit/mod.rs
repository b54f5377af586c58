//! The last phase: a plan's hooks become edits to the user's text.
//!
//! This is the only code that knows how statements are moved and wrapped, and which checks share a branch.

mod body;
mod entry;
pub mod module;
mod runs;
mod switches;
