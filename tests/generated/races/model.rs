//! The rules of a race, applied to every pair of accesses.

use std::collections::HashMap;

use super::kernel::{Kernel, Moment, Operation, Space, Statement};

/// One access by one invocation.
#[derive(Clone)]
pub struct Event {
    pub statement: usize,
    pub invocation: [u32; 3],
    /// The reference with its indices filled in, such as `items[3].count`.
    pub reference: String,
    pub operation: Operation,
    group: u32,
    /// How many barriers for its address space came before it.
    barriers: u32,
    value: u32,
}

pub struct Race {
    pub ends: [Event; 2],
    /// Whether both store one value through one reference.
    pub is_benign: bool,
}

pub fn races(kernel: &Kernel) -> Vec<Race> {
    let mut races = Vec::new();
    for events in events_by_location(kernel).values() {
        for (a, b) in events.iter().enumerate().flat_map(|(at, a)| events[..at].iter().map(move |b| (a, b))) {
            let operations = [a.operation, b.operation];
            let is_ordered = a.invocation == b.invocation || (a.group == b.group && a.barriers != b.barriers);
            if !is_ordered && operations != [Operation::Load; 2] {
                let is_benign =
                    operations == [Operation::Store; 2] && (a.value, &a.reference) == (b.value, &b.reference);
                races.push(Race { ends: [a.clone(), b.clone()], is_benign });
            }
        }
    }
    races
}

/// The variable, the workgroup that owns it if any does, and the place in it.
type Location = (&'static str, Option<u32>, u32);

fn events_by_location(kernel: &Kernel) -> HashMap<Location, Vec<Event>> {
    let count = kernel.statements.len();
    let [start, end] = [kernel.looped.start, kernel.looped.end].map(|index| index.min(count));
    let looped = (0..kernel.trips).flat_map(|trip| (start..end).map(move |index| (index, trip)));
    let executed = (0..start).map(|index| (index, 0)).chain(looped).chain((end..count).map(|index| (index, 0)));

    let (mut events, mut barriers) = (HashMap::<_, Vec<_>>::new(), HashMap::new());
    let ([width, height], [columns, rows]) = (kernel.size, kernel.groups);
    for (statement, trip) in executed {
        let access = match &kernel.statements[statement] {
            Statement::Access(access) => access,
            Statement::Barrier(_, space) => {
                *barriers.entry(*space).or_insert(0) += 1;
                continue;
            }
        };
        let everyone = (0..columns * rows).flat_map(|group| (0..kernel.lanes()).map(move |lane| (group, lane)));
        for moment in everyone.map(|(group, lane)| Moment { lane, group, trip }) {
            if access.guard.at(moment) != 0 {
                continue;
            }
            let (Moment { lane, group, .. }, [i, j]) = (moment, access.indices.map(|index| index.at(moment)));
            let event = Event {
                statement,
                invocation: [group % columns * width + lane % width, group / columns * height + lane / width, 0],
                reference: access.reference([i, j].map(|index| index.to_string())),
                operation: access.operation,
                group,
                barriers: barriers.get(&access.space).copied().unwrap_or(0),
                value: access.value.at(moment),
            };
            let owner = (access.space == Space::Workgroup).then_some(group);
            for location in (access.place.locations)(i, j) {
                events.entry((access.place.variable(), owner, location)).or_default().push(event.clone());
            }
        }
    }
    events
}
