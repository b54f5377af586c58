//! Loop guards, which stop a loop that cannot end or that passes a limit.
//!
//! [`survey`] gives each loop of the module one of three forms. A loop that provably ends in time has no guard. A
//! counted loop is *clamped*: its bound is brought nearer before it starts, and no trip pays anything. Any other is
//! *watched*: it counts its trips, and looks whether all that decides its exits has repeated.

mod clamp;
pub mod code;
mod counted;
mod shown;
mod state;
pub mod survey;
pub mod verdict;
mod watch;
