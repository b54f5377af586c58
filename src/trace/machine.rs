//! Replays what steps did to the variables.

use std::ops::Range;

use super::memory::Memory;
use crate::record::debug_info::{Event, Path, Space, Variable};
use crate::record::{Command, Pass, Record};

/// The records of one invocation.
#[derive(Clone)]
pub(super) struct Records<'a> {
    pub pass: &'a Pass,
    pub command: &'a Command,
    pub range: Range<usize>,
}

impl<'a> Records<'a> {
    pub fn from(&self, step: usize) -> impl Iterator<Item = Record<'a>> + use<'a> {
        self.command.records(self.pass, self.range.start.saturating_add(step).min(self.range.end)..self.range.end)
    }

    pub fn get(&self, step: usize) -> Option<Record<'a>> {
        self.from(step).next()
    }
}

pub(super) fn event(record: Record<'_>) -> Option<&Event> {
    record.site().step.as_ref().map(|step| &step.event)
}

pub(super) fn depth(record: Record) -> usize {
    record.depth().unwrap_or(0)
}

/// A word of a variable.
#[derive(Clone, Copy)]
pub(super) struct Address {
    pub variable: usize,
    /// `None` after an index that was out of bounds, which may have gone anywhere in the variable.
    pub offset: Option<u64>,
}

/// The variables and the calls, just before the step `next`.
#[derive(Clone)]
pub(super) struct Machine {
    pub next: usize,
    /// The latest step at each depth.
    pub calls: Vec<usize>,
    pub memories: Vec<Memory>,
    /// Where each variable's data is. A pointer's is in another variable, unless the log ended before it told which.
    pub addresses: Vec<Address>,
}

impl Machine {
    pub fn new(variables: usize) -> Self {
        let addresses = (0..variables).map(|variable| Address { variable, offset: Some(0) }).collect();
        Self { next: 0, calls: Vec::new(), memories: vec![Memory::default(); variables], addresses }
    }

    /// Follows a path, whose indices it takes from the front of `words`.
    fn follow(&self, variables: &[Variable], path: &Path, words: &mut &[u32]) -> Address {
        let Address { variable, offset } = self.addresses[path.variable];
        let mut place = offset.map(|offset| (offset, &variables[path.variable].shape));
        for part in &path.parts {
            let position = part.or_else(|| words.split_off_first().copied());
            place = place.and_then(|(offset, shape)| {
                let (before, part) = shape.part(position?)?;
                Some((offset.checked_add(before)?, part))
            });
        }
        Address { variable, offset: place.map(|(offset, _)| offset) }
    }

    /// Takes the next step, which is `record`. Tells `wrote` of each variable that it changes.
    pub fn take(&mut self, records: &Records, record: Record, mut wrote: impl FnMut(usize)) {
        let step = self.next;
        self.next += 1;
        let Some(event) = event(record) else { return };
        let (variables, mut words) = (record.shader().variables(), record.value_words());
        self.calls.resize(depth(record).min(self.calls.len()) + 1, step);
        self.calls.last_mut().into_iter().for_each(|latest| *latest = step);
        let mut replace = |machine: &mut Self, variable: usize, memory: Memory| {
            machine.memories[variable] = memory;
            wrote(variable);
        };
        match event {
            Event::Write(path) => match self.follow(variables, path, &mut words) {
                Address { variable, offset: None } => replace(self, variable, Memory::default()),
                Address { variable, offset: Some(offset) } => {
                    self.memories[variable].write(offset, words);
                    wrote(variable);
                }
            },
            &Event::Zero(variable) => replace(self, variable, Memory::zeroed()),
            Event::Point(pointer, path) => {
                self.addresses[*pointer] = self.follow(variables, path, &mut words);
                wrote(*pointer);
            }
            Event::Back { changed, .. } => {
                changed.iter().for_each(|&lent| replace(self, self.addresses[lent].variable, Memory::default()));
            }
            Event::Enter(parameters) => {
                let mut has_pointers = false;
                for &variable in parameters {
                    let Variable { shape, space, .. } = &variables[variable];
                    let address = Address { variable, offset: Some(0) };
                    if *space == Space::Pointer {
                        (self.addresses[variable], self.memories[variable]) = (address, Memory::default());
                        has_pointers = true;
                    } else if let Some(value) = shape.fixed_words().and_then(|len| words.split_off(..len)) {
                        self.memories[variable].write(0, value);
                    }
                    wrote(variable);
                }
                if has_pointers {
                    self.bind(records, record, parameters);
                }
            }
            Event::Plain | Event::Branch | Event::Return | Event::Cut => {}
        }
    }

    /// A call's pointers are recorded when it returns, since no code of ours can stand between it and its arguments.
    fn bind(&mut self, records: &Records, entered: Record, parameters: &[usize]) {
        let is_outside = |later: &Record| match event(*later) {
            Some(Event::Enter(_)) => depth(*later) <= depth(entered),
            event => event.is_some() && depth(*later) < depth(entered),
        };
        let Some(back) = records.from(self.next).find(is_outside) else { return };
        let (Some(Event::Back { pointers, .. }), mut words) = (event(back), back.value_words()) else { return };
        for (pointer, path) in pointers.iter().filter(|(pointer, _)| parameters.contains(pointer)) {
            self.addresses[*pointer] = self.follow(entered.shader().variables(), path, &mut words);
        }
    }

    pub fn run_to(&mut self, records: &Records, step: usize) {
        for record in records.from(self.next).take(step.saturating_sub(self.next)) {
            self.take(records, record, |_| {});
        }
    }
}
