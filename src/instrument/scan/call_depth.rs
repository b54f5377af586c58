//! Refuses calls that go too deep, before naga spends its time on them.

use super::Source;
use crate::instrument::error::{Problem, Result};
use crate::instrument::limits;

pub fn check(source: &Source) -> Result<()> {
    let functions = &source.outline.functions;
    if functions.len() <= limits::CALL_DEPTH {
        return Ok(());
    }
    let (mut callers, mut open_calls) = (vec![Vec::new(); functions.len()], vec![0usize; functions.len()]);
    for (caller, function) in functions.iter().enumerate() {
        let tokens = &source.tokens[source.tokens_in(function.body.inside)];
        let calls = tokens.windows(2).filter(|pair| source.text[pair[1].span] == *"(");
        for callee in calls.filter_map(|pair| source.function_index(&source.text[pair[0].span])) {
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
        Err(Problem::limit(functions[deepest].name, "calls inside one another", limits::CALL_DEPTH))
    })
}
