//! Finds the loops whose control flow must stay uniform.
//!
//! A guard that leaves a loop because *another* invocation hung makes that loop non-uniform, and
//! with it everything that the loop computes. Browsers reject that if a barrier, a derivative or a
//! subgroup operation depends on it, and on a GPU it would strand invocations. So this works
//! backwards from those operations, as WGSL's own analysis does, but ignoring the order of
//! assignments and which caller is which. It may pin a loop needlessly, and never misses one.
//!
//! The same graph, followed to its sources, proves some pinned loops uniform. Those can take a barrier.

use naga::{Binding, Block, BuiltIn, Expression, GatherMode, ShaderStage, Statement, StorageAccess};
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
    /// Which invocations enter a function.
    Start(FunctionId),
}

/// What is known of a loop's control flow.
#[derive(Clone, Copy, PartialEq)]
pub enum Uniformity {
    /// Nothing needs it to be uniform.
    Free,
    /// It may have to stay uniform.
    Pinned,
    /// It may have to stay uniform, and it certainly is, over the workgroup.
    Proved,
}

/// The loops that are not free, by address.
#[derive(Default)]
pub struct Loops(FxHashMap<*const Statement, Uniformity>);

impl Loops {
    pub fn analyse(probe: &Probe) -> Self {
        if !probe.effects.iter().any(|effects| effects.collective) {
            return Self::default();
        }
        let mut graph = Graph {
            probe,
            functions: ir::functions(&probe.module).collect(),
            id: 0,
            needs: FxHashMap::default(),
            callers: FxHashMap::default(),
            required: Vec::new(),
            flows: 0,
            loops: Vec::new(),
        };
        for id in 0..graph.functions.len() {
            graph.id = id;
            graph.block(&graph.functions[id].body, Node::Start(id));
        }
        let pinned = closure(graph.required.clone(), |node| graph.needed_by(node).0);
        let (loops, free): (Vec<_>, Vec<_>) = graph.loops.iter().partition(|(_, top)| pinned.contains(top));

        // The guard of a free loop makes it differ between invocations, whatever it was before.
        let mut varying: Vec<_> = free.iter().map(|&(_, top)| top).collect();
        let mut dependants = FxHashMap::<Node, Vec<Node>>::default();
        closure(loops.iter().map(|&(_, top)| top).collect(), |node| {
            let (mut needed, varies) = graph.needed_by(node);
            needed.extend(graph.callers.get(&node).into_iter().flatten());
            needed.iter().for_each(|&needed| dependants.entry(needed).or_default().push(node));
            varying.extend(varies.then_some(node));
            needed
        });
        let varying = closure(varying, |node| dependants.remove(&node).unwrap_or_default());
        let judge = |top| if varying.contains(&top) { Uniformity::Pinned } else { Uniformity::Proved };
        Self(loops.into_iter().map(|(looped, top)| (looped, judge(top))).collect())
    }

    pub fn of(&self, looped: &Statement) -> Uniformity {
        self.0.get(&std::ptr::from_ref(looped)).copied().unwrap_or(Uniformity::Free)
    }
}

/// The nodes that `pending` lead to, and themselves.
fn closure(mut pending: Vec<Node>, mut next: impl FnMut(Node) -> Vec<Node>) -> FxHashSet<Node> {
    let mut seen = FxHashSet::default();
    while let Some(node) = pending.pop() {
        if seen.insert(node) {
            pending.extend(next(node));
        }
    }
    seen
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
    /// The flow at each call, by the callee's start. One caller's needs do not pin another's loops.
    callers: FxHashMap<Node, Vec<Node>>,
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
        self.callers.entry(Node::Start(callee)).or_default().push(flow);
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

    /// What a node needs, and whether it may differ between invocations even if those do not.
    fn needed_by(&self, node: Node) -> (Vec<Node>, bool) {
        let module = &self.probe.module;
        let mut needed = self.needs.get(&node).cloned().unwrap_or_default();
        let (id, value) = match node {
            Node::Value(id, value) => (id, value),
            Node::Start(id) => {
                return (needed, self.probe.entry_point(id).is_some_and(|entry| entry.stage != ShaderStage::Compute));
            }
            _ => return (needed, false),
        };
        let function = self.functions[id];
        let (operands, varies) = match function.expressions[value] {
            Expression::FunctionArgument(index) => {
                needed.push(contents(id, Root::Parameter(index)));
                let input = function.arguments[index as usize].binding.as_ref().and_then(Binding::to_built_in);
                let is_shared = matches!(input, Some(BuiltIn::WorkGroupId | BuiltIn::NumWorkGroups));
                (vec![], self.probe.entry_point(id).is_some() && !is_shared)
            }
            Expression::Load { pointer } => {
                needed.extend(self.own_contents(id, pointer));
                let is_writable = |global: naga::Handle<naga::GlobalVariable>| {
                    module.global_variables[global].space.access().contains(StorageAccess::STORE)
                };
                (
                    vec![pointer],
                    matches!(Root::of(function, pointer), Some(Root::Global(global)) if is_writable(global)),
                )
            }
            Expression::ImageLoad { coordinate, array_index, sample, level, .. } => {
                ([Some(coordinate), array_index, sample, level].into_iter().flatten().collect(), true)
            }
            Expression::ImageSample { coordinate, array_index, depth_ref, level, .. } => {
                let levels = match level {
                    naga::SampleLevel::Exact(level) => [Some(level), None],
                    naga::SampleLevel::Gradient { x, y } => [Some(x), Some(y)],
                    _ => [None, None],
                };
                ([Some(coordinate), array_index, depth_ref].into_iter().chain(levels).flatten().collect(), true)
            }
            Expression::CallResult(_) | Expression::WorkGroupUniformLoadResult { .. } => (vec![], false),
            ref expression => ir::pure_operands(expression).map_or((vec![], true), |operands| (operands, false)),
        };
        needed.extend(operands.into_iter().map(|operand| Node::Value(id, operand)));
        (needed, varies)
    }
}
