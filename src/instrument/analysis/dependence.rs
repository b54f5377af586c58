//! Builds the [`Graph`] of a module, one function at a time.
//!
//! It follows WGSL's own uniformity analysis: each store makes a new version of its variable, and a call goes by a
//! summary of the function. So whatever a guard finds here to decide a uniform loop, a browser knows to be uniform.

use naga::{AddressSpace, Block, Expression, GatherMode, ImageClass, Statement, TypeInner};
use rustc_hash::FxHashMap;

use super::effects::{self, Effects};
use super::graph::{Edges, Graph, Input, Node, Outside, Role, Slice};
use super::ir::{self, FunctionId, Root, Value};
use super::probe::{Probe, Types};

/// A module's graph, and the places in it that matter.
pub struct Dependence {
    pub graph: Graph,
    /// What a barrier, a derivative or a subgroup operation depends on.
    pub required: Vec<Node>,
    pub loops: Vec<LoopNodes>,
    summaries: Vec<Summary>,
}

pub struct LoopNodes {
    /// The address of the loop's statement.
    pub key: *const Statement,
    /// Whether another trip is made. It is the first node of the loop.
    pub goes_on: Node,
    pub effects: Effects,
    /// The variables that it may change, each with its version where the guard stands and after the loop.
    pub variables: Vec<(Root, Node, Node)>,
}

/// What each result of a function is computed from.
struct Summary {
    inputs: Vec<(Input, Node)>,
    result: (Node, Slice),
    writes: Vec<(Root, Node, Slice)>,
    /// What the pointers that it passes on hold at its end.
    lent: Vec<(Root, Node)>,
}

impl Dependence {
    pub fn of(probe: &Probe, effects: &[Effects]) -> Self {
        let mut all = Self { graph: Graph::new(), required: Vec::new(), loops: Vec::new(), summaries: Vec::new() };
        for (id, globals) in effects::globals_used(&probe.module, effects).iter().enumerate() {
            let summary = Builder::summarise(&mut all, probe, effects, id, globals);
            all.summaries.push(summary);
        }
        all
    }
}

/// The version of each variable at some point, by slot.
type Versions = Vec<Node>;

/// The places where a block is left early: the condition for getting there, and the variables there.
#[derive(Default)]
struct Escapes {
    breaks: Vec<(Node, Versions)>,
    continues: Vec<(Node, Versions)>,
    /// `return` and `discard`.
    leaves: Vec<Node>,
}

impl Escapes {
    fn conditions(&self) -> impl Iterator<Item = Node> {
        self.breaks.iter().chain(&self.continues).map(|(flow, _)| *flow).chain(self.leaves.iter().copied())
    }

    fn add(&mut self, more: Self) {
        self.breaks.extend(more.breaks);
        self.continues.extend(more.continues);
        self.leaves.extend(more.leaves);
    }
}

struct Builder<'a> {
    all: &'a mut Dependence,
    module: &'a naga::Module,
    effects: &'a [Effects],
    function: &'a naga::Function,
    types: Types<'a>,
    values: Vec<Node>,
    slots: FxHashMap<Root, usize>,
    /// `None` where no invocation gets.
    now: Option<Versions>,
    /// At each `return`, its value and the variables.
    returns: Vec<(Node, Versions)>,
}

impl<'a> Builder<'a> {
    fn summarise(
        all: &'a mut Dependence,
        probe: &'a Probe,
        effects: &'a [Effects],
        id: FunctionId,
        globals: &[naga::Handle<naga::GlobalVariable>],
    ) -> Summary {
        let (module, function, types) = (&probe.module, probe.function(id), probe.types(id));
        let (mut inputs, mut slots, mut now) = (Vec::new(), FxHashMap::default(), Vec::new());
        let mut input = |input| {
            let node = all.graph.add(Edges { role: Role::Input(input), ..Edges::default() });
            inputs.push((input, node));
            node
        };
        let globals = globals.iter().copied();
        let locals = function.local_variables.iter().map(|(local, _)| Root::Local(local));
        for root in
            globals.map(Root::Global).chain((0..function.arguments.len() as u32).map(Root::Parameter)).chain(locals)
        {
            slots.insert(root, now.len());
            now.push(if matches!(root, Root::Local(_)) { Node::CONSTANT } else { input(Input::Contents(root)) });
        }
        let values = function.expressions.iter().map(|(_, expression)| match *expression {
            Expression::FunctionArgument(index) => input(Input::Argument(index)),
            _ => Node::CONSTANT,
        });
        let values = values.collect();
        let mut builder =
            Self { all, module, effects, function, types, values, slots, now: Some(now), returns: Vec::new() };
        builder.block(&function.body, Node::CONSTANT);

        let (results, ends): (Vec<_>, Vec<_>) = std::mem::take(&mut builder.returns).into_iter().unzip();
        let ends = ends.into_iter().chain(builder.now.take()).collect();
        builder.now = builder.merge(ends);
        let result = builder.all.graph.of(results);
        let slice = |node| builder.all.graph.slice(node, Node::CONSTANT);
        let outer = effects[id].writes.keys().filter(|root| !matches!(root, Root::Local(_)));
        let writes = outer.map(|&root| (root, builder.version(root), slice(builder.version(root)))).collect();
        let lent = effects[id].lends.iter().filter(|root| matches!(root, Root::Parameter(_)));
        let lent = lent.map(|&root| (root, builder.version(root))).collect();
        Summary { inputs, result: (result, slice(result)), writes, lent }
    }

    fn value(&self, value: Value) -> Node {
        self.values[value.index()]
    }

    fn version(&self, root: Root) -> Node {
        self.slots.get(&root).zip(self.now.as_ref()).map_or(Node::CONSTANT, |(&slot, now)| now[slot])
    }

    /// Gives a variable a new version.
    fn set(&mut self, root: Root, edges: Edges) -> Node {
        let node = self.all.graph.add(edges);
        if let Some((&slot, now)) = self.slots.get(&root).zip(self.now.as_mut()) {
            now[slot] = node;
        }
        node
    }

    /// The variables where several ways meet.
    fn merge(&mut self, mut ways: Vec<Versions>) -> Option<Versions> {
        let mut merged = ways.pop()?;
        for (slot, version) in merged.iter_mut().enumerate() {
            if ways.iter().any(|way| way[slot] != *version) {
                let versions = ways.iter().map(|way| way[slot]).chain([*version]).collect();
                *version = self.all.graph.add(Edges { versions, ..Edges::default() });
            }
        }
        Some(merged)
    }

    /// `flow` is the condition for getting to the block.
    fn block<'b>(&mut self, block: impl IntoIterator<Item = &'b Statement>, mut flow: Node) -> Escapes {
        let mut escapes = Escapes::default();
        for statement in block {
            if self.now.is_some() {
                let own = self.statement(statement, flow);
                flow = self.all.graph.of(own.conditions().chain([flow]));
                escapes.add(own);
            }
        }
        escapes
    }

    fn statement(&mut self, statement: &Statement, flow: Node) -> Escapes {
        let calls_collective =
            matches!(statement, Statement::Call { function, .. } if self.effects[function.index()].collective);
        if calls_collective || ir::is_collective(self.function, statement) {
            self.all.required.push(flow);
        }
        let mut escapes = Escapes::default();
        match *statement {
            Statement::Emit(ref values) => {
                for value in values.clone() {
                    self.values[value.index()] = self.expression(value);
                }
            }
            Statement::Block(ref block) => return self.block(block, flow),
            Statement::If { condition, .. } | Statement::Switch { selector: condition, .. } => {
                return self.branch(statement, self.value(condition), flow);
            }
            Statement::Loop { ref body, ref continuing, break_if } => {
                escapes.leaves = self.looped(statement, [body, continuing], break_if, flow);
            }
            Statement::Break => escapes.breaks.extend(self.now.take().map(|now| (flow, now))),
            Statement::Continue => escapes.continues.extend(self.now.take().map(|now| (flow, now))),
            Statement::Return { value } => {
                let result = self.all.graph.of(value.map(|value| self.value(value)).into_iter().chain([flow]));
                self.returns.extend(self.now.take().map(|now| (result, now)));
                escapes.leaves.push(flow);
            }
            Statement::Kill => escapes.leaves.push(flow),
            Statement::Store { pointer, value } => {
                self.store(pointer, Edges { operands: vec![flow, self.value(value)], ..Edges::default() })
            }
            Statement::Call { function, ref arguments, result } => self.call(function.index(), arguments, result, flow),
            Statement::Atomic { pointer, value, result: Some(result), fun } => {
                let compared = if let naga::AtomicFunction::Exchange { compare } = fun { compare } else { None };
                self.result(result, self.atomic(pointer), [Some(pointer), Some(value), compared]);
            }
            Statement::WorkGroupUniformLoad { pointer, result } => {
                self.all.required.push(self.value(pointer));
                self.result(result, Outside::UNKNOWN, []);
            }
            Statement::SubgroupGather { mode, argument, result } => {
                use GatherMode::*;
                let lane = match mode {
                    Broadcast(lane) | Shuffle(lane) | QuadBroadcast(lane) => Some(lane),
                    ShuffleDown(lane) | ShuffleUp(lane) | ShuffleXor(lane) => {
                        self.all.required.push(self.value(lane));
                        Some(lane)
                    }
                    BroadcastFirst | QuadSwap(_) => None,
                };
                self.result(result, Outside::UNKNOWN, [Some(argument), lane]);
            }
            Statement::SubgroupCollectiveOperation { argument, result, .. }
            | Statement::SubgroupBallotFindBit { argument, result, .. } => {
                self.result(result, Outside::UNKNOWN, [Some(argument)])
            }
            Statement::SubgroupBallot { predicate, result } => self.result(result, Outside::UNKNOWN, [predicate]),
            Statement::RayQuery { fun: naga::RayQueryFunction::Proceed { result }, .. } => {
                self.result(result, Outside::UNKNOWN, [])
            }
            Statement::CooperativeStore { ref data, .. } => {
                self.store(data.pointer, Edges { outside: Outside::UNKNOWN, ..Edges::default() })
            }
            _ => {}
        }
        escapes
    }

    fn result<const N: usize>(&mut self, result: Value, outside: Outside, operands: [Option<Value>; N]) {
        let operands = operands.into_iter().flatten().map(|operand| self.value(operand)).collect();
        self.values[result.index()] = self.all.graph.add(Edges { outside, operands, ..Edges::default() });
    }

    fn inner(&self, value: Value) -> &'a TypeInner {
        self.types.of(value).inner_with(&self.module.types)
    }

    fn atomic(&self, pointer: Value) -> Outside {
        let workgroup_atomic = self.inner(pointer).pointer_space() == Some(AddressSpace::WorkGroup);
        Outside { workgroup_atomic, storage_atomic: !workgroup_atomic, ..Outside::default() }
    }

    fn expression(&mut self, value: Value) -> Node {
        let expression = &self.function.expressions[value];
        // FXC refuses a derivative of anything that a load from a writable buffer has had a say in.
        let derived = ir::derivative_operands(expression);
        self.all.required.extend(derived.iter().flatten().map(|&operand| self.values[operand.index()]));
        let (operands, outside) = match *expression {
            Expression::Load { pointer } if self.inner(pointer).is_atomic_pointer(&self.module.types) => {
                (vec![pointer], self.atomic(pointer))
            }
            Expression::Load { pointer } => return self.load(pointer),
            Expression::ImageLoad { image, .. }
                if matches!(self.inner(image), TypeInner::Image { class: ImageClass::Storage { .. }, .. }) =>
            {
                (ir::texel_operands(expression).unwrap_or_default(), Outside::UNKNOWN)
            }
            _ => match (derived, ir::pure_operands(expression).or_else(|| ir::texel_operands(expression))) {
                (None, Some(operands)) => {
                    return self.all.graph.of(operands.into_iter().map(|operand| self.values[operand.index()]));
                }
                (derived, _) => (derived.unwrap_or_default(), Outside::UNKNOWN),
            },
        };
        let operands = operands.into_iter().map(|operand| self.value(operand)).collect();
        self.all.graph.add(Edges { outside, operands, ..Edges::default() })
    }

    fn load(&mut self, pointer: Value) -> Node {
        let Some(root) = Root::of(self.function, pointer) else {
            return self.all.graph.add(Edges { outside: Outside::UNKNOWN, ..Edges::default() });
        };
        let read = self.read(root, ir::field(self.function, pointer));
        self.all.graph[read].operands.push(self.values[pointer.index()]);
        self.all.graph[read].outside.unknown = ir::is_volatile(self.module, self.function, pointer);
        read
    }

    fn read(&mut self, root: Root, field: Option<u32>) -> Node {
        let outside = Outside { shared_memory: root.is_shared(self.module, self.function), ..Outside::default() };
        self.all.graph.add(Edges {
            role: Role::Read(field),
            outside,
            versions: vec![self.version(root)],
            ..Edges::default()
        })
    }

    /// `edges` has what is stored, and the condition for it.
    fn store(&mut self, pointer: Value, mut edges: Edges) {
        let Some(root) = Root::of(self.function, pointer) else { return };
        if matches!(self.function.expressions[pointer], Expression::Access { .. } | Expression::AccessIndex { .. }) {
            edges.role = ir::field(self.function, pointer).map_or(Role::Plain, Role::FieldWrite);
            edges.operands.push(self.value(pointer));
            edges.versions.push(self.version(root));
        }
        self.set(root, edges);
    }

    fn branch(&mut self, statement: &Statement, condition: Node, flow: Node) -> Escapes {
        let (inside, before) = (self.all.graph.of([flow, condition]), self.now.clone());
        let (mut escapes, mut ends) = (Escapes::default(), Vec::new());
        // In WGSL only an empty case falls through.
        let cases = if let Statement::Switch { cases, .. } = statement { &cases[..] } else { &[] };
        for (index, block) in ir::blocks(statement).enumerate() {
            if !cases.get(index).is_some_and(|case| case.fall_through) {
                self.now.clone_from(&before);
                escapes.add(self.block(block, inside));
                ends.extend(self.now.take());
            }
        }
        if matches!(statement, Statement::Switch { .. }) {
            ends.extend(escapes.breaks.drain(..).map(|(_, now)| now));
        }
        self.now = self.merge(ends);
        escapes
    }

    /// Gives the conditions for leaving the function from inside the loop.
    fn looped(
        &mut self,
        statement: &Statement,
        [body, continuing]: [&Block; 2],
        break_if: Option<Value>,
        flow: Node,
    ) -> Vec<Node> {
        let goes_on = self.all.graph.add(Edges { operands: vec![flow], ..Edges::default() });
        let effects = Effects::of(self.module, self.function, [body, continuing], self.effects);
        let changed =
            effects.writes.keys().chain(effects.lends.iter().filter(|root| !effects.writes.contains_key(root)));
        let changed: Vec<_> = changed.copied().collect();
        let carry_on = |builder: &mut Self, root, role| {
            builder.set(root, Edges { role, versions: vec![builder.version(root)], ..Edges::default() })
        };
        let tops: Vec<_> = changed.iter().map(|&root| carry_on(self, root, Role::Plain)).collect();

        // A guard stands at the top of the user's block. In a `for` or a `while`, the condition comes before that.
        let (condition, rest) = body.split_at(if has_condition(body) { body.len() - 1 } else { 0 });
        let mut escapes = self.block(condition, goes_on);
        let guarded: Vec<_> = changed.iter().map(|&root| self.version(root)).collect();
        for &root in effects.writes.keys() {
            carry_on(self, root, Role::Sample(goes_on, root));
        }
        escapes.add(self.block(rest, goes_on));

        let (continues, ways): (Vec<_>, Vec<_>) = std::mem::take(&mut escapes.continues).into_iter().unzip();
        let ways = ways.into_iter().chain(self.now.take()).collect();
        self.now = self.merge(ways);
        escapes.add(self.block(continuing, goes_on));
        escapes.breaks.extend(break_if.map(|condition| self.value(condition)).zip(self.now.clone()));
        for (&root, &top) in changed.iter().zip(&tops) {
            let again = self.version(root);
            self.all.graph[top].versions.push(again);
        }
        self.all.graph[goes_on].operands.extend(escapes.conditions());
        self.all.graph[goes_on].uniformity = continues;

        // Where nothing breaks out of a loop, its guard does, and then returns.
        let ways: Vec<_> = escapes.breaks.into_iter().map(|(_, now)| now).collect();
        let has_end = !ways.is_empty();
        self.now = self.merge(ways).or_else(|| Some(vec![Node::CONSTANT; self.slots.len()]));
        let variables = changed
            .iter()
            .zip(guarded)
            .map(|(&root, guarded)| (root, guarded, carry_on(self, root, Role::Plain)))
            .collect();
        if !has_end {
            self.returns.extend(self.now.take().map(|now| (Node::CONSTANT, now)));
        }
        self.all.loops.push(LoopNodes { key: statement, goes_on, effects, variables });
        escapes.leaves
    }

    fn call(&mut self, callee: FunctionId, arguments: &[Value], result: Option<Value>, flow: Node) {
        let mut given = Vec::new();
        for (input, node) in self.all.summaries[callee].inputs.clone() {
            let value = match input {
                Input::Argument(index) => self.value(arguments[index as usize]),
                Input::Contents(Root::Parameter(index)) => match arguments[index as usize] {
                    pointer if self.inner(pointer).pointer_space().is_some() => self.load(pointer),
                    _ => Node::CONSTANT,
                },
                Input::Contents(global) => self.read(global, None),
            };
            self.all.graph[node].uniformity.push(value);
            given.push((input, value));
        }
        let edges = |node: Node, slice: &Slice| {
            let is_used = |input: Input| slice.sources.iter().any(|(role, _)| *role == Role::Input(input));
            let operands =
                given.iter().filter(|(input, _)| is_used(*input)).map(|(_, value)| *value).chain([flow]).collect();
            Edges { outside: slice.outside, operands, uniformity: vec![node], ..Edges::default() }
        };
        let Summary { result: (returned, slice), writes, .. } = &self.all.summaries[callee];
        let writes: Vec<_> = writes.iter().map(|(root, node, slice)| (*root, edges(*node, slice))).collect();
        if let Some((result, edges)) = result.map(|result| (result, edges(*returned, slice))) {
            self.values[result.index()] = self.all.graph.add(edges);
        }
        // To WGSL's analysis, a function may write through any pointer that it is given.
        for (index, &pointer) in (0..).zip(arguments) {
            if let Some(root) =
                Root::of(self.function, pointer).filter(|_| self.inner(pointer).pointer_space().is_some())
            {
                let lent = self.all.summaries[callee].lent.iter().filter(|(lent, _)| *lent == Root::Parameter(index));
                let uniformity = lent.map(|(_, node)| *node).chain([flow]).collect();
                self.set(root, Edges { versions: vec![self.version(root)], uniformity, ..Edges::default() });
            }
        }
        for (root, edges) in writes {
            match root {
                Root::Parameter(index) => self.store(arguments[index as usize], edges),
                _ => _ = self.set(root, edges),
            }
        }
    }
}

/// Whether naga made this body from a condition and a block. The `if` that it makes up has the place of its `break`.
fn has_condition(body: &Block) -> bool {
    match body.len().checked_sub(2).and_then(|index| body.span_iter().nth(index)) {
        Some((Statement::If { reject, .. }, span)) => {
            matches!(reject.span_iter().next(), Some((Statement::Break, own)) if own == span)
        }
        _ => false,
    }
}
