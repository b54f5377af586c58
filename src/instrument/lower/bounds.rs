//! `check=bounds`: indices, and the coordinates of texels.

use naga::proc::TypeResolution;
use naga::{ArraySize, Expression as Ir, Statement, TypeInner};

use super::body::Body;
use super::failure::{Exhibit, U32};
use crate::instrument::error::Result;
use crate::instrument::probe::facts::Value;
use crate::instrument::scan::syntax::Expression;
use crate::instrument::span::Span;
use crate::record::Kind;

impl Body<'_, '_> {
    /// Passes the index through a function that looks at it, and gives it back.
    pub fn check_index(&mut self, access: &Expression) -> Result<()> {
        if !self.checks.bounds {
            return Ok(());
        }
        let found = self.facts.values_at(access.span).find_map(|(_, ir)| match *ir {
            Ir::Access { base, index } => Some((base, Some(index))),
            Ir::AccessIndex { base, .. } => Some((base, None)),
            _ => None,
        });
        let Some((base, index)) = found else { return Ok(()) };
        let indexed = self.facts.inner(base).pointer_base_type().unwrap_or_else(|| self.facts.ty(base).clone());
        let path = match (self.module.inner(&indexed), index) {
            (TypeInner::Array { size: ArraySize::Dynamic, .. }, _) => self.global_path(base),
            (TypeInner::Array { size: ArraySize::Pending(_), .. }, _) | (_, Some(_)) => Some(String::new()),
            // naga has checked a constant index against a constant length.
            _ => None,
        };
        let Some(length) = path.and_then(|path| self.module.length(&path, &indexed)) else { return Ok(()) };

        let ty = index.map_or(U32, |index| self.facts.ty(index).clone());
        let exhibits = [
            Exhibit::new(format!("{}: index ", self.excerpt(access.span)), "index", "$a0", &ty),
            Exhibit::new(" is out of bounds for length ", "length", &length, &U32),
        ];
        let (name, report) = self.failure(Kind::Bounds, access.span, &exhibits, "")?;
        self.module.declare_function(
            &name,
            [&ty],
            Some(&ty),
            &format!("if u32($a0) >= {length} {{ {report} }} return $a0;"),
        );
        self.edits.wrap(access.operands[1].span, format!("{name}("));
        if index.is_none() {
            // naga keeps no type for a constant index.
            self.edits.wrap(access.operands[1].span, self.module.alias(&U32) + "(");
        }
        Ok(())
    }

    /// A runtime-sized array, which is always a global or its last member.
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
        let load = self.facts.values_at(call.span).find_map(|(value, ir)| match *ir {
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
        let arguments: Vec<_> = [image, coordinate].into_iter().chain(rest.into_iter().flatten()).collect();
        // An element of a binding array cannot be a parameter.
        let is_whole =
            matches!(self.facts.function.expressions[image], Ir::GlobalVariable(_) | Ir::FunctionArgument(_));
        if !is_whole || arguments.len() != call.operands.len() {
            return Ok(());
        }

        let [layer, level, sample, _] = rest;
        let level_parameter = level.map(|_| format!("$a{}", arguments.len() - 1));
        let (size_type, axes) = match *self.facts.inner(coordinate) {
            TypeInner::Vector { size, .. } => {
                (TypeInner::Vector { size, scalar: naga::Scalar::U32 }, &[".x", ".y", ".z"][..size as usize])
            }
            _ => (TypeInner::Scalar(naga::Scalar::U32), &[""][..]),
        };
        let mut outside: Vec<_> = axes.iter().map(|axis| format!("u32($a1{axis}) >= $size{axis}")).collect();
        let mut exhibits = vec![
            Exhibit::new(
                format!("{}: out of bounds at texel ", self.excerpt(call.span)),
                "texel",
                "$a1",
                self.facts.ty(coordinate),
            ),
            Exhibit::new(" of ", "size", "$size", &TypeResolution::Value(size_type)),
        ];
        let indices = [
            (layer, "layer", "textureNumLayers"),
            (level, "level", "textureNumLevels"),
            (sample, "sample", "textureNumSamples"),
        ];
        let indices = indices.into_iter().filter_map(|(value, what, count)| Some((value?, what, count)));
        for (position, (value, what, count)) in (2..).zip(indices) {
            outside.push(format!("u32($a{position}) >= {count}($a0)"));
            exhibits.push(Exhibit::new(format!(", {what} "), what, format!("$a{position}"), self.facts.ty(value)));
            exhibits.push(Exhibit::new(" of ", format!("{what}s"), format!("{count}($a0)"), &U32));
        }
        let (checked, report) = self.failure(Kind::Bounds, call.span, &exhibits, "")?;

        // A level that does not exist has no size, so the message gives that of level 0.
        let at_level = level_parameter.map_or(String::new(), |level| {
            format!("if u32({level}) < textureNumLevels($a0) {{ $size = textureDimensions($a0, {level}); }} ")
        });
        let all: Vec<_> = (0..arguments.len()).map(|position| format!("$a{position}")).collect();
        let code = format!(
            "var $size = textureDimensions($a0); {at_level}if {} {{ {report} }} {}{}({});",
            outside.join(" || "),
            if result.is_some() { "return " } else { "" },
            self.text(name),
            all.join(", "),
        );
        self.module.declare_function(
            &checked,
            arguments.iter().map(|&value| self.facts.ty(value)),
            result.as_ref(),
            &code,
        );
        self.edits.replace(name, checked);
        Ok(())
    }
}
