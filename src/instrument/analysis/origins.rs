//! Finds the floats that are plain copies of what the host supplied.

use naga::{AddressSpace, Binding, Block, Expression as Ir, Handle, ShaderStage, Statement, TypeInner};
use rustc_hash::{FxHashMap, FxHashSet};

use super::ir::{self, FunctionId, Root, Value};
use super::probe::Probe;

/// A value can be copied along any number of ways. Past this many steps it passes for computed.
const MOST_STEPS: usize = 512;

/// The members, elements and components that lead into a value. `None` is an index that is not a constant.
type Path = Vec<Option<u32>>;

/// A variable, with its function unless it is a global.
type Variable = (Option<FunctionId>, Root);

fn variable(id: FunctionId, root: Root) -> Variable {
    ((!matches!(root, Root::Global(_))).then_some(id), root)
}

struct Store {
    function: FunctionId,
    path: Path,
    /// `None` if a call writes it.
    value: Option<Value>,
    /// The first value of its function that can be evaluated after it.
    first_later: usize,
}

/// Where the values of a module are copied from.
#[derive(Default)]
pub struct Origins {
    stores: FxHashMap<Variable, Vec<Store>>,
    calls: FxHashMap<FunctionId, Vec<(FunctionId, Vec<Value>)>>,
    returns: FxHashMap<FunctionId, Vec<Value>>,
}

/// The path from a pointer's [`Root`] to what it points to.
fn pointer_path(function: &naga::Function, pointer: Value) -> Path {
    match function.expressions[pointer] {
        Ir::Access { base, .. } => [pointer_path(function, base), vec![None]].concat(),
        Ir::AccessIndex { base, index } => [pointer_path(function, base), vec![Some(index)]].concat(),
        _ => Vec::new(),
    }
}

impl Origins {
    pub fn of(probe: &Probe) -> Self {
        let mut origins = Self::default();
        for (id, function) in ir::functions(&probe.module).enumerate() {
            origins.add(probe, (id, function), &function.body, &mut 0, None);
        }
        origins
    }

    /// `next` is the first value that has not been evaluated yet, and `loop_start` what it was before the outermost loop.
    fn add(
        &mut self,
        probe: &Probe,
        (id, function): (FunctionId, &naga::Function),
        block: &Block,
        next: &mut usize,
        loop_start: Option<usize>,
    ) {
        for statement in block {
            let mut store = |pointer, value| {
                if let Some(root) = Root::of(function, pointer) {
                    let store = Store {
                        function: id,
                        path: pointer_path(function, pointer),
                        value,
                        first_later: loop_start.unwrap_or(*next),
                    };
                    self.stores.entry(variable(id, root)).or_default().push(store);
                }
            };
            match statement {
                Statement::Emit(values) => *next = values.index_range().end as usize,
                Statement::Store { pointer, value } => store(*pointer, Some(*value)),
                Statement::Return { value } => self.returns.entry(id).or_default().extend(value),
                Statement::Call { function: callee, arguments, .. } => {
                    let parameters = arguments.iter().zip(&probe.module.functions[*callee].arguments);
                    let pointers = parameters
                        .filter(|(_, parameter)| probe.module.types[parameter.ty].inner.pointer_space().is_some());
                    pointers.for_each(|(&pointer, _)| store(pointer, None));
                    self.calls.entry(callee.index()).or_default().push((id, arguments.clone()));
                }
                _ => {}
            }
            let loop_start = loop_start.or(matches!(statement, Statement::Loop { .. }).then_some(*next));
            ir::blocks(statement).for_each(|inner| self.add(probe, (id, function), inner, next, loop_start));
        }
    }

    /// The inputs that a part of a value is a copy of, such as `particles[].mass`. None if it may be computed.
    pub fn inputs(&self, probe: &Probe, id: FunctionId, value: Value, part: &[u32]) -> Vec<String> {
        let mut trace = Trace { origins: self, probe, seen: FxHashSet::default(), names: Vec::new() };
        trace.value(id, value, part.iter().copied().map(Some).collect()).map_or(Vec::new(), |()| trace.names)
    }
}

/// Each method gives `None` as soon as it meets a computation.
struct Trace<'a> {
    origins: &'a Origins,
    probe: &'a Probe,
    seen: FxHashSet<(FunctionId, Value, Path)>,
    names: Vec<String>,
}

impl Trace<'_> {
    fn value(&mut self, id: FunctionId, value: Value, path: Path) -> Option<()> {
        if !self.seen.insert((id, value, path.clone())) || self.seen.len() > MOST_STEPS {
            return (self.seen.len() <= MOST_STEPS).then_some(());
        }
        let (function, module, origins) = (self.probe.function(id), &self.probe.module, self.origins);
        let inside = |step| [vec![step], path.clone()].concat();
        match function.expressions[value] {
            Ir::Literal(_) | Ir::Constant(_) | Ir::Override(_) | Ir::ZeroValue(_) => Some(()),
            Ir::Access { base, .. } => self.value(id, base, inside(None)),
            Ir::AccessIndex { base, index } => self.value(id, base, inside(Some(index))),
            Ir::Swizzle { vector, pattern, .. } => {
                self.value(id, vector, vec![path.first()?.map(|index| pattern[index as usize] as u32)])
            }
            Ir::Splat { value, .. } => self.value(id, value, Vec::new()),
            Ir::Unary { expr, .. } => self.value(id, expr, path),
            Ir::Select { accept, reject, .. } => {
                self.value(id, accept, path.clone()).and_then(|()| self.value(id, reject, path))
            }
            Ir::Compose { ty, ref components } => self.composed(id, ty, components, &path),
            Ir::Load { pointer } => self.loaded(id, value, pointer, &path),
            Ir::ImageLoad { image, .. } => match Root::of(function, image)? {
                Root::Global(global) => {
                    self.found(format!("the texture {}", module.global_variables[global].name.as_ref()?))
                }
                _ => None,
            },
            Ir::CallResult(callee) => origins
                .returns
                .get(&callee.index())?
                .iter()
                .try_for_each(|&returned| self.value(callee.index(), returned, path.clone())),
            Ir::FunctionArgument(position) => match id.checked_sub(module.functions.len()) {
                None => origins.calls.get(&id)?.iter().try_for_each(|(caller, arguments)| {
                    self.value(*caller, arguments[position as usize], path.clone())
                }),
                Some(entry) if module.entry_points[entry].stage == ShaderStage::Vertex => {
                    let argument = &function.arguments[position as usize];
                    let is_attribute = !matches!(argument.binding, Some(Binding::BuiltIn(_)));
                    let name = self.name(argument.name.as_ref().filter(|_| is_attribute)?, argument.ty, &path);
                    self.found(format!("the vertex attribute {name}"))
                }
                Some(_) => None,
            },
            _ => None,
        }
    }

    fn composed(
        &mut self,
        id: FunctionId,
        ty: Handle<naga::Type>,
        components: &[Value],
        path: &[Option<u32>],
    ) -> Option<()> {
        let (module, (&step, rest)) = (&self.probe.module, path.split_first()?);
        let is_vector = matches!(module.types[ty].inner, TypeInner::Vector { .. });
        let mut first = 0;
        for &component in components {
            // A vector can be made of smaller ones.
            let len = match self.probe.types(id).of(component).inner_with(&module.types) {
                TypeInner::Vector { size, .. } if is_vector => Some(*size as u32),
                _ => None,
            };
            if step.is_none_or(|index| (first..first + len.unwrap_or(1)).contains(&index)) {
                self.value(id, component, len.map_or(rest.to_vec(), |_| vec![step.map(|index| index - first)]))?;
            }
            first += len.unwrap_or(1);
        }
        Some(())
    }

    fn loaded(&mut self, id: FunctionId, load: Value, pointer: Value, path: &[Option<u32>]) -> Option<()> {
        let (function, origins) = (self.probe.function(id), self.origins);
        let (root, path) = (Root::of(function, pointer)?, [&pointer_path(function, pointer), path].concat());
        match root {
            Root::Parameter(_) => return None,
            Root::Global(global) => {
                let global = &self.probe.module.global_variables[global];
                if matches!(
                    global.space,
                    AddressSpace::Uniform | AddressSpace::Storage { .. } | AddressSpace::Immediate
                ) {
                    return self.found(self.name(global.name.as_ref()?, global.ty, &path));
                }
            }
            Root::Local(_) => {}
        }
        for store in origins.stores.get(&variable(id, root)).into_iter().flatten() {
            let can_come_first = !matches!(root, Root::Local(_)) || store.first_later <= load.index();
            let overlaps = store
                .path
                .iter()
                .zip(&path)
                .all(|(stored, read)| stored.zip(*read).is_none_or(|(stored, read)| stored == read));
            if can_come_first && overlaps {
                self.value(store.function, store.value?, path.get(store.path.len()..)?.to_vec())?;
            }
        }
        Some(())
    }

    fn found(&mut self, name: String) -> Option<()> {
        if !self.names.contains(&name) {
            self.names.push(name);
        }
        Some(())
    }

    /// A variable's name, with the members that a path goes through.
    fn name(&self, variable: &str, mut ty: Handle<naga::Type>, path: &[Option<u32>]) -> String {
        let mut name = variable.to_owned();
        for step in path {
            match (&self.probe.module.types[ty].inner, step) {
                (TypeInner::Struct { members, .. }, &Some(index)) => {
                    name += &format!(".{}", members[index as usize].name.as_deref().unwrap_or_default());
                    ty = members[index as usize].ty;
                }
                (TypeInner::Array { base, .. }, index) => {
                    name += &index.map_or("[]".to_owned(), |index| format!("[{index}]"));
                    ty = *base;
                }
                _ => break,
            }
        }
        name
    }
}
