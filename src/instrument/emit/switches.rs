//! Takes a nested `switch` apart, for FXC.
//!
//! FXC fails with "no storage type for block output" where a variable that one case of a `switch` has changed passes
//! through another `switch` with a loop in it. Our findings do that, so the inner one only chooses a number, and an `if`
//! runs the case.

use crate::instrument::edits::Edits;
use crate::instrument::span::Span;
use crate::instrument::syntax::loops::Exits;
use crate::instrument::syntax::source::Source;
use crate::instrument::syntax::tree::Statement;

/// Respells the `labels` of a switch's cases.
pub fn take_apart(source: &Source, switch: &Statement, labels: &[Span], edits: &mut Edits) {
    let choose = |(number, &label)| format!("{} {{ _dbg_case = {number}u; }} ", source.copy(label));
    let choices: String = labels.iter().enumerate().map(choose).collect();
    // A `break` needs a switch to end. naga writes this one as a loop, after which FXC wants a `return`.
    let (open, close) =
        if switch.blocks().any(Exits::has_break) { ("switch 0u { default {", " } }") } else { ("{", " }") };
    edits.insert(switch.start, "{ var _dbg_case: u32; ");
    for (number, &label) in labels.iter().enumerate() {
        let test = match number {
            0 => format!("{choices}}} {open} if _dbg_case == 0u "),
            _ if number + 1 == labels.len() => "else ".to_owned(),
            _ => format!("else if _dbg_case == {number}u "),
        };
        edits.replace(label, test);
    }
    edits.insert(switch.span.end, close);
}
