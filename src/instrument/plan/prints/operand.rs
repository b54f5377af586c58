//! How the arguments of a print get from the user's code to ours, each evaluated once and in order.

use naga::TypeInner;
use naga::proc::TypeResolution;

use crate::instrument::analysis::ir::{Root, Value};
use crate::instrument::analysis::shapes;
use crate::instrument::error::{Problem, Result};
use crate::instrument::plan::payload::Payload;
use crate::instrument::plan::planner::{Planner, parameter};
use crate::instrument::span::Span;
use crate::instrument::syntax::constants::is_abstract_integer;
use crate::instrument::syntax::tree::Expression;
use crate::record::{Kind, Level, Scalar};

/// A larger variable is read where it is, and only if the record is kept.
const COPIED_WORDS: usize = 64;

/// One evaluated operand.
pub struct Operand {
    /// What goes before and after its text.
    around: (&'static str, &'static str),
    /// The type of the data, behind any pointer.
    pub ty: TypeResolution,
    /// Whether we get a pointer to the data.
    borrowed: bool,
}

/// What an operand's text stands for.
#[derive(Clone, Copy, PartialEq)]
pub enum Given {
    Value,
    /// A variable, or a part of one.
    Reference,
    Pointer,
}

impl Operand {
    pub fn value(ty: TypeResolution) -> Self {
        Self { around: ("", ""), ty, borrowed: false }
    }

    /// `copied_words` is the most words that are worth copying.
    pub fn new(planner: &Planner, ty: TypeResolution, given: Given, copied_words: usize) -> Self {
        let (module, is_pointer) = (planner.analysis.module(), given == Given::Pointer);
        if let TypeInner::Atomic(scalar) = *planner.analysis.inner(&ty) {
            let around = (if is_pointer { "atomicLoad(" } else { "atomicLoad(&" }, ")");
            return Self { around, ..Self::value(TypeResolution::Value(TypeInner::Scalar(scalar))) };
        }
        let is_small = shapes::shape(module, &ty)
            .is_ok_and(|shape| shape.fixed_words().is_some_and(|words| words <= copied_words));
        let borrowed =
            given != Given::Value && !(is_small && planner.analysis.inner(&ty).is_constructible(&module.types));
        let before = match (is_pointer, borrowed) {
            (true, false) => "*",
            (false, true) => "&",
            _ => "",
        };
        Self { around: (before, ""), ty, borrowed }
    }

    pub fn variable(planner: &Planner, ty: TypeResolution, given: Given) -> Self {
        Self::new(planner, ty, given, COPIED_WORDS)
    }

    /// The data of the operand at this position.
    pub fn path(&self, position: usize) -> String {
        if self.borrowed { format!("(*{})", parameter(position)) } else { parameter(position) }
    }
}

/// An operand's text, and naga's value for it.
pub type Argument<'a> = (&'a Expression, Value);

/// Decides how to take an argument. `later` are those that are evaluated after it.
pub fn take(planner: &Planner, (text, value): Argument, sliced: bool, later: &[Argument]) -> Result<Operand> {
    let facts = planner.facts;
    let ty = facts.data_type(value);
    let given = match facts.inner(value).pointer_space() {
        Some(_) if planner.source.pointee(text).is_some() => Given::Pointer,
        _ if facts.inner(value).pointer_space().is_some() || facts.reference(value).is_some() => Given::Reference,
        _ => Given::Value,
    };
    let mut leaf = planner.analysis.inner(&ty);
    while let TypeInner::Array { base, .. } = leaf {
        leaf = &planner.analysis.module().types[*base].inner;
    }
    if leaf.scalar() == Some(naga::Scalar::F32) && is_abstract_integer(planner.source, text) {
        // naga would round it to an `f32`.
        let problem = Problem::call(text.span, "this integer fits neither `i32` nor `u32`");
        return Err(problem.fix("give it the suffix `li` or `lu` for 64 bits, or `f` for a float"));
    }
    let changed_by = later.iter().find(|(later, _)| given != Given::Value && may_change(planner, later, text));
    let copied_words = match changed_by {
        Some(_) => usize::MAX,
        None if sliced => 4,
        None => COPIED_WORDS,
    };
    match (Operand::new(planner, ty, given, copied_words), changed_by) {
        (Operand { borrowed: true, .. }, Some((later, _))) => {
            let mut problem = Problem::call(text.span, "this cannot be copied, and a later argument may change it");
            problem.labels.push((later.span, "the later argument".into()));
            Err(problem.fix("print the two in separate calls"))
        }
        (operand, _) => Ok(operand),
    }
}

/// Whether evaluating `later` may write to the variable that `path` leads into.
fn may_change(planner: &Planner, later: &Expression, path: &Expression) -> bool {
    let Planner { source, analysis, .. } = planner;
    let Some(variable) = source.root(path) else { return false };
    later.any(&mut |call| {
        let lent = |position: usize| {
            call.operands().nth(position).and_then(|argument| source.root(argument)) == Some(variable)
        };
        match (analysis.callee(call), source.built_in(call)) {
            (Some(callee), _) => analysis.effects[callee].writes.keys().any(|&written| match written {
                // A pointer parameter may lead to any global.
                Root::Global(global) => match planner.facts.root(variable) {
                    Some(Root::Parameter(_)) => true,
                    root => root == Some(Root::Global(global)),
                },
                Root::Parameter(position) => lent(position as usize),
                Root::Local(_) => false,
            }),
            (None, Some(name)) => name.starts_with("atomic") && name != "atomicLoad" && lent(0),
            _ => false,
        }
    })
}

/// An argument that must be one of `wanted`. A number with no suffix takes the first that holds it.
pub fn take_scalar(planner: &Planner, (text, value): Argument, wanted: &[Scalar]) -> Result<(Scalar, Operand)> {
    let own = match *planner.facts.inner(value) {
        TypeInner::Scalar(scalar) => shapes::scalar(scalar),
        _ => None,
    };
    let holds = |scalar: &Scalar| match scalar {
        Scalar::U32 => planner.facts.integer(value).is_some_and(|number| number >= 0),
        _ => *scalar == Scalar::F32,
    };
    let converted =
        || wanted.iter().copied().find(holds).filter(|_| own.is_some() && is_abstract_integer(planner.source, text));
    let Some(scalar) = own.filter(|own| wanted.contains(own)).or_else(converted) else {
        let names: Vec<_> = wanted.iter().map(|scalar| format!("`{}`", scalar.name())).collect();
        let found = planner.analysis.spell(planner.facts.ty(value));
        let problem = Problem::call(text.span, format!("expected {}, found `{found}`", names.join(" or ")));
        return Err(problem.fix(format!("convert it with `{}(..)`; `console.log` prints any type", wanted[0].name())));
    };
    let naga_scalar = match scalar {
        Scalar::Bool => naga::Scalar::BOOL,
        Scalar::I32 => naga::Scalar::I32,
        Scalar::F32 => naga::Scalar::F32,
        _ => naga::Scalar::U32,
    };
    Ok((scalar, Operand::value(TypeResolution::Value(TypeInner::Scalar(naga_scalar)))))
}

/// The text before each operand, and after the last.
pub fn joints(
    operands: &[Operand],
    open: &str,
    lead: impl Fn(usize) -> String,
    comma: &str,
    close: &str,
) -> Vec<String> {
    let mut joints = vec![open.to_owned()];
    for (index, Operand { around: (before, after), .. }) in operands.iter().enumerate() {
        joints[index] += &format!("{}{}{before}", if index > 0 { comma } else { "" }, lead(index));
        joints.push((*after).to_owned());
    }
    joints[operands.len()] += close;
    joints
}

/// A print or an assert, while it is put together.
#[derive(Default)]
pub struct Print {
    pub operands: Vec<Operand>,
    /// Statements that clamp the bounds of its slices.
    pub bounds: String,
    pub payload: Payload,
}

impl Print {
    /// Makes the site, and gives the text round its operands, and whether that is a block.
    ///
    /// The code goes in a function where it can, and otherwise in place.
    pub fn finish(self, planner: &mut Planner, kind: Kind, level: Level, place: Span) -> Result<(Vec<String>, bool)> {
        let Self { operands, bounds, payload } = self;
        let (number, record) = planner.record(kind, level, place, payload)?;
        let code = if kind == Kind::Assert { format!("if !_dbg_a0 {{ {bounds}{record} }}") } else { bounds + &record };
        if operands.iter().any(|operand| operand.borrowed || !planner.analysis.can_pass(&operand.ty)) {
            let joints =
                joints(&operands, "{ ", |index| format!("let {} = ", parameter(index)), "; ", &format!("; {code} }}"));
            return Ok((joints, true));
        }
        let name = format!("_dbg_{kind}{number}");
        let types: Vec<_> = operands.iter().map(|operand| operand.ty.clone()).collect();
        planner.define_function(&name, &types, None, &code);
        Ok((joints(&operands, &format!("{name}("), |_| String::new(), ", ", ")"), false))
    }
}
