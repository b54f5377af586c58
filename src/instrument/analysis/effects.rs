//! What running some statements does, calls included.

use naga::{AtomicFunction, Block, Expression, Literal, Statement};
use rustc_hash::{FxHashMap, FxHashSet};

use super::ir::{self, FunctionId, Root};

#[derive(Default)]
pub struct Effects {
    /// The functions that it calls itself.
    pub callees: Vec<FunctionId>,
    /// The variables that it writes, each with the number of statements that do so.
    pub writes: FxHashMap<Root, usize>,
    /// The variables that it passes to a function by pointer.
    pub lends: FxHashSet<Root>,
    /// Whether it has a barrier or an atomic, by which it could learn what another invocation wrote.
    pub synchronises: bool,
    /// Whether it adds to an atomic, or subtracts from one.
    pub counts: bool,
    /// Whether it has anything that needs uniform control flow.
    pub collective: bool,
    pub discards: bool,
}

impl Effects {
    /// The effects of blocks of `function`. `known` has those of every function that it calls.
    pub fn of<'a>(
        module: &naga::Module,
        function: &naga::Function,
        blocks: impl IntoIterator<Item = &'a Block>,
        known: &[Effects],
    ) -> Self {
        let mut effects = Self::default();
        for block in blocks {
            ir::visit(block, &mut |statement, _| effects.add(module, function, statement, known));
        }
        effects.callees.sort_unstable();
        effects.callees.dedup();
        for callee in effects.callees.clone().into_iter().map(|callee| &known[callee]) {
            callee
                .writes
                .keys()
                .filter(|root| matches!(root, Root::Global(_)))
                .for_each(|&root| effects.write(Some(root)));
            effects.synchronises |= callee.synchronises;
            effects.counts |= callee.counts;
            effects.collective |= callee.collective;
            effects.discards |= callee.discards;
        }
        effects
    }

    fn write(&mut self, root: Option<Root>) {
        if let Some(root) = root {
            *self.writes.entry(root).or_default() += 1;
        }
    }

    fn add(&mut self, module: &naga::Module, function: &naga::Function, statement: &Statement, known: &[Effects]) {
        let root = |pointer| Root::of(function, pointer);
        self.collective |= ir::is_collective(function, statement);
        match *statement {
            Statement::Kill => self.discards = true,
            Statement::ControlBarrier(_) | Statement::MemoryBarrier(_) | Statement::WorkGroupUniformLoad { .. } => {
                self.synchronises = true;
            }
            Statement::Atomic { pointer: target, fun, value, .. }
            | Statement::ImageAtomic { image: target, fun, value, .. } => {
                // Adding zero is an old way to load.
                let is_zero =
                    matches!(function.expressions[value], Expression::Literal(Literal::U32(0) | Literal::I32(0)));
                self.counts |= matches!(fun, AtomicFunction::Add | AtomicFunction::Subtract) && !is_zero;
                self.synchronises = true;
                self.write(root(target));
            }
            Statement::Store { pointer: target, .. } | Statement::ImageStore { image: target, .. } => {
                self.write(root(target))
            }
            Statement::CooperativeStore { ref data, .. } => self.write(root(data.pointer)),
            Statement::Call { function: callee, ref arguments, .. } => {
                self.callees.push(callee.index());
                for ((index, &argument), parameter) in (0..).zip(arguments).zip(&module.functions[callee].arguments) {
                    if known[callee.index()].writes.contains_key(&Root::Parameter(index)) {
                        self.write(root(argument));
                    }
                    if module.types[parameter.ty].inner.pointer_space().is_some() {
                        self.lends.extend(root(argument));
                    }
                }
            }
            _ => {}
        }
    }
}

/// The effects of each function, by [`FunctionId`].
pub fn of_module(module: &naga::Module) -> Vec<Effects> {
    let mut all = Vec::new();
    for function in ir::functions(module) {
        let effects = Effects::of(module, function, [&function.body], &all);
        all.push(effects);
    }
    all
}

/// Marks the functions that `roots` reach, themselves included.
pub fn reached(effects: &[Effects], roots: impl IntoIterator<Item = FunctionId>) -> Vec<bool> {
    let mut reached = vec![false; effects.len()];
    let mut pending: Vec<_> = roots.into_iter().collect();
    while let Some(id) = pending.pop() {
        if !std::mem::replace(&mut reached[id], true) {
            pending.extend(&effects[id].callees);
        }
    }
    reached
}

/// The globals that each function mentions, through its calls too.
pub fn globals_used(module: &naga::Module, effects: &[Effects]) -> Vec<Vec<naga::Handle<naga::GlobalVariable>>> {
    let mut all: Vec<Vec<_>> = Vec::new();
    for (function, effects) in ir::functions(module).zip(effects) {
        let own = function.expressions.iter().filter_map(|(_, expression)| match *expression {
            Expression::GlobalVariable(global) => Some(global),
            _ => None,
        });
        let mut used: Vec<_> =
            own.chain(effects.callees.iter().flat_map(|&callee| all[callee].iter().copied())).collect();
        used.sort_unstable();
        used.dedup();
        all.push(used);
    }
    all
}
