//! The little that we must know of types before naga has been asked.

use rustc_hash::FxHashSet;

use super::source::Source;
use super::tree::{DeclarationId, DeclarationKind, Expression, ExpressionKind, Type};

/// Whether a path names memory that WGSL cannot load as one value: it holds an atomic, or an array whose length is
/// not a constant. naga can only be asked about the address of such an argument.
pub fn cannot_be_loaded(source: &Source, path: &Expression) -> bool {
    source.pointee(path).is_none()
        && type_of(source, path).is_some_and(|ty| has_no_value(source, ty, &mut FxHashSet::default()))
}

/// The type of the memory that a path leads to, as far as declarations spell it out.
fn type_of<'s>(source: &'s Source, path: &Expression) -> Option<&'s Type> {
    let base = |base| type_of(source, base).map(|ty| source.unalias(ty));
    match &path.kind {
        &ExpressionKind::Name(Some(id)) => match source.value(id) {
            Some(value) => source.pointee(value).and_then(|_| type_of(source, value)),
            None => match source.unalias(source[id].ty.as_ref()?) {
                ("ptr", pointer) => pointer.arguments.get(1),
                (_, ty) => Some(ty),
            },
        },
        ExpressionKind::Index { base: array, .. } => match base(array)? {
            ("array" | "binding_array", array) => array.arguments.first(),
            _ => None,
        },
        ExpressionKind::Member { base: whole, name } => match &source[base(whole)?.1.declaration?].kind {
            DeclarationKind::Struct { members } => {
                members.iter().find(|(member, _)| source.text[*member] == source.text[*name]).map(|(_, ty)| ty)
            }
            _ => None,
        },
        _ => type_of(source, path.base()?),
    }
}

fn has_no_value(source: &Source, ty: &Type, seen: &mut FxHashSet<DeclarationId>) -> bool {
    let (name, ty) = source.unalias(ty);
    match (name, &ty.arguments[..], ty.declaration) {
        ("atomic", ..) | ("array", [_], _) => true,
        ("array", [element, length], _) => {
            let is_override = |&(_, id): &(_, DeclarationId)| matches!(source[id].kind, DeclarationKind::Override);
            source.mentions(length.span).iter().any(is_override) || has_no_value(source, element, seen)
        }
        (.., Some(id)) if seen.insert(id) => match &source[id].kind {
            DeclarationKind::Struct { members } => members.iter().any(|(_, ty)| has_no_value(source, ty, seen)),
            _ => false,
        },
        _ => false,
    }
}
