//! A graph of what depends on what.

use rustc_hash::FxHashSet;

use super::ir::Root;

/// A value, one version of a variable, or the condition for getting to some statement. Older nodes are smaller.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Node(u32);

impl Node {
    /// Stands for all that depends on nothing.
    pub const CONSTANT: Self = Self(0);
}

/// What a function is given.
#[derive(Clone, Copy, PartialEq)]
pub enum Input {
    Argument(u32),
    /// Those of a global, or of a pointer parameter.
    Contents(Root),
}

/// The ways in which a value can depend on more than this invocation's own variables.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Outside {
    pub storage_atomic: bool,
    pub workgroup_atomic: bool,
    /// A plain load of memory that other invocations can write.
    pub shared_memory: bool,
    /// Anything else, such as a subgroup operation.
    pub unknown: bool,
}

impl Outside {
    pub const UNKNOWN: Self =
        Self { storage_atomic: false, workgroup_atomic: false, shared_memory: false, unknown: true };

    fn add(&mut self, more: Self) {
        self.storage_atomic |= more.storage_atomic;
        self.workgroup_atomic |= more.workgroup_atomic;
        self.shared_memory |= more.shared_memory;
        self.unknown |= more.unknown;
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Role {
    #[default]
    Plain,
    Input(Input),
    /// It reads a variable, or one [`field`](super::ir::field) of it.
    Read(Option<u32>),
    /// A version of a variable that differs from the one before in this field alone.
    FieldWrite(u32),
    /// What a variable holds where the guard of the loop with this first node looks at it.
    Sample(Node, Root),
}

#[derive(Default)]
pub struct Edges {
    pub role: Role,
    pub outside: Outside,
    /// What it is computed from.
    pub operands: Vec<Node>,
    /// The versions of a variable that it reads or carries on.
    pub versions: Vec<Node>,
    /// What else must be uniform for it to be. WGSL's rules see more than is there, and these edges cross calls.
    pub uniformity: Vec<Node>,
}

/// All that some node is computed from.
#[derive(Default)]
pub struct Slice {
    pub outside: Outside,
    /// The inputs and the samples in it, each with the one field that matters, if only one does.
    pub sources: Vec<(Role, Option<u32>)>,
}

pub struct Graph(Vec<Edges>);

impl std::ops::Index<Node> for Graph {
    type Output = Edges;

    fn index(&self, node: Node) -> &Edges {
        &self.0[node.0 as usize]
    }
}

impl std::ops::IndexMut<Node> for Graph {
    fn index_mut(&mut self, node: Node) -> &mut Edges {
        &mut self.0[node.0 as usize]
    }
}

impl Graph {
    pub fn new() -> Self {
        Self(vec![Edges::default()])
    }

    pub fn add(&mut self, edges: Edges) -> Node {
        self.0.push(edges);
        Node(self.0.len() as u32 - 1)
    }

    /// A node that depends on these and nothing else. That may be one of them.
    pub fn of(&mut self, operands: impl IntoIterator<Item = Node>) -> Node {
        let mut operands: Vec<_> = operands.into_iter().filter(|&node| node != Node::CONSTANT).collect();
        operands.dedup();
        match operands[..] {
            [] => Node::CONSTANT,
            [only] => only,
            _ => self.add(Edges { operands, ..Edges::default() }),
        }
    }

    /// Follows `start` back, but to no node that is older than `oldest`.
    pub fn slice(&self, start: Node, oldest: Node) -> Slice {
        let (mut slice, mut seen, mut pending) = (Slice::default(), FxHashSet::default(), vec![(start, None)]);
        while let Some((node, wanted)) = pending.pop() {
            if node < oldest || !seen.insert((node, wanted)) {
                continue;
            }
            let Edges { role, outside, operands, versions, .. } = &self[node];
            slice.outside.add(*outside);
            if matches!(role, Role::Input(_) | Role::Sample(..)) {
                slice.sources.push((*role, wanted));
            }
            if !matches!((role, wanted), (Role::FieldWrite(written), Some(wanted)) if *written != wanted) {
                pending.extend(operands.iter().map(|&operand| (operand, None)));
            }
            let wanted = if let Role::Read(field) = role { *field } else { wanted };
            pending.extend(versions.iter().map(|&version| (version, wanted)));
        }
        slice
    }

    /// The nodes that must be uniform if `pending` must.
    pub fn uniform_with(&self, mut pending: Vec<Node>) -> FxHashSet<Node> {
        let mut seen = FxHashSet::from_iter([Node::CONSTANT]);
        while let Some(node) = pending.pop() {
            if seen.insert(node) {
                let Edges { operands, versions, uniformity, .. } = &self[node];
                pending.extend(operands.iter().chain(versions).chain(uniformity));
            }
        }
        seen
    }
}
