//! What is known of the module as a whole.

use std::cell::OnceCell;
use std::fmt;

use naga::common::wgsl::TypeContext;
use naga::proc::TypeResolution;
use naga::{Handle, TypeInner};
use rustc_hash::FxHashMap;

use super::effects::{self, Effects};
use super::hashes::Hashes;
use super::ir::{self, FunctionId};
use super::loops::Loops;
use super::origins::Origins;
use super::probe::{Probe, Types, probed_name};
use crate::instrument::error::{Problem, Result, ShaderErrorKind};
use crate::instrument::span::Span;
use crate::instrument::syntax::source::Source;
use crate::instrument::syntax::tree::{DeclarationId, Expression, Function};

/// The user's tree and naga's module, side by side.
///
/// It knows which function and global of the one is which of the other, and what each function does. A
/// [`FunctionAnalysis`](super::function::FunctionAnalysis) goes on to statements and expressions.
pub struct Analysis<'a> {
    pub source: &'a Source<'a>,
    pub probe: &'a Probe,
    /// By [`FunctionId`], as are the effects.
    pub functions: Vec<(&'a Function, &'a naga::Function, Types<'a>)>,
    pub effects: Vec<Effects>,
    ids: FxHashMap<DeclarationId, FunctionId>,
    declarations: FxHashMap<&'a str, DeclarationId>,
    globals: FxHashMap<DeclarationId, Handle<naga::GlobalVariable>>,
    loops: OnceCell<Loops>,
    origins: OnceCell<Origins>,
    hashes: OnceCell<Hashes>,
}

impl<'a> Analysis<'a> {
    pub fn new(source: &'a Source<'a>, probe: &'a Probe) -> Result<Self> {
        let module = &probe.module;
        let declarations: FxHashMap<_, _> =
            source.tree.globals.iter().map(|&(id, _)| (probed_name(source, id), id)).collect();
        let declared = |name: &Option<String>| declarations.get(name.as_deref()?).copied();
        let types = (0..).map(|id| probe.types(id));
        let join = |(function, types): (&'a naga::Function, _)| match declared(&function.name)
            .and_then(|id| source.function(id))
        {
            Some(syntax) => Ok((syntax, function, types)),
            None => Err(Problem::new(ShaderErrorKind::Wgsl, Span::default(), "naga found a function that we did not")),
        };
        let functions: Vec<_> = ir::functions(module).zip(types).map(join).collect::<Result<_>>()?;
        let globals =
            module.global_variables.iter().filter_map(|(handle, global)| Some((declared(&global.name)?, handle)));
        Ok(Self {
            source,
            probe,
            effects: effects::of_module(module),
            ids: functions.iter().map(|(syntax, ..)| syntax.declaration).zip(0..).collect(),
            functions,
            globals: globals.collect(),
            declarations,
            loops: OnceCell::new(),
            origins: OnceCell::new(),
            hashes: OnceCell::new(),
        })
    }

    pub fn module(&self) -> &'a naga::Module {
        &self.probe.module
    }

    pub fn entry_point(&self, id: FunctionId) -> Option<&'a naga::EntryPoint> {
        self.module().entry_points.get(id.checked_sub(self.module().functions.len())?)
    }

    /// The user's function that an expression calls.
    pub fn callee(&self, expression: &Expression) -> Option<FunctionId> {
        self.ids.get(&expression.call()?.declaration?).copied()
    }

    pub fn global(&self, id: DeclarationId) -> Option<Handle<naga::GlobalVariable>> {
        self.globals.get(&id).copied()
    }

    /// The declaration of the module that naga knows by this name.
    pub fn declaration(&self, name: Option<&str>) -> Option<DeclarationId> {
        self.declarations.get(name?).copied()
    }

    /// What each loop depends on, and what depends on it. Most modules never ask.
    pub fn loops(&self) -> &Loops {
        self.loops.get_or_init(|| Loops::analyse(self.probe, &self.effects))
    }

    pub fn origins(&self) -> &Origins {
        self.origins.get_or_init(|| Origins::of(self.probe))
    }

    pub fn hashes(&self) -> &Hashes {
        self.hashes.get_or_init(|| Hashes::of(self.module()))
    }

    pub fn inner<'t>(&'t self, ty: &'t TypeResolution) -> &'t TypeInner {
        ty.inner_with(&self.module().types)
    }

    /// A type as the output writes it.
    pub fn spell(&self, ty: &TypeResolution) -> String {
        self.type_resolution_to_string(ty)
    }

    /// Whether a function can have a parameter of this type. The results of `frexp` and its like have no name.
    pub fn can_pass(&self, ty: &TypeResolution) -> bool {
        let module = self.module();
        let is_unnamed = |ty| module.special_types.predeclared_types.values().any(|&unnamed| unnamed == ty);
        match *self.inner(ty) {
            TypeInner::Array { base, .. } if !self.can_pass(&TypeResolution::Handle(base)) => false,
            ref inner => inner.is_constructible(&module.types) && !ty.handle().is_some_and(is_unnamed),
        }
    }
}

impl TypeContext for Analysis<'_> {
    fn lookup_type(&self, handle: Handle<naga::Type>) -> &naga::Type {
        &self.module().types[handle]
    }

    fn type_name(&self, handle: Handle<naga::Type>) -> &str {
        let name = self.lookup_type(handle).name.as_deref();
        self.declaration(name).map_or(name.unwrap_or_default(), |id| self.source.output_name(id))
    }

    fn write_override<W: fmt::Write>(&self, handle: Handle<naga::Override>, out: &mut W) -> fmt::Result {
        self.module().to_ctx().write_override(handle, out)
    }

    fn write_unnamed_struct<W: fmt::Write>(&self, inner: &TypeInner, out: &mut W) -> fmt::Result {
        self.module().to_ctx().write_unnamed_struct(inner, out)
    }
}
