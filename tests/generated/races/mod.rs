//! `check=races` against a model of the rules: it misses no race, and every one that it reports is real.

mod kernel;
mod model;

use fastrand::Rng;
use kernel::{Kernel, LENGTH, Operation, Statement};
use model::Race;
use wgsl_dbg::{Debugger, Kind, Level, Log, Record, wgpu};

use crate::support::{self, Gpu};
use crate::{Failures, seeds};

/// Random accesses nearly always race. So this keeps only statements that do not, but for one in half of the kernels.
fn generate(seed: u64) -> Kernel {
    let rng = &mut Rng::with_seed(seed);
    let (mut kernel, length) = (Kernel::new(rng), rng.usize(3..9));
    let (racy, only_benign) = (rng.bool().then(|| rng.usize(1..length)), rng.u32(..6) == 0);
    for _ in 0..200 {
        let index = kernel.statements.len();
        kernel.statements.push(kernel.random_statement(rng));
        let races = model::races(&kernel);
        let mut new = races.iter().filter(|race| race.ends.iter().any(|end| end.statement == index)).peekable();
        let is_wanted = match new.peek() {
            Some(_) => racy == Some(index) && (!only_benign || new.all(|race| race.is_benign)),
            None => racy != Some(index),
        };
        if !is_wanted {
            kernel.statements.pop();
        } else if index + 1 == length {
            break;
        }
    }
    // The racy statement may have been the only way to go on, and a kernel with no access tests nothing.
    let has_access = kernel.statements.iter().any(|statement| matches!(statement, Statement::Access(_)));
    if has_access { kernel } else { generate(rng.u64(..)) }
}

#[test]
fn races_are_those_of_the_model() {
    let gpu = Gpu::new();
    let (dbg, mut failures, mut verdicts) = (gpu.debugger("check=races"), Failures::default(), [0; 3]);
    for seed in seeds(24) {
        let kernel = generate(seed);
        let ((source, lines), races) = (kernel.wgsl(), model::races(&kernel));
        let log = run(&gpu, &dbg, &source, kernel.groups);
        let expected = races.iter().map(|race| if race.is_benign { Level::Warn } else { Level::Error }).max();
        verdicts[expected.map_or(0, |level| 1 + usize::from(level == Level::Error))] += 1;
        failures.cases += 1;
        let found = |command| log.records().filter(|r| r.command().index == command).map(|record| record.level()).max();
        if let Some(wrong) = log.records().find(|record| !races.iter().any(|race| describes(record, race, &lines))) {
            failures.add(seed, &source, format!("a false alarm: {wrong}"));
        } else if [found(0), found(1)] != [expected; 2] || !log.notes().is_empty() {
            failures.add(seed, &source, format!("expected {expected:?} in each dispatch\n{log}"));
        }
    }
    println!("kernels with no race, with only equal writes, and with a race: {verdicts:?}");
    failures.assert_none();
}

/// Dispatches twice, since the second must not take the first one's accesses for races.
fn run(gpu: &Gpu, dbg: &Debugger, source: &str, [x, y]: [u32; 2]) -> Log {
    let pipeline = support::pipeline(dbg, source);
    let buffers = [1, 2, 12, 1, 1].map(|words| gpu.storage(&vec![0; words * LENGTH as usize]));
    let entry = |(binding, buffer)| wgpu::BindGroupEntry { binding, resource: wgpu::Buffer::as_entire_binding(buffer) };
    let (layout, entries) = (&pipeline.get_bind_group_layout(0), &(0..).zip(&buffers).map(entry).collect::<Vec<_>>());
    let group = dbg.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries });
    gpu.queue.submit([gpu.compute(dbg, "races", |pass| {
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.dispatch_workgroups(x, y, 1);
        pass.dispatch_workgroups(x, y, 1);
    })]);
    dbg.read().unwrap()
}

/// Whether the record has this race's lines, invocations, element and kinds of access.
fn describes(record: &Record, race: &Race, lines: &[u32]) -> bool {
    let Some(other) = record.other().filter(|_| record.kind() == Kind::Race) else { return false };
    let [a, b] = &race.ends;
    [(a, b), (b, a)].into_iter().any(|(here, there)| {
        let verb = |operation| if operation == Operation::Load { "read" } else { "written" };
        let start = format!("{} is {} here and {} by", here.reference, verb(here.operation), verb(there.operation));
        (record.line(), record.invocation().id) == (lines[here.statement], here.invocation)
            && (other.location.line, other.invocation.id) == (lines[there.statement], there.invocation)
            && record.message().starts_with(&start)
            && (record.level() == Level::Error || [here.operation, there.operation] == [Operation::Store; 2])
    })
}
