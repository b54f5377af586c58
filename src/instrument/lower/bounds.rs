//! `check=bounds`: indices, and the coordinates of texels.

use naga::proc::{IndexableLength, TypeResolution};
use naga::{ArraySize, Expression as Ir, Statement, TypeInner};

use super::body::Body;
use super::checks::Check;
use super::failure::{Exhibit, U32};
use crate::instrument::error::Result;
use crate::instrument::probe::facts::Value;
use crate::instrument::probe::range;
use crate::instrument::scan::syntax::Expression;
use crate::instrument::span::Span;
use crate::record::Kind;

impl Body<'_, '_> {
    /// Passes the index through a function that looks at it, and gives it back.
    pub fn check_index(&mut self, access: &Expression) -> Result<Option<Check>> {
        if !self.checks.bounds {
            return Ok(None);
        }
        let found = self.facts.values_at(access.span).find_map(|(_, ir)| match *ir {
            Ir::Access { base, index } => Some((base, Some(index))),
            Ir::AccessIndex { base, .. } => Some((base, None)),
            _ => None,
        });
        let Some((base, index)) = found else { return Ok(None) };
        let indexed = self.facts.inner(base).pointer_base_type().unwrap_or_else(|| self.facts.ty(base).clone());
        if index.is_some_and(|index| self.is_always_inside(index, &indexed)) {
            return Ok(None);
        }
        let path = match (self.module.inner(&indexed), index) {
            (TypeInner::Array { size: ArraySize::Dynamic, .. }, _) => self.global_path(base),
            (TypeInner::Array { size: ArraySize::Pending(_), .. }, _) | (_, Some(_)) => Some(String::new()),
            // naga has checked a constant index against a constant length.
            _ => None,
        };
        let Some(mut length) = path.and_then(|path| self.module.length(&path, &indexed)) else { return Ok(None) };

        // Drivers work out such a length again at every use, even in a loop.
        if matches!(self.module.inner(&indexed), TypeInner::Array { size: ArraySize::Dynamic, .. }) {
            let known = self.lengths.iter().position(|known| *known == length);
            let number = known.unwrap_or(self.lengths.len());
            self.lengths.extend(known.is_none().then_some(length));
            length = format!("$len{number}");
        }
        let ty = index.map_or(U32, |index| self.facts.ty(index).clone());
        let exhibits = [
            Exhibit::new(format!("{}: index ", self.excerpt(access.span)), "index", "$a1", &ty),
            Exhibit::new(" is out of bounds for length ", "length", "$a0", &U32),
        ];
        let (name, report) = self.failure(Kind::Bounds, access.span, &exhibits, "")?;
        self.edits.wrap(access.operands[1].span, format!("{name}({length}, "));
        if index.is_none() {
            // naga keeps no type for a constant index.
            self.edits.wrap(access.operands[1].span, self.module.alias(&U32) + "(");
        }
        let outside = "u32($a1) >= $a0";
        Ok(Some(Check {
            name,
            parameters: vec![U32, ty.clone()],
            result: None,
            returned: ("$a1", ty),
            doubt: Some(outside.to_owned()),
            floats: Vec::new(),
            verdict: format!("if {outside} {{ {report} }}"),
        }))
    }

    fn is_always_inside(&self, index: Value, indexed: &TypeResolution) -> bool {
        let probe = self.module.probe;
        let Ok(IndexableLength::Known(length)) = self.module.inner(indexed).indexable_length(&probe.module) else {
            return false;
        };
        range::greatest(&self.facts, probe.entry_point(self.id), index).is_some_and(|greatest| greatest < length)
    }

    /// The text for a global or its member, which a runtime-sized array always is.
    fn global_path(&self, pointer: Value) -> Option<String> {
        let module = &self.module.probe.module;
        match self.facts.function.expressions[pointer] {
            Ir::GlobalVariable(global) => {
                Some(module.global_variables[global].name.as_ref()?.replace(&self.module.source.prefix, "$"))
            }
            Ir::AccessIndex { base, index } => match self.module.inner(&self.facts.inner(base).pointer_base_type()?) {
                TypeInner::Struct { members, .. } => {
                    Some(format!("{}.{}", self.global_path(base)?, members[index as usize].name.as_ref()?))
                }
                _ => None,
            },
            _ => None,
        }
    }

    /// Calls `textureLoad` or `textureStore` through a function that looks at the arguments first.
    pub fn check_texel(&mut self, call: &Expression, name: Span) -> Result<()> {
        if !self.checks.bounds {
            return Ok(());
        }
        let load = self.facts.results_of(call.span, name).find_map(|(value, ir)| match *ir {
            Ir::ImageLoad { image, coordinate, array_index, sample, level } => {
                Some((image, coordinate, [array_index, level, sample, None], Some(self.facts.ty(value).clone())))
            }
            _ => None,
        });
        let store = self.facts.texel_store(call.span.start).and_then(|statement| match *statement {
            Statement::ImageStore { image, coordinate, array_index, value } => {
                Some((image, coordinate, [array_index, None, None, Some(value)], None))
            }
            _ => None,
        });
        let Some((image, coordinate, rest, result)) = load.or(store) else { return Ok(()) };
        let mut arguments: Vec<_> = [coordinate].into_iter().chain(rest.into_iter().flatten()).collect();
        // naga takes passing a texture for reading it, and stores only to one that is named.
        let (texture, first) = match (self.global_path(image), &self.facts.function.expressions[image]) {
            (_, Ir::FunctionArgument(_)) => ("$a0".to_owned(), 1),
            (Some(global), Ir::GlobalVariable(_)) => (global, 0),
            _ => return Ok(()),
        };
        let passed: Vec<_> = (first..first + arguments.len()).map(|position| format!("$a{position}")).collect();
        arguments.splice(..0, (first == 1).then_some(image));

        let (size_type, axes) = match *self.facts.inner(coordinate) {
            TypeInner::Vector { size, .. } => {
                (naga::Scalar::U32.to_inner_vector(size), &[".x", ".y", ".z"][..size as usize])
            }
            _ => (TypeInner::Scalar(naga::Scalar::U32), &[""][..]),
        };
        let mut outside: Vec<_> = axes.iter().map(|axis| format!("u32({}{axis}) >= $size{axis}", passed[0])).collect();
        let lead = format!("{}: out of bounds at texel ", self.excerpt(call.span));
        let mut exhibits = vec![
            Exhibit::new(lead, "texel", &passed[0], self.facts.ty(coordinate)),
            Exhibit::new(" of ", "size", "$size", &TypeResolution::Value(size_type)),
        ];
        let mut size = format!("var $size = textureDimensions({texture}); ");
        let counts = [("layer", "textureNumLayers"), ("level", "textureNumLevels"), ("sample", "textureNumSamples")];
        let indices = rest.into_iter().zip(counts).filter_map(|(value, count)| Some((value?, count)));
        for (index, (value, (what, count))) in passed[1..].iter().zip(indices) {
            let count = format!("{count}({texture})");
            if what == "level" {
                // A level that does not exist has no size, so the message gives that of level 0.
                size += &format!("if u32({index}) < {count} {{ $size = textureDimensions({texture}, {index}); }} ");
            }
            outside.push(format!("u32({index}) >= {count}"));
            exhibits.push(Exhibit::new(format!(", {what} "), what, index, self.facts.ty(value)));
            exhibits.push(Exhibit::new(" of ", format!("{what}s"), count, &U32));
        }
        let (checked, report) = self.failure(Kind::Bounds, call.span, &exhibits, "")?;
        let access = format!("{}({texture}, {})", self.text(name), passed.join(", "));
        let returns = if result.is_some() { "return " } else { "" };
        let code = format!("{size}if {} {{ {report} }} {returns}{access};", outside.join(" || "));
        self.module.declare_function(
            &checked,
            arguments.iter().map(|&value| self.facts.ty(value)),
            result.as_ref(),
            &code,
        );
        self.edits.replace(Span::new(name.start, call.operands[1 - first].span.start), checked + "(");
        Ok(())
    }
}
