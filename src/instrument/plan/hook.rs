//! A plan: what is to be added to a function, as data.

use std::collections::BTreeMap;

use naga::proc::TypeResolution;
use rustc_hash::FxHashSet;

use crate::instrument::analysis::ir::Value;
use crate::instrument::span::Span;
use crate::instrument::syntax::tree::{DeclarationId, NodeId};
use crate::record::{Scalar, Site};

/// All that the features want of one function.
///
/// A hook holds the WGSL that is to run, and says at which node. It does not say how the text gets there: whether a
/// `for` must be taken apart for it, or which checks share a branch, is the emitter's business.
#[derive(Default)]
pub struct FunctionPlan {
    /// Several at one node apply in this order; round an expression, the first is innermost.
    pub hooks: Vec<(NodeId, Hook)>,
    pub sites: Vec<Site>,
    pub marks: BTreeMap<i64, String>,
    /// Whether it calls `enable_log`.
    pub enables: bool,
    /// Whether it has code of `check=races`, or calls a function that does.
    pub has_races: bool,
    /// The words in the longest record of its findings.
    pub finding_words: usize,
    /// The expressions whose values are noted in variables of ours.
    pub noted: FxHashSet<NodeId>,
    /// What a feature needed and naga's module did not show.
    pub missing: Vec<Span>,
}

pub enum Hook {
    /// Whole statements, to run before a statement or at the start of the function.
    Before(String),
    /// One statement, without its `;`, to run after a statement.
    After(String),
    /// The text on either side of an expression.
    Around(String, String),
    /// What a debug call becomes: the text before each operand and after the last, and whether that is a block.
    Respell {
        joints: Vec<String>,
        is_block: bool,
    },
    /// Evaluates the indices in an assignment's target first, so that other hooks can name the target.
    HoistIndices,
    /// One more parameter of the function, after one of its own.
    Parameter {
        after: DeclarationId,
        text: String,
    },
    Loop(LoopHook),
    Check(Box<Check>),
}

/// What the hoisted index at this position is called.
pub fn hoisted_index(position: usize) -> String {
    format!("_dbg_index{position}")
}

/// Whole statements round a loop. `before` and `after` see the variable that a `for` declares.
#[derive(Default)]
pub struct LoopHook {
    pub before: String,
    /// At the top of the body.
    pub top: String,
    pub after: String,
    /// What the function returns afterwards, where only our code can leave the loop by its end. It may be empty.
    pub then_returns: Option<String>,
}

/// A function that looks at its parameters `_dbg_a0`, `_dbg_a1` and so on, and notes a finding if they are wrong.
pub struct Check {
    pub name: String,
    pub call: CheckCall,
    pub parameters: Vec<TypeResolution>,
    /// What it works out first, each as a name, code and a type.
    pub locals: Vec<(String, String, TypeResolution)>,
    /// Its last statement, and its result's type.
    pub ending: (String, Option<TypeResolution>),
    pub doubt: Doubt,
    /// The statements that note the finding. They have no branch, and use only the parameters and the locals.
    pub judge: String,
}

pub enum CheckCall {
    /// The node's value passes through it, after these arguments. For an assignment, that is the value assigned.
    Through(Vec<String>),
    /// It is called in place of the operator or the built-in, without so many of the first operands.
    Instead { skipped: usize },
}

/// A cheap test that holds whenever a check has failed, and seldom otherwise.
#[derive(Default)]
pub struct Doubt {
    pub tests: Vec<String>,
    /// It also holds if one of these is not finite. They are the parts of `result`.
    pub floats: Vec<(Scalar, String)>,
    pub result: Option<Value>,
    /// The values that cannot fail to be finite unless `result` does too.
    pub covers: Vec<Value>,
}
