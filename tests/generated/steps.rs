//! The variables at the last step are those that the shader stores.

use wgsl_dbg::trace::Trace;
use wgsl_dbg::wgpu;

use crate::program::LANES;
use crate::support::Gpu;
use crate::unchanged::{BATCH, run, valid};
use crate::{Failures, seeds};

/// Every generated shader ends by storing the sum of these. Its statements change them in every way that they can.
const STORED: [&str; 4] = ["trace", "kept", "other", "clock"];

/// What a trace says that its invocation stored, and where.
fn stored(trace: &Trace) -> Option<(usize, u32)> {
    let state = trace.state_at(trace.last());
    // Locals may hide these names, so they are looked for among the privates.
    let privates = state.module_variables();
    let value = |name: &str| Some(privates.iter().find(|it| it.name() == name)?.number()?.as_integer()? as u32);
    let sum = STORED.into_iter().try_fold(0u32, |sum, name| Some(sum.wrapping_add(value(name)?)))?;
    let is_discarded = trace.get(trace.last())?.message() == "discard";
    Some((value("me")? as usize, if is_discarded { 0 } else { sum }))
}

/// Whether the locals before `trace += a ^ b` give what the GPU then had.
fn locals_agree(trace: &Trace) -> Option<bool> {
    let is_it = |(_, record): &(usize, wgsl_dbg::Record)| {
        record
            .shader()
            .source()
            .lines()
            .nth(record.line() as usize - 1)
            .is_some_and(|it| it.trim() == "trace += a ^ b;")
    };
    let (step, record) = trace.before(trace.last()).find(is_it)?;
    let state = trace.state_at(step);
    let [sum, a, b] = ["trace", "a", "b"].map(|name| Some(state.find(0, name)?.number()?.as_integer()? as u32));
    Some(sum.zip(a).zip(b).map(|((sum, a), b)| sum.wrapping_add(a ^ b)) == record.get(0))
}

#[test]
fn the_last_state_is_what_is_stored() {
    let gpu = Gpu::with(|_, descriptor| descriptor.required_features = wgpu::Features::SUBGROUP);
    let (off, dbg) = (gpu.debugger("off"), gpu.debugger("steps invocation=0..32,0..4"));
    let mut failures = Failures::default();
    for (seed, program) in seeds(12).chunks(BATCH).flat_map(valid) {
        failures.cases += 1;
        let (expected, _) = run(&gpu, &off, &program.plain, program.draws);
        let (results, log) = run(&gpu, &dbg, &program.printing(), program.draws);
        let traces = Trace::all(&log);
        let is_wrong = |trace: &&Trace| {
            stored(trace).is_none_or(|(at, sum)| results[at] != sum) || locals_agree(trace) == Some(false)
        };
        let problem = match traces.iter().find(is_wrong) {
            _ if results != expected => format!("with steps: {results:?}\nwith `off`: {expected:?}"),
            Some(trace) => format!("{} ends with {:?}, but stored {results:?}", trace.invocation(), stored(trace)),
            None if traces.len() != LANES as usize * (2 - usize::from(program.draws)) => {
                format!("{} traces, {:?}", traces.len(), log.notes())
            }
            None => continue,
        };
        failures.add(seed, &program.printing(), problem);
    }
    failures.assert_none();
}
