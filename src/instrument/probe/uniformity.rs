//! Finds the loops whose control flow must stay uniform.
//!
//! A guard that leaves a loop because *another* invocation hung makes that loop non-uniform, and
//! with it everything that the loop computes. Browsers reject that if a barrier, a derivative or a
//! subgroup operation depends on it, and on a GPU it would strand invocations. So this works
//! backwards from those operations, as WGSL's own analysis does, but ignoring the order of
//! assignments and which caller is which. It may pin a loop needlessly, and never misses one.

use naga::{Block, Expression, GatherMode, Statement};
use rustc_hash::{FxHashMap, FxHashSet};

use super::facts::Value;
use super::ir::{self, Root};
use super::{FunctionId, Probe};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node {
    Value(FunctionId, Value),
    /// The contents of a variable or a parameter. A global has no function.
    Contents(Option<FunctionId>, Root),
    Result(FunctionId),
    /// Which invocations get to some point.
    Flow(usize),
}

/// The loops that are pinned, by address.
pub struct Pinned(FxHashSet<*const Statement>);

impl Pinned {
    pub fn find(probe: &Probe) -> Self {
        if !probe.effects.iter().any(|effects| effects.collective) {
            return Self(FxHashSet::default());
        }
        let functions: Vec<_> = ir::functions(&probe.module).collect();
        let mut graph = Graph {
            probe,
            functions,
            id: 0,
            needs: FxHashMap::default(),
            required: Vec::new(),
            flows: 0,
            loops: Vec::new(),
        };
        for id in 0..graph.functions.len() {
            graph.id = id;
            let start = graph.flow([]);
            graph.block(&graph.functions[id].body, start);
        }
        let uniform = graph.close();
        Self(graph.loops.iter().filter(|(_, flow)| uniform.contains(flow)).map(|&(looped, _)| looped).collect())
    }

    pub fn contains(&self, looped: &Statement) -> bool {
        self.0.contains(&std::ptr::from_ref(looped))
    }
}

/// The flow at the places where a block is left early.
#[derive(Default)]
struct Escapes {
    breaks: Vec<Node>,
    continues: Vec<Node>,
    returns: Vec<Node>,
}

impl Escapes {
    fn all(&self) -> impl Iterator<Item = Node> {
        self.breaks.iter().chain(&self.continues).chain(&self.returns).copied()
    }

    fn add(&mut self, more: Self) {
        self.breaks.extend(more.breaks);
        self.continues.extend(more.continues);
        self.returns.extend(more.returns);
    }
}

struct Graph<'a> {
    probe: &'a Probe,
    functions: Vec<&'a naga::Function>,
    id: FunctionId,
    /// A node is uniform only if those that it needs are.
    needs: FxHashMap<Node, Vec<Node>>,
    required: Vec<Node>,
    flows: usize,
    loops: Vec<(*const Statement, Node)>,
}

fn contents(id: FunctionId, root: Root) -> Node {
    Node::Contents((!matches!(root, Root::Global(_))).then_some(id), root)
}

impl<'a> Graph<'a> {
    fn need(&mut self, node: Node, needed: impl IntoIterator<Item = Node>) {
        self.needs.entry(node).or_default().extend(needed);
    }

    fn flow(&mut self, needed: impl IntoIterator<Item = Node>) -> Node {
        self.flows += 1;
        self.need(Node::Flow(self.flows), needed);
        Node::Flow(self.flows)
    }

    /// The contents of what `pointer` leads into, if they belong to one invocation.
    fn own_contents(&self, id: FunctionId, pointer: Value) -> Option<Node> {
        let globals = &self.probe.module.global_variables;
        match Root::of(self.functions[id], pointer)? {
            Root::Global(global) if globals[global].space != naga::AddressSpace::Private => None,
            root => Some(contents(id, root)),
        }
    }

    /// Gives the flow at the end of the block, and its escapes.
    fn block(&mut self, block: &'a Block, mut flow: Node) -> (Node, Escapes) {
        let mut escapes = Escapes::default();
        for statement in block {
            let own = self.statement(statement, flow);
            if own.all().next().is_some() {
                flow = self.flow(own.all().chain([flow]));
                escapes.add(own);
            }
        }
        (flow, escapes)
    }

    fn statement(&mut self, statement: &'a Statement, flow: Node) -> Escapes {
        let id = self.id;
        let value = |value: Value| Node::Value(id, value);
        let calls_collective = ir::callee(statement).is_some_and(|callee| self.probe.effects[callee].collective);
        if calls_collective || ir::is_collective(self.functions[id], statement) {
            self.required.push(flow);
        }
        let mut escapes = Escapes::default();
        match *statement {
            Statement::Block(ref block) => return self.block(block, flow).1,
            Statement::If { condition, .. } | Statement::Switch { selector: condition, .. } => {
                let inside = self.flow([flow, value(condition)]);
                ir::blocks(statement).for_each(|block| escapes.add(self.block(block, inside).1));
                if matches!(statement, Statement::Switch { .. }) {
                    escapes.breaks.clear();
                }
            }
            Statement::Loop { ref body, ref continuing, break_if } => {
                let top = self.flow([flow].into_iter().chain(break_if.map(value)));
                self.loops.push((statement, top));
                let (end, inner) = self.block(body, top);
                self.block(continuing, end);
                self.need(top, inner.all());
                escapes.returns = inner.returns;
            }
            Statement::Break => escapes.breaks.push(flow),
            Statement::Continue => escapes.continues.push(flow),
            Statement::Return { value: result } => {
                self.need(Node::Result(id), result.map(value).into_iter().chain([flow]));
                escapes.returns.push(flow);
            }
            Statement::Store { pointer, value: stored } => {
                if let Some(variable) = self.own_contents(id, pointer) {
                    self.need(variable, [flow, value(pointer), value(stored)]);
                }
            }
            Statement::Call { function, ref arguments, result } => self.call(function.index(), arguments, result, flow),
            Statement::WorkGroupUniformLoad { pointer, .. } => self.required.push(value(pointer)),
            Statement::SubgroupGather { mode, argument, result } => {
                if let GatherMode::ShuffleDown(lane) | GatherMode::ShuffleUp(lane) | GatherMode::ShuffleXor(lane) = mode
                {
                    self.required.push(value(lane));
                }
                self.need(value(result), [value(argument)]);
            }
            _ => {}
        }
        escapes
    }

    fn call(&mut self, callee: FunctionId, arguments: &[Value], result: Option<Value>, flow: Node) {
        let (id, effects) = (self.id, &self.probe.effects[callee]);
        if let Some(result) = result {
            self.need(Node::Value(id, result), [Node::Result(callee)]);
        }
        for (index, (&argument, declared)) in (0..).zip(arguments.iter().zip(&self.functions[callee].arguments)) {
            let parameter = contents(callee, Root::Parameter(index));
            self.need(parameter, [Node::Value(id, argument)]);
            let is_pointer = self.probe.module.types[declared.ty].inner.pointer_space().is_some();
            if let Some(variable) = self.own_contents(id, argument).filter(|_| is_pointer) {
                self.need(parameter, [variable]);
                if effects.writes.contains(&Root::Parameter(index)) {
                    self.need(variable, [parameter, flow]);
                }
            }
        }
        for &root in effects.writes.iter().filter(|root| matches!(root, Root::Global(_))) {
            self.need(contents(id, root), [flow]);
        }
    }

    /// Every node that must be uniform.
    fn close(&mut self) -> FxHashSet<Node> {
        let mut uniform = FxHashSet::default();
        let mut pending = std::mem::take(&mut self.required);
        while let Some(node) = pending.pop() {
            if !uniform.insert(node) {
                continue;
            }
            pending.extend(self.needs.get(&node).into_iter().flatten());
            let Node::Value(id, value) = node else { continue };
            let operands = match self.functions[id].expressions[value] {
                Expression::FunctionArgument(index) => {
                    pending.push(contents(id, Root::Parameter(index)));
                    continue;
                }
                Expression::Load { pointer } => {
                    pending.extend(self.own_contents(id, pointer));
                    vec![pointer]
                }
                Expression::ImageLoad { coordinate, array_index, sample, level, .. } => {
                    [Some(coordinate), array_index, sample, level].into_iter().flatten().collect()
                }
                Expression::ImageSample { coordinate, array_index, depth_ref, level, .. } => {
                    let levels = match level {
                        naga::SampleLevel::Exact(level) => [Some(level), None],
                        naga::SampleLevel::Gradient { x, y } => [Some(x), Some(y)],
                        _ => [None, None],
                    };
                    [Some(coordinate), array_index, depth_ref].into_iter().chain(levels).flatten().collect()
                }
                ref expression => ir::pure_operands(expression).unwrap_or_default(),
            };
            pending.extend(operands.into_iter().map(|operand| Node::Value(id, operand)));
        }
        uniform
    }
}
