//! What prints: the debug calls, and the variables that print with no call.

pub mod calls;
mod message;
mod operand;
pub mod shared;
pub mod watch;
