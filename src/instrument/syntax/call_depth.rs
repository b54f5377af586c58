//! Refuses calls that go too deep, before naga spends its time on them.

use rustc_hash::FxHashMap;

use super::source::Source;
use crate::instrument::error::{Problem, Result};
use crate::instrument::limits;

pub fn check(source: &Source) -> Result<()> {
    let functions = &source.tree.functions;
    if functions.len() <= limits::CALL_DEPTH {
        return Ok(());
    }
    let positions: FxHashMap<_, _> = functions.iter().map(|function| function.declaration).zip(0usize..).collect();
    let (mut callers, mut open_calls) = (vec![Vec::new(); functions.len()], vec![0usize; functions.len()]);
    for (caller, function) in functions.iter().enumerate() {
        for &callee in source.mentions(function.body.inside).iter().filter_map(|(_, id)| positions.get(id)) {
            callers[callee].push(caller);
            open_calls[caller] += 1;
        }
    }
    // Each round keeps the functions whose callees are all done. Recursion is naga's to report.
    let mut round: Vec<_> = (0..functions.len()).filter(|&function| open_calls[function] == 0).collect();
    for _ in 0..=limits::CALL_DEPTH {
        let finish_call = |&caller: &usize| {
            open_calls[caller] -= 1;
            open_calls[caller] == 0
        };
        round = round.iter().flat_map(|&callee| &callers[callee]).copied().filter(finish_call).collect();
    }
    round.first().map_or(Ok(()), |&deepest| {
        Err(Problem::limit(source[functions[deepest].declaration].name, "calls inside one another", limits::CALL_DEPTH))
    })
}
