//! Travels through the steps that the setting `steps` recorded.
//!
//! This is the one place that works out what the variables held. The page and `wgsl-dbg dap` only show it.
//!
//! ```
//! # fn show(log: &wgsl_dbg::Log) {
//! use wgsl_dbg::trace::Trace;
//!
//! for trace in Trace::all(log) {
//!     let state = trace.state_at(trace.last());
//!     for variable in state.frames().iter().flat_map(|frame| &frame.variables) {
//!         println!("{} {} = {variable}", trace.invocation(), variable.name());
//!     }
//! }
//! # }
//! ```

mod expression;
mod machine;
mod memory;
mod state;
mod steps;
mod variable;

pub use expression::{Condition, ExpressionError};
pub use state::{Frame, State};
pub use steps::Trace;
pub use variable::Variable;
