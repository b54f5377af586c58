//! `check=bounds`: indices, and the coordinates of texels.

use naga::proc::{IndexableLength, TypeResolution};
use naga::{ArraySize, Expression as Ir, Statement, TypeInner};

use crate::instrument::analysis::ir::{Root, Value};
use crate::instrument::analysis::range::Ranges;
use crate::instrument::plan::finding::{Finding, U32};
use crate::instrument::plan::hook::{Check, CheckCall, Doubt, Hook};
use crate::instrument::plan::planner::{Planner, parameter};
use crate::instrument::syntax::tree::{Expression, ExpressionKind};
use crate::record::Kind;

pub fn plan(planner: &mut Planner) {
    let (ranges, mut lengths) = (Ranges::new(planner.facts), Vec::new());
    for expression in planner.expressions() {
        match &expression.kind {
            _ if !planner.checks(Kind::Bounds, expression.span) => {}
            ExpressionKind::Index { index, .. } => _ = check_index(planner, expression, index, &ranges, &mut lengths),
            _ if matches!(planner.source.built_in(expression), Some("textureLoad" | "textureStore")) => {
                _ = check_texel(planner, expression)
            }
            _ => {}
        }
    }
    for (number, length) in lengths.iter().enumerate() {
        planner.hook(planner.facts.syntax.id, Hook::Before(format!("let _dbg_len{number} = {length};")));
    }
}

/// Passes the index through a function that looks at it. `lengths` are read once, at the start of the function.
fn check_index(
    planner: &mut Planner,
    access: &Expression,
    text: &Expression,
    ranges: &Ranges,
    lengths: &mut Vec<String>,
) -> Option<()> {
    let (facts, analysis) = (planner.facts, planner.analysis);
    let (base, index) = match facts.ir.expressions[planner.operation(access)?] {
        Ir::Access { base, index } => (base, Some(index)),
        Ir::AccessIndex { base, .. } => (base, None),
        _ => return None,
    };
    let indexed = facts.data_type(base);
    let length = match (analysis.inner(&indexed), analysis.inner(&indexed).indexable_length(analysis.module())) {
        // Drivers work out such a length again at every use, even in a loop.
        (TypeInner::Array { size: ArraySize::Dynamic, .. }, _) => {
            let length = planner.length(&outer_path(planner, base)?, &indexed)?;
            if !lengths.contains(&length) {
                lengths.push(length.clone());
            }
            format!("_dbg_len{}", lengths.iter().position(|known| *known == length)?)
        }
        // naga has checked a constant index against a constant length.
        (_, Ok(IndexableLength::Known(length))) if ranges.most(index?).is_some_and(|most| most < length) => {
            return None;
        }
        _ => planner.length("", &indexed)?,
    };
    let ty = index.map_or(U32, |index| facts.ty(index).clone());
    let finding = Finding::default()
        .value(planner, &format!("{}: index ", planner.source.excerpt(access.span)), "index", "_dbg_a1", &ty)
        .value(planner, " is out of bounds for length ", "length", "_dbg_a0", &U32)
        .text("; compare it with the length first");
    let outside = "u32(_dbg_a1) >= _dbg_a0";
    let (name, judge) = planner.judge(Kind::Bounds, access.span, outside, finding);
    if index.is_none() {
        // naga keeps no type for a constant index.
        planner.hook(text.id, Hook::Around("u32(".into(), ")".into()));
    }
    let check = Check {
        name,
        call: CheckCall::Through(vec![length]),
        parameters: vec![U32, ty.clone()],
        locals: Vec::new(),
        ending: ("return _dbg_a1;".into(), Some(ty)),
        doubt: Doubt { tests: vec![outside.into()], ..Doubt::default() },
        judge,
    };
    planner.hook(text.id, Hook::Check(Box::new(check)));
    Some(())
}

/// The text for a global, a pointer parameter, or a member of one. Only those can be arrays of no fixed length.
fn outer_path(planner: &Planner, pointer: Value) -> Option<String> {
    let facts = planner.facts;
    let name = |root| facts.declaration(root).map(|id| planner.source.output_name(id));
    match facts.ir.expressions[pointer] {
        Ir::GlobalVariable(global) => name(Root::Global(global)).map(str::to_owned),
        Ir::FunctionArgument(position) => name(Root::Parameter(position)).map(|name| format!("(*{name})")),
        Ir::AccessIndex { base, index } => match planner.analysis.inner(&facts.data_type(base)) {
            TypeInner::Struct { members, .. } => {
                Some(format!("{}.{}", outer_path(planner, base)?, members[index as usize].name.as_ref()?))
            }
            _ => None,
        },
        _ => None,
    }
}

/// Calls `textureLoad` or `textureStore` through a function that looks at the arguments first.
fn check_texel(planner: &mut Planner, call: &Expression) -> Option<()> {
    let (facts, function) = (planner.facts, planner.source.built_in(call)?);
    let (image, coordinate, rest, result) = if function == "textureLoad" {
        let value = planner.operation(call)?;
        let Ir::ImageLoad { image, coordinate, array_index, sample, level } = facts.ir.expressions[value] else {
            return None;
        };
        (image, coordinate, [array_index, level, sample, None], Some(facts.ty(value).clone()))
    } else {
        let Statement::ImageStore { image, coordinate, array_index, value } =
            *planner.found(facts.join().call(call), call.span)?
        else {
            return None;
        };
        (image, coordinate, [array_index, None, None, Some(value)], None)
    };
    // naga takes passing a texture for reading it, and stores only to one that is named.
    let (texture, is_passed) = match facts.ir.expressions[image] {
        Ir::FunctionArgument(_) => (parameter(0), true),
        Ir::GlobalVariable(_) => (outer_path(planner, image)?, false),
        _ => return None,
    };
    let values: Vec<_> =
        is_passed.then_some(image).into_iter().chain([coordinate]).chain(rest.into_iter().flatten()).collect();
    let passed: Vec<_> = (usize::from(is_passed)..values.len()).map(parameter).collect();

    let (size_type, axes) = match *facts.inner(coordinate) {
        TypeInner::Vector { size, .. } => {
            (naga::Scalar::U32.to_inner_vector(size), &[".x", ".y", ".z"][..size as usize])
        }
        _ => (TypeInner::Scalar(naga::Scalar::U32), &[""][..]),
    };
    let (size_type, mut size, mut locals) =
        (TypeResolution::Value(size_type), format!("textureDimensions({texture})"), Vec::new());
    let mut outside: Vec<_> =
        axes.iter().map(|axis| format!("(u32({}{axis}) >= _dbg_size{axis})", passed[0])).collect();
    let lead = format!("{}: out of bounds at texel ", planner.source.excerpt(call.span));
    let mut finding = Finding::default().value(planner, &lead, "texel", &passed[0], facts.ty(coordinate));
    finding = finding.value(planner, " of ", "size", "_dbg_size", &size_type);
    let counts = [("layer", "textureNumLayers"), ("level", "textureNumLevels"), ("sample", "textureNumSamples")];
    let indices = rest.into_iter().zip(counts).filter_map(|(value, count)| Some((value?, count)));
    for (index, (value, (what, function))) in passed[1..].iter().zip(indices) {
        let count = format!("_dbg_{what}s");
        if what == "level" {
            // A level that does not exist has no size, so the message gives that of level 0.
            size = format!("textureDimensions({texture}, u32({index}) * u32(u32({index}) < {count}))");
        }
        outside.push(format!("(u32({index}) >= {count})"));
        finding = finding.value(planner, &format!(", {what} "), what, index, facts.ty(value));
        finding = finding.value(planner, " of ", &format!("{what}s"), &count, &U32);
        locals.push((count, format!("{function}({texture})"), U32));
    }
    locals.push(("_dbg_size".into(), size, size_type));
    let outside = outside.join(" | ");
    let (name, judge) = planner.judge(Kind::Bounds, call.span, &outside, finding.text("; clamp it to the texture"));
    let access =
        format!("{}{function}({texture}, {});", if result.is_some() { "return " } else { "" }, passed.join(", "));
    let check = Check {
        name,
        call: CheckCall::Instead { skipped: usize::from(!is_passed) },
        parameters: values.iter().map(|&value| facts.ty(value).clone()).collect(),
        locals,
        ending: (access, result),
        doubt: Doubt { tests: vec![outside], ..Doubt::default() },
        judge,
    };
    planner.hook(call.id, Hook::Check(Box::new(check)));
    Some(())
}
