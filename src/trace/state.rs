//! The calls and the variables at one step.

use super::machine::{Address, Machine, Records, depth, event};
use super::variable::Variable;
use crate::record::debug_info::{self, Event, Space};
use crate::record::{Kind, Record};

/// An invocation as it was just before one of its steps, as a debugger on the CPU would have stopped it.
#[derive(Clone)]
pub struct State<'a> {
    pub(super) records: Records<'a>,
    pub(super) declared: &'a [debug_info::Variable],
    pub(super) machine: Machine,
}

/// A call that has not returned.
#[derive(Debug)]
#[non_exhaustive]
pub struct Frame<'s> {
    /// The step that it is at, which has its function and its place.
    pub record: Record<'s>,
    /// The parameters and variables in scope there, in the order of their declarations.
    pub variables: Vec<Variable<'s>>,
}

impl<'a> State<'a> {
    /// The number of the step that comes next.
    pub fn step(&self) -> usize {
        self.machine.next
    }

    /// Goes on to a later step.
    pub fn advance_to(&mut self, step: usize) {
        self.machine.run_to(&self.records, step);
    }

    /// Takes one step, and gives the variables that it changed, with the pointers into them.
    pub(crate) fn advance(&mut self) -> Vec<usize> {
        let (mut changed, Some(record)) = (Vec::new(), self.records.get(self.step())) else { return Vec::new() };
        self.machine.take(&self.records, record, |variable| changed.push(variable));
        let addresses = self.machine.addresses.iter().enumerate();
        let is_changed =
            |(own, address): &(usize, &Address)| changed.contains(own) || changed.contains(&address.variable);
        addresses.filter(|_| !changed.is_empty()).filter(is_changed).map(|(own, _)| own).collect()
    }

    pub(crate) fn variable(&self, declared: usize) -> Variable<'_> {
        let (debug_info::Variable { name, shape, .. }, address) =
            (&self.declared[declared], self.machine.addresses[declared]);
        Variable { name: name.clone(), shape, memory: &self.machine.memories[address.variable], address }
    }

    /// The step that the caller at this depth is at.
    pub(crate) fn caller(&self, depth: usize) -> Option<usize> {
        self.machine.calls.get(depth).copied()
    }

    /// The last variable in scope at the next step.
    pub(crate) fn visible(&self) -> Option<usize> {
        let record = self.records.get(self.step())?;
        let step = match record.kind() {
            Kind::Step if !matches!(event(record), Some(Event::Cut)) => Some(record),
            // A check fails on the way to its statement's step, and all else comes after one.
            kind => {
                let is_check = !matches!(kind, Kind::Log | Kind::Assert | Kind::Hang | Kind::Step);
                let following = self.records.from(self.step()).find(|later| later.kind() == Kind::Step);
                (following.filter(|later| is_check && later.site().function == record.site().function))
                    .or_else(|| self.records.get(self.caller(depth(record))?))
            }
        };
        step?.site().step.as_ref()?.visible
    }

    fn scope(&self, visible: Option<usize>) -> Vec<Variable<'_>> {
        let mut variables = Vec::<Variable>::new();
        for number in std::iter::successors(visible, |&number| self.declared[number].previous) {
            if variables.iter().all(|inner| inner.name != self.declared[number].name) {
                variables.push(self.variable(number));
            }
        }
        variables.reverse();
        variables
    }

    /// The call stack, innermost first.
    pub fn frames(&self) -> Vec<Frame<'_>> {
        let Some(record) = self.records.get(self.step()) else { return Vec::new() };
        let callers = self.machine.calls.iter().take(depth(record)).rev().filter_map(|&step| self.records.get(step));
        let visible = |record: Record| record.site().step.as_ref()?.visible;
        let frames = [(record, self.visible())].into_iter().chain(callers.map(|record| (record, visible(record))));
        frames.map(|(record, visible)| Frame { record, variables: self.scope(visible) }).collect()
    }

    fn of_space(&self, space: Space) -> Vec<Variable<'_>> {
        let numbers = (0..self.declared.len()).filter(|&number| self.declared[number].space == space);
        numbers.map(|number| self.variable(number)).filter(Variable::is_known).collect()
    }

    /// The privates and the small uniforms.
    pub fn module_variables(&self) -> Vec<Variable<'_>> {
        self.of_space(Space::Module)
    }

    /// What this invocation has written to workgroup and storage variables. Others may have written there since.
    pub fn written(&self) -> Vec<Variable<'_>> {
        self.of_space(Space::Shared)
    }

    /// The variable that has this name in one of the [frames](Self::frames).
    pub fn find(&self, frame: usize, name: &str) -> Option<Variable<'_>> {
        let local = self.frames().into_iter().nth(frame)?.variables.into_iter().find(|local| local.name == name);
        let is_global =
            |it: &debug_info::Variable| it.name == name && matches!(it.space, Space::Module | Space::Shared);
        local.or_else(|| Some(self.variable(self.declared.iter().position(is_global)?)))
    }
}
