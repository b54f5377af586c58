//! naga's types as [`Shape`]s.

use naga::{ArraySize, ScalarKind, TypeInner};

use crate::instrument::limits;
use crate::record::{Member, Scalar, Shape};

/// Why a type has no shape.
pub enum Shapeless {
    /// It is not data: a texture, say.
    Opaque,
    TooDeep,
    TooManyParts,
}

impl Shape {
    /// The shape of a type in [`Instrumented::module`](crate::Instrumented::module), if it is data.
    pub fn from_naga(module: &naga::Module, ty: naga::Handle<naga::Type>) -> Option<Self> {
        let ty = module.types.get_handle(ty).ok()?;
        Shaper { module, parts: 0 }.shape(ty.name.as_deref(), &ty.inner, 0).ok()
    }
}

pub fn shape(module: &naga::Module, ty: &naga::proc::TypeResolution) -> Result<Shape, Shapeless> {
    let name = ty.handle().and_then(|ty| module.types[ty].name.as_deref());
    Shaper { module, parts: 0 }.shape(name, ty.inner_with(&module.types), 0)
}

pub fn scalar(scalar: naga::Scalar) -> Option<Scalar> {
    Some(match (scalar.kind, scalar.width) {
        (ScalarKind::Bool, _) => Scalar::Bool,
        (ScalarKind::Sint, 2) => Scalar::I16,
        (ScalarKind::Uint, 2) => Scalar::U16,
        (ScalarKind::Sint, 4) => Scalar::I32,
        (ScalarKind::Uint, 4) => Scalar::U32,
        (ScalarKind::Sint, 8) => Scalar::I64,
        (ScalarKind::Uint, 8) => Scalar::U64,
        (ScalarKind::Float, 2) => Scalar::F16,
        (ScalarKind::Float, 4) => Scalar::F32,
        (ScalarKind::Float, 8) => Scalar::F64,
        _ => return None,
    })
}

struct Shaper<'a> {
    module: &'a naga::Module,
    parts: usize,
}

impl Shaper<'_> {
    fn shape(&mut self, name: Option<&str>, inner: &TypeInner, depth: usize) -> Result<Shape, Shapeless> {
        self.parts += 1;
        if depth > limits::VALUE_DEPTH {
            return Err(Shapeless::TooDeep);
        } else if self.parts > limits::VALUE_PARTS {
            return Err(Shapeless::TooManyParts);
        }
        let types = &self.module.types;
        let mut part =
            |ty: naga::Handle<naga::Type>| self.shape(types[ty].name.as_deref(), &types[ty].inner, depth + 1);
        let known = |naga_scalar| scalar(naga_scalar).ok_or(Shapeless::Opaque);
        Ok(match *inner {
            TypeInner::Scalar(scalar) | TypeInner::Atomic(scalar) => Shape::Scalar(known(scalar)?),
            TypeInner::Vector { size, scalar } => Shape::Vector { scalar: known(scalar)?, len: size as u32 },
            TypeInner::Matrix { columns, rows, scalar } => Shape::Array {
                element: Box::new(Shape::Vector { scalar: known(scalar)?, len: rows as u32 }),
                len: Some(columns as u32),
                stride: (rows as u32).next_power_of_two() * u32::from(scalar.width),
            },
            TypeInner::Array { base, size, stride } => {
                let len = if let ArraySize::Constant(len) = size { Some(len.get()) } else { None };
                Shape::Array { element: Box::new(part(base)?), len, stride }
            }
            TypeInner::Struct { ref members, .. } if !members.is_empty() => {
                let members = members.iter().map(|member| {
                    let name = member.name.clone().unwrap_or_default();
                    Ok(Member { name, offset: member.offset, shape: part(member.ty)? })
                });
                let name = name.unwrap_or_default().to_owned();
                Shape::Struct { name, members: members.collect::<Result<_, _>>()? }
            }
            _ => return Err(Shapeless::Opaque),
        })
    }
}
