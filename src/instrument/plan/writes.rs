//! What a statement writes, and where: the part of steps and of `watch` that finds out.
//!
//! An index is noted as it is evaluated, and so is a value on its way to shared memory. To read either again could give
//! what another invocation wrote.

use naga::proc::TypeResolution;
use naga::{AddressSpace, Expression as Ir, ScalarKind};

use super::hook::Hook;
use super::payload::Payload;
use super::planner::{Planner, function_text};
use crate::instrument::analysis::ir::Root;
use crate::instrument::analysis::shapes;
use crate::instrument::edits::Edits;
use crate::instrument::span::Span;
use crate::instrument::syntax::tree::{
    DeclarationId, DeclarationKind, Expression, ExpressionKind, NodeId, Statement, StatementKind,
};
use crate::record::{Piece, Scalar, Shape};

/// When some code of ours runs.
#[derive(Clone)]
pub enum Moment {
    /// Before a statement, or at the start of a function.
    Before(NodeId),
    After(NodeId),
    /// Once an expression of this type has its value, which the code knows as `_dbg_a0`. It sees no local names.
    Through(NodeId, TypeResolution),
    /// Before a condition is evaluated.
    Ahead(NodeId),
    /// At the top of a loop's body.
    Trip(NodeId),
}

/// A part of a variable, or of what a pointer parameter points to. A `let` of a pointer is seen through.
pub struct Target {
    pub variable: DeclarationId,
    pub parts: Vec<Part>,
    pub shape: Shape,
}

pub enum Part {
    /// With its position, and its text.
    Fixed(u32, String),
    /// An index, with the variable that holds its bits.
    Index(String, Scalar),
}

/// A store, or an atomic that changes memory.
pub struct Write {
    pub target: Target,
    /// The code for what was written, at that moment.
    pub value: String,
    pub moment: Moment,
    pub place: Span,
}

/// A message, with the code for each of its values.
#[derive(Default)]
pub struct Message {
    pub payload: Payload,
    pub values: Vec<String>,
}

impl Message {
    pub fn text(mut self, text: &str) -> Self {
        self.payload.text(text);
        self
    }

    pub fn value(mut self, name: &str, code: &str, shape: Shape) -> Self {
        self.payload.pieces.push(Piece::Value(None));
        self.unshown(name, code, shape)
    }

    pub fn unshown(mut self, name: &str, code: &str, shape: Shape) -> Self {
        self.payload.note(shape, name.to_owned());
        self.values.push(code.to_owned());
        self
    }
}

impl Planner<'_, '_> {
    /// Runs whole statements at a moment.
    pub fn at(&mut self, moment: Moment, code: &str) {
        match moment {
            Moment::Before(node) => self.hook(node, Hook::Before(format!("{{ {code}}}"))),
            Moment::After(node) => self.hook(node, Hook::After(format!("{{ {code}}}"))),
            Moment::Through(node, ty) => {
                let code = format!("{code}return _dbg_a0;");
                let function = function_text(self.analysis, std::slice::from_ref(&ty), Some(&ty), &code);
                let name = self.generated.share("fn", "through", function);
                self.hook(node, Hook::Around(format!("{name}("), ")".into()));
            }
            Moment::Ahead(node) => {
                let name = self.generated.share("fn", "ahead", format!("() -> bool {{ {code}return true; }}"));
                self.hook(node, Hook::Around(format!("({name}() & ("), "))".into()));
            }
            Moment::Trip(node) => {
                let known = self.plan.hooks.iter_mut().find_map(|(at, hook)| match hook {
                    Hook::Loop(hook) if *at == node => Some(hook),
                    _ => None,
                });
                match known {
                    Some(hook) => hook.top += &format!(" {code}"),
                    None => {
                        self.hook(node, Hook::Loop(Default::default()));
                        self.at(moment, code);
                    }
                }
            }
        }
    }

    /// The name of a variable that gets an expression's value, of type `ty`, each time that it is evaluated.
    fn note(&mut self, expression: &Expression, ty: &str, converts: bool) -> String {
        let (variable, function) = (noted(expression), format!("_dbg_noting{}", expression.id.0));
        if self.plan.noted.insert(expression.id) {
            self.generated.define(&variable, format!("var<private> {variable}: {ty};"));
            let code = format!("fn {function}(_dbg_a0: {ty}) -> {ty} {{ {variable} = _dbg_a0; return _dbg_a0; }}");
            self.generated.define(&function, code);
            let (open, close) = if converts { (format!("{function}({ty}("), "))") } else { (function + "(", ")") };
            self.hook(expression.id, Hook::Around(open, close.into()));
        }
        variable
    }

    /// The shape of a variable's data, and its address space if it has one.
    pub fn contents(&self, variable: DeclarationId) -> Option<(Shape, Option<AddressSpace>)> {
        let (ty, space) = self.facts.contents(self.facts.root(variable)?);
        Some((shapes::shape(self.analysis.module(), &ty).ok()?, space))
    }

    /// Where a path or a pointer leads, if that is data.
    pub fn target(&mut self, path: &Expression) -> Option<Target> {
        let source = self.source;
        let Some(base) = path.base() else {
            let variable = path.name()?;
            return match source[variable].kind {
                DeclarationKind::Let => self.target(source.value(variable)?),
                _ => Some(Target { variable, parts: Vec::new(), shape: self.contents(variable)?.0 }),
            };
        };
        let mut target = self.target(base)?;
        let (part, shape) = match (&path.kind, target.shape.clone()) {
            (ExpressionKind::Member { name, .. }, shape) => {
                let name = &source.text[*name];
                let position = match &shape {
                    Shape::Struct { members, .. } => members.iter().position(|member| member.name == name)?,
                    _ => "xyzw".find(name).or("rgba".find(name)).filter(|_| name.len() == 1)?,
                };
                (Part::Fixed(position as u32, format!(".{name}")), shape.part(position as u32)?.1.clone())
            }
            (ExpressionKind::Index { index, .. }, shape) => (self.index(path, index), shape.part(0)?.1.clone()),
            _ => return Some(target),
        };
        target.parts.push(part);
        Some(Target { shape, ..target })
    }

    fn index(&mut self, access: &Expression, index: &Expression) -> Part {
        let facts = self.facts;
        let is_signed = match facts.join().operation(access).runtime().map(|value| &facts.ir.expressions[value]) {
            Some(&Ir::AccessIndex { index, .. }) => return Part::Fixed(index, format!("[{index}]")),
            Some(&Ir::Access { index, .. }) => facts.inner(index).scalar_kind() == Some(ScalarKind::Sint),
            _ => false,
        };
        Part::Index(self.note(index, "u32", true), if is_signed { Scalar::I32 } else { Scalar::U32 })
    }

    /// What an assignment writes.
    pub fn assignment(&mut self, statement: &Statement) -> Option<Write> {
        let StatementKind::Assign { target: whole, operator, value, .. } = &statement.kind else { return None };
        // A swizzle of several components is told as all of its vector.
        let (path, target) = match self.target(whole) {
            Some(target) => (whole, target),
            None => whole.bare().base().and_then(|base| Some((base, self.target(base)?)))?,
        };
        let root = self.facts.root(target.variable)?;
        let is_passed =
            operator.is_none() && path.id == whole.id && root.is_shared(self.analysis.module(), self.facts.ir);
        let value = match (value, self.facts.data_type_of(path)) {
            (Some(value), Some(ty)) if is_passed => self.note(value, &self.analysis.spell(&ty), false),
            _ => format!("({})", self.noted_path(path)),
        };
        Some(Write { target, value, moment: Moment::After(statement.id), place: statement.span })
    }

    /// A path's text, with the variables that hold its indices.
    pub fn noted_path(&self, path: &Expression) -> String {
        let mut edits = Edits::default();
        for index in path.indices().into_iter().filter(|index| self.plan.noted.contains(&index.id)) {
            edits.replace(index.span, noted(index));
        }
        self.source.copy_with(path.span, edits)
    }

    /// The pointer through which a call of an atomic built-in writes.
    pub fn atomic_pointer<'e>(&self, call: &'e Expression) -> Option<&'e Expression> {
        let name = self.source.built_in(call)?;
        call.operands().next().filter(|_| name.starts_with("atomic") && name != "atomicLoad")
    }

    /// What a call of an atomic built-in leaves in memory. It is worked out from the result, which no other can change.
    pub fn atomic(&mut self, statement: &Statement, call: &Expression) -> Option<Write> {
        let (target, operation) = (self.target(self.atomic_pointer(call)?)?, self.source.built_in(call)?);
        // Devices with few 64-bit atomics give no result.
        let Shape::Scalar(scalar) = target.shape else { return None };
        let (ty, place) = (naga_type(scalar).filter(|_| scalar.bytes() == 4)?, call.span);
        let operand = self.note(call.operands().last()?, scalar.name(), false);
        let (through, after) = (Moment::Through(call.id, ty), Moment::After(statement.id));
        let (value, moment) = match (&operation["atomic".len()..], &statement.kind) {
            ("Store", _) => (operand, after),
            ("Exchange", _) => (operand, through),
            ("Add", _) => (format!("(_dbg_a0 + {operand})"), through),
            ("Sub", _) => (format!("(_dbg_a0 - {operand})"), through),
            ("And", _) => (format!("(_dbg_a0 & {operand})"), through),
            ("Or", _) => (format!("(_dbg_a0 | {operand})"), through),
            ("Xor", _) => (format!("(_dbg_a0 ^ {operand})"), through),
            ("Min", _) => (format!("min(_dbg_a0, {operand})"), through),
            ("Max", _) => (format!("max(_dbg_a0, {operand})"), through),
            // No function can take the result of a compare-and-exchange, whose type has no name.
            (_, StatementKind::Declare { declaration, value: Some(value) }) if value.id == call.id => {
                let result = self.source.output_name(*declaration);
                (format!("select({result}.old_value, {operand}, {result}.exchanged)"), after)
            }
            _ => return None,
        };
        Some(Write { target, value, moment, place })
    }

    /// Adds a target as the user would write it, such as `tile[2].x`, with its indices as values.
    pub fn name_target(&self, message: Message, target: &Target) -> Message {
        let is_pointer = matches!(self.facts.root(target.variable), Some(Root::Parameter(_)));
        let start = message.text(if is_pointer && target.parts.is_empty() { "*" } else { "" });
        target.parts.iter().fold(start.text(self.source.name(target.variable)), |message, part| match part {
            Part::Fixed(_, text) => message.text(text),
            Part::Index(code, scalar) => message.text("[").value("index", code, Shape::Scalar(*scalar)).text("]"),
        })
    }

    /// `tile[2] = 12`
    pub fn describe(&self, Write { target, value, .. }: &Write) -> Message {
        let name = self.source.name(target.variable);
        self.name_target(Message::default(), target).text(" = ").value(name, value, target.shape.clone())
    }
}

fn noted(expression: &Expression) -> String {
    format!("_dbg_noted{}", expression.id.0)
}

pub fn naga_type(scalar: Scalar) -> Option<TypeResolution> {
    let scalar = match scalar {
        Scalar::Bool => naga::Scalar::BOOL,
        Scalar::I32 => naga::Scalar::I32,
        Scalar::U32 => naga::Scalar::U32,
        Scalar::F32 => naga::Scalar::F32,
        _ => return None,
    };
    Some(TypeResolution::Value(naga::TypeInner::Scalar(scalar)))
}
