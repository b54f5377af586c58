//! The third phase: each feature says what it wants added, as sites and [hooks](hook::Hook).
//!
//! A feature is a function of a [`Planner`](planner::Planner), and [`module`] calls them all. None edits text.

pub mod checks;
mod counts;
mod finding;
pub mod guards;
pub mod hook;
pub mod module;
mod payload;
pub mod planner;
pub mod prints;
pub mod races;
mod steps;
mod writes;
