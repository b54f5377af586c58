//! The inputs and outputs of an entry point, with structs taken apart.

use naga::{Binding, Handle, Module, Type, TypeInner};

pub struct Varying<'a> {
    pub name: &'a str,
    pub binding: &'a Binding,
    pub ty: Handle<Type>,
    pub scalar: naga::Scalar,
    pub components: u32,
}

impl Varying<'_> {
    pub fn location(&self) -> Option<u32> {
        match *self.binding {
            Binding::Location { location, .. } => Some(location),
            Binding::BuiltIn(_) => None,
        }
    }
}

/// The inputs that have a location. An entry point that is `None` has none.
pub fn inputs(module: &Module, entry: Option<usize>) -> Vec<Varying<'_>> {
    let arguments = entry.iter().flat_map(|&entry| &module.entry_points[entry].function.arguments);
    let all = arguments.flat_map(|argument| flatten(module, &argument.name, &argument.binding, argument.ty));
    all.filter(|input| input.location().is_some()).collect()
}

pub fn outputs(module: &Module, entry: Option<usize>) -> Vec<Varying<'_>> {
    let result = entry.and_then(|entry| module.entry_points[entry].function.result.as_ref());
    result.map_or(Vec::new(), |result| flatten(module, &None, &result.binding, result.ty))
}

fn flatten<'a>(
    module: &'a Module,
    name: &'a Option<String>,
    binding: &'a Option<Binding>,
    ty: Handle<Type>,
) -> Vec<Varying<'a>> {
    let name = name.as_deref().unwrap_or_default();
    match (&module.types[ty].inner, binding) {
        (TypeInner::Struct { members, .. }, _) => {
            members.iter().flat_map(|member| flatten(module, &member.name, &member.binding, member.ty)).collect()
        }
        (&TypeInner::Scalar(scalar), Some(binding)) => vec![Varying { name, binding, ty, scalar, components: 1 }],
        (&TypeInner::Vector { size, scalar }, Some(binding)) => {
            vec![Varying { name, binding, ty, scalar, components: size.into() }]
        }
        _ => Vec::new(),
    }
}
