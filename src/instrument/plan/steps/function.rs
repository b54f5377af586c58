//! Walks a function in the order in which it runs, and gives each statement its steps.

use naga::proc::TypeResolution;
use naga::{AddressSpace, Expression as Ir};
use rustc_hash::{FxHashMap, FxHashSet};

use super::stream::{LAST_POSITION, Stream};
use super::variables::Variables;
use crate::instrument::analysis::ir::{FunctionId, Root};
use crate::instrument::analysis::{effects, shapes};
use crate::instrument::plan::hook::Hook;
use crate::instrument::plan::planner::Planner;
use crate::instrument::plan::writes::{Message, Moment, Part, Write, naga_type};
use crate::instrument::span::Span;
use crate::instrument::syntax::calls::DebugCall;
use crate::instrument::syntax::constants::is_constant;
use crate::instrument::syntax::tree::{
    BinaryOperator, Block, DeclarationId, DeclarationKind, Expression, ExpressionKind, Loop, Statement, StatementKind,
};
use crate::record::debug_info::{Event, Path, Space, Step};
use crate::record::{Kind, Level, Piece, Scalar, Shape, Site, Value};

/// A larger uniform is not recorded, and the zeros of a larger variable are not spelled out.
const MOST_SHOWN_WORDS: usize = 64;

/// What the steps of a module's functions share.
#[derive(Default)]
pub struct Steps {
    pub variables: Variables,
    /// The [`Stream::peak`] of each function that has steps, or calls one that does.
    peaks: FxHashMap<FunctionId, usize>,
    staged_words: usize,
}

impl Steps {
    /// Its hooks go round those of every other feature, so it is planned last.
    pub fn plan(&mut self, planner: &mut Planner) {
        let (facts, analysis) = (planner.facts, planner.analysis);
        let is_chosen = planner.is_chosen(facts.syntax.span);
        let calls_steps = analysis.effects[facts.id].callees.iter().any(|callee| self.peaks.contains_key(callee));
        if !planner.options.steps || !(is_chosen || calls_steps) {
            return;
        }
        let is_called_blindly = analysis.functions.iter().any(|(syntax, ..)| !planner.is_chosen(syntax.span));
        let mut walk = Walk { planner, steps: self, stream: Stream::default(), visible: None, opens: false };
        if is_chosen || facts.entry_point().is_some() {
            walk.enter(is_chosen);
        }
        if is_chosen {
            walk.body();
        }
        let (peak, words) = if is_chosen || facts.entry_point().is_some() {
            walk.stream.finish(planner, is_called_blindly)
        } else {
            (LAST_POSITION, 0)
        };
        self.staged_words = self.staged_words.max(words);
        planner.generated.constant("STAGED_WORDS", format!("{}u", self.staged_words.max(1)));
        self.peaks.insert(facts.id, peak);
    }
}

struct Walk<'w, 'p, 'a> {
    planner: &'w mut Planner<'p, 'a>,
    steps: &'w mut Steps,
    stream: Stream,
    /// The last variable in scope.
    visible: Option<usize>,
    /// Whether the next step is the first of its statement.
    opens: bool,
}

fn is_small(shape: &Shape) -> bool {
    shape.fixed_words().is_some_and(|words| words <= MOST_SHOWN_WORDS)
}

fn text(text: &str) -> Message {
    Message::default().text(text)
}

impl<'a> Walk<'_, '_, 'a> {
    fn site(&mut self, level: Level, place: Span, event: Event, message: &Message) -> usize {
        let (function, opens) = (self.planner.facts.id, std::mem::take(&mut self.opens));
        let step = Some(Step { event, function, visible: self.visible, opens, goes_on: false });
        let (shapes, names) = (message.payload.shapes.clone(), message.payload.names.clone());
        let site = self.planner.new_site(Kind::Step, level, place);
        self.planner.add_site(Site { shapes, names, pieces: message.payload.pieces.clone(), step, ..site })
    }

    fn step(&mut self, place: Span, moment: Moment, event: Event, message: Message) {
        let shapes = if event == Event::Branch { &[][..] } else { &message.payload.shapes };
        self.stream.prepare(self.planner, shapes);
        let site = self.site(Level::Info, place, event, &message);
        self.stream.add(self.planner, site, moment, &shapes.iter().zip(&message.values).collect::<Vec<_>>());
    }

    /// A step that only shows its own text.
    fn plain(&mut self, place: Span, moment: Moment) {
        self.step(place, moment, Event::Plain, text(&self.planner.source.excerpt(place)));
    }

    fn end_run(&mut self) {
        self.stream.end_run(self.planner);
    }

    fn declare(&mut self, id: DeclarationId, shape: Shape, space: Space) -> usize {
        self.steps.variables.declare(self.planner, id, (shape, space), self.visible)
    }

    fn enter(&mut self, is_chosen: bool) {
        let Planner { source, facts, .. } = *self.planner;
        let (function, place) = (facts.syntax, source[facts.syntax.declaration].name);
        if facts.entry_point().is_some() {
            let cut = self.site(Level::Warn, place, Event::Cut, &text("the recording stops here, before the end"));
            let begin = Hook::Before(format!("_dbg_begin_steps({cut}u, {}u);", cut + 1));
            self.planner.plan.hooks.insert(0, (function.id, begin));
        }
        let (mut message, mut parameters) = (text(source.name(function.declaration)).text("("), Vec::new());
        for (position, &id) in function.parameters.iter().enumerate() {
            message = message.text(if position > 0 { ", " } else { "" }).text(source.name(id));
            let Some((shape, pointed)) = self.planner.contents(id) else { continue };
            if pointed.is_none() {
                message = message.text(" = ").value(source.name(id), source.output_name(id), shape.clone());
            }
            parameters.push(self.declare(id, shape, pointed.map_or(Space::Local, |_| Space::Pointer)));
            self.visible = parameters.last().copied();
        }
        message = message.text(")");
        if facts.entry_point().is_some() {
            let first = ": the first to run; choose another with invocation=, pixel= or vertex=";
            message.payload.pieces.push(Piece::Choice(vec![String::new(), first.into()]));
            message = message.unshown("is_first", "u32(_dbg_out.chosen == 0u)", Shape::Scalar(Scalar::U32));
        }
        let visible = self.visible.take();
        self.step(place, Moment::Before(function.id), Event::Enter(parameters), message);
        self.visible = visible;
        if facts.entry_point().is_some() && is_chosen {
            self.module_variables(place);
        }
    }

    /// The privates and the uniforms that an entry point starts with.
    fn module_variables(&mut self, place: Span) {
        let Planner { source, facts, analysis, .. } = *self.planner;
        let reached = effects::reached(&analysis.effects, [facts.id]).into_iter().zip(&analysis.functions);
        let expressions =
            reached.filter(|(is_reached, _)| *is_reached).flat_map(|(_, (_, ir, _))| ir.expressions.iter());
        let global = |(_, expression): (_, &_)| if let Ir::GlobalVariable(it) = *expression { Some(it) } else { None };
        let used: FxHashSet<_> = expressions.filter_map(global).collect();
        for (handle, global) in analysis.module().global_variables.iter().filter(|(handle, _)| used.contains(handle)) {
            let Some(id) = facts.declaration(Root::Global(handle)) else { continue };
            let is_hidden =
                facts.syntax.parameters.iter().any(|&own| source.output_name(own) == source.output_name(id));
            let is_wanted = |shape: &Shape| match global.space {
                AddressSpace::Private => !is_hidden || global.init.is_none(),
                AddressSpace::Uniform | AddressSpace::Immediate => !is_hidden && is_small(shape),
                _ => false,
            };
            if let Some((shape, _)) = self.planner.contents(id).filter(|(shape, _)| is_wanted(shape))
                && let Some(number) = self.steps.variables.number(self.planner, id)
            {
                let is_zero = global.space == AddressSpace::Private && global.init.is_none();
                self.initial(place, Moment::Before(facts.syntax.id), (id, number), shape, is_zero);
            }
        }
    }

    fn initial(
        &mut self,
        place: Span,
        moment: Moment,
        (id, variable): (DeclarationId, usize),
        shape: Shape,
        is_zero: bool,
    ) {
        let (name, code) = (self.planner.source.name(id), self.planner.source.output_name(id));
        let message = text(name).text(" = ");
        if is_zero {
            let zeros = Value::take(&shape, &mut &[0; MOST_SHOWN_WORDS][..]).map(|zeros| zeros.to_string());
            self.step(place, moment, Event::Zero(variable), message.text(zeros.as_deref().unwrap_or("all zeros")));
        } else {
            let event = Event::Write(Path { variable, parts: Vec::new() });
            self.step(place, moment, event, message.value(name, code, shape));
        }
    }

    fn body(&mut self) {
        let function = self.planner.facts.syntax;
        let (statements, end) = (&function.body.statements, function.body.inside.end);
        statements.iter().for_each(|statement| self.statement(statement));
        let moment = match statements.last() {
            _ if function.returns => return,
            Some(Statement { kind: StatementKind::Return(_) | StatementKind::Discard, .. }) => return,
            Some(last) => Moment::After(last.id),
            None => Moment::Before(function.id),
        };
        self.opens = true;
        self.step(Span::new(end, end + 1), moment, Event::Return, text("return"));
        self.stream.leave(self.planner);
    }

    fn block(&mut self, block: &'a Block) {
        let visible = self.visible;
        block.statements.iter().for_each(|statement| self.statement(statement));
        self.end_run();
        self.visible = visible;
    }

    /// Blocks of which one runs, or none.
    fn branch(&mut self, block: &'a Block) -> usize {
        let before = self.stream.position;
        self.block(block);
        std::mem::replace(&mut self.stream.position, before)
    }

    fn statement(&mut self, statement: &'a Statement) {
        let (source, place, before) = (self.planner.source, statement.span, Moment::Before(statement.id));
        self.opens = true;
        match &statement.kind {
            StatementKind::ConstAssert => {}
            StatementKind::Declare { declaration, .. }
                if matches!(source[*declaration].kind, DeclarationKind::Const) => {}
            StatementKind::Declare { declaration, value } => {
                self.calls(statement, value.iter().collect(), place, before);
                self.declaration(statement, *declaration, value.as_ref());
            }
            StatementKind::Assign { .. } => {
                self.calls(statement, statement.expressions().collect(), place, before);
                match self.planner.assignment(statement) {
                    Some(write) => self.write(write),
                    None => self.plain(place, Moment::After(statement.id)),
                }
            }
            StatementKind::Phony(whole) | StatementKind::Call(whole) => {
                let debug_call = DebugCall::recognise(source, statement).ok().flatten();
                self.calls(statement, debug_call.map_or(vec![whole], |call| call.operands()), place, before.clone());
                if self.opens {
                    self.plain(place, before);
                }
                if source.built_in(whole).is_some_and(|name| name.ends_with("Barrier")) {
                    self.stream.barrier(self.planner);
                }
            }
            StatementKind::If { arms, otherwise } => {
                let mut position = 0;
                for (condition, block) in arms {
                    self.condition(statement, condition);
                    position = position.max(self.branch(block));
                }
                otherwise.iter().for_each(|block| self.block(block));
                self.stream.position = self.stream.position.max(position);
            }
            StatementKind::Switch { selector, cases, .. } => {
                self.calls(statement, vec![selector], selector.span, before.clone());
                let ty = self.planner.facts.data_type_of(selector).filter(|_| !is_constant(source, selector));
                let lead = format!("switch {}", source.excerpt(selector.span));
                match ty.and_then(|ty| Some((self.shape(&ty)?, ty))) {
                    Some((shape, ty)) => {
                        let message = text(&lead).text(": ").value("selector", "_dbg_a0", shape);
                        self.step(selector.span, Moment::Through(selector.id, ty), Event::Plain, message);
                    }
                    None if self.opens => self.step(selector.span, before, Event::Plain, text(&lead)),
                    None => {}
                }
                self.end_run();
                self.left_anywhere(|walk| cases.iter().for_each(|block| _ = walk.branch(block)));
            }
            StatementKind::Block(block) => self.block(block),
            StatementKind::Continuing(block) => {
                self.end_run();
                self.stream.position = self.stream.peak;
                self.block(block);
            }
            StatementKind::Loop(looped) => self.looped(statement, looped),
            StatementKind::BreakIf(condition) => self.condition(statement, condition),
            StatementKind::Return(value) => {
                self.calls(statement, value.iter().collect(), place, before.clone());
                let ty = self.planner.facts.ir.result.as_ref().map(|result| TypeResolution::Handle(result.ty));
                let (moment, message) = match (value, ty.and_then(|ty| Some((self.shape(&ty)?, ty)))) {
                    (Some(value), Some((shape, ty))) => {
                        (Moment::Through(value.id, ty), text("return ").value("result", "_dbg_a0", shape))
                    }
                    (Some(_), None) => return self.end_run(),
                    (None, _) => (before, text("return")),
                };
                self.step(place, moment, Event::Return, message);
                self.stream.leave(self.planner);
            }
            StatementKind::Break | StatementKind::Continue | StatementKind::Discard => {
                self.plain(place, before);
                self.end_run();
            }
        }
    }

    fn shape(&self, ty: &TypeResolution) -> Option<Shape> {
        shapes::shape(self.planner.analysis.module(), ty).ok()
    }

    fn declaration(&mut self, statement: &Statement, id: DeclarationId, value: Option<&Expression>) {
        let Planner { source, facts, .. } = *self.planner;
        let (place, after) = (statement.span, Moment::After(statement.id));
        if let Some(pointer) = value.filter(|value| source.pointee(value).is_some()) {
            let target = self.planner.target(pointer);
            let Some((path, target)) = target.and_then(|it| Some((self.steps.variables.path(self.planner, &it)?, it)))
            else {
                return self.plain(place, after);
            };
            let message = self.planner.name_target(text(source.name(id)).text(" = &"), &target);
            let number = self.declare(id, target.shape, Space::Pointer);
            self.step(place, after, Event::Point(number, path), message);
            return self.visible = Some(number);
        }
        let shape = match facts.answer(statement).first() {
            Some(&value) => self.shape(facts.ty(value)),
            None => self.planner.contents(id).map(|(shape, _)| shape),
        };
        let Some(shape) = shape else { return self.plain(place, after) };
        let number = self.declare(id, shape.clone(), Space::Local);
        self.initial(place, after, (id, number), shape, value.is_none());
        self.visible = Some(number);
    }

    fn write(&mut self, write: Write) {
        let event = self.steps.variables.path(self.planner, &write.target).map_or(Event::Plain, Event::Write);
        let message = self.planner.describe(&write);
        self.step(write.place, write.moment, event, message);
    }

    fn condition(&mut self, statement: &Statement, condition: &'a Expression) {
        self.opens = true;
        self.calls(statement, vec![condition], condition.span, Moment::Ahead(condition.id));
        let quoted = self.planner.source.excerpt(condition.span);
        let message = text(&quoted).text(" is ").value(&quoted, "_dbg_a0", Shape::Scalar(Scalar::Bool));
        if let Some(ty) = naga_type(Scalar::Bool) {
            self.step(condition.span, Moment::Through(condition.id, ty), Event::Branch, message);
            self.stream.branch(self.planner);
        }
    }

    fn looped(&mut self, statement: &'a Statement, looped: &'a Loop) {
        let visible = self.visible;
        looped.init().into_iter().for_each(|init| self.statement(init));
        self.end_run();
        // A guard can leave the loop before its first step.
        let before = std::mem::take(&mut self.stream.position);
        self.stream.must_drain = true;
        self.left_anywhere(|walk| {
            match &looped.condition {
                Some(condition) => walk.condition(statement, condition),
                None => {
                    walk.opens = true;
                    let keyword = walk.planner.source.tokens(statement.span)[0].span;
                    walk.step(keyword, Moment::Trip(statement.id), Event::Plain, text("loop"));
                }
            }
            walk.block(&looped.body);
            walk.stream.position = walk.stream.peak;
            looped.update().into_iter().for_each(|update| walk.statement(update));
            walk.end_run();
        });
        (self.stream.position, self.visible) = (self.stream.position.max(before), visible);
    }

    /// Walks code that a `break` can leave at any point.
    fn left_anywhere(&mut self, walk: impl FnOnce(&mut Self)) {
        let outer_peak = std::mem::replace(&mut self.stream.peak, self.stream.position);
        walk(self);
        (self.stream.position, self.stream.peak) = (self.stream.peak, self.stream.peak.max(outer_peak));
    }

    /// The steps inside some expressions: those of atomics, and those round calls. `ahead` is a moment before them all.
    fn calls(&mut self, statement: &Statement, expressions: Vec<&'a Expression>, place: Span, ahead: Moment) {
        let Planner { source, analysis, .. } = *self.planner;
        let (mut calls, mut may_skip) = (Vec::new(), false);
        for expression in expressions {
            expression.visit(&mut |part| {
                may_skip |= matches!(
                    part.kind,
                    ExpressionKind::Binary { operator: BinaryOperator::LogicalAnd | BinaryOperator::LogicalOr, .. }
                );
                if analysis.callee(part).is_some() || self.planner.atomic_pointer(part).is_some() {
                    calls.push(part);
                }
            });
        }
        // Where another feature moves a target's indices ahead of the statement, no step can come before their calls.
        let hoists = |(at, hook): &(_, Hook)| *at == statement.id && matches!(hook, Hook::HoistIndices);
        let is_hoisted = matches!(&statement.kind, StatementKind::Assign { target, .. }
            if calls.iter().any(|call| target.span.contains(call.span)) && self.planner.plan.hooks.iter().any(hoists));
        if !is_hoisted && calls.iter().any(|call| self.stream.must_drain || source.callee(call).is_some()) {
            self.plain(place, ahead);
        }
        for call in calls {
            self.end_run();
            let if_skipped = if may_skip { self.stream.position } else { 0 };
            match analysis.callee(call) {
                Some(callee) => self.call(statement, call, callee),
                None => self.planner.atomic(statement, call).into_iter().for_each(|write| self.write(write)),
            }
            self.end_run();
            self.stream.position = self.stream.position.max(if_skipped);
        }
    }

    fn call(&mut self, statement: &Statement, call: &Expression, callee: FunctionId) {
        let Planner { source, analysis, facts, .. } = *self.planner;
        let (syntax, ir, _) = analysis.functions[callee];
        let returned = match (&statement.kind, &ir.result) {
            (StatementKind::Call(whole), _) if whole.id == call.id => Moment::After(statement.id),
            (_, Some(result)) => Moment::Through(call.id, TypeResolution::Handle(result.ty)),
            (_, None) => return,
        };
        self.stream.call(returned.clone(), self.steps.peaks.get(&callee).copied().unwrap_or(0));

        let (is_recorded, writes) = (self.planner.is_chosen(syntax.span), &analysis.effects[callee].writes);
        let mut message = text("back from ").text(source.name(syntax.declaration));
        let (mut pointers, mut changed) = (Vec::new(), Vec::new());
        for ((position, argument), &parameter) in (0..).zip(call.operands()).zip(&syntax.parameters) {
            let Some(target) = source.pointee(argument).and_then(|_| self.planner.target(argument)) else { continue };
            let Some(path) = self.steps.variables.path(self.planner, &target) else { continue };
            match self.steps.variables.number(self.planner, parameter).filter(|_| is_recorded) {
                Some(parameter) => {
                    for part in &target.parts {
                        if let Part::Index(code, scalar) = part {
                            message = message.unshown("index", code, Shape::Scalar(*scalar));
                        }
                    }
                    pointers.push((parameter, path));
                }
                None => changed.extend(writes.contains_key(&Root::Parameter(position)).then_some(path.variable)),
            }
        }
        for &root in writes.keys().filter(|root| !is_recorded && matches!(root, Root::Global(_))) {
            changed.extend(facts.declaration(root).and_then(|id| self.steps.variables.number(self.planner, id)));
        }
        if !pointers.is_empty() || !changed.is_empty() {
            self.step(call.span, returned, Event::Back { pointers, changed }, message);
        }
    }
}
