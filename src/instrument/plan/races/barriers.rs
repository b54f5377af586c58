//! Counts who comes to each barrier, and outdates the shadow after it.
//!
//! Those who pass a barrier see whether all came. So do those who end without it: a driver may never let the others pass.

use super::Races;
use super::accesses::mark;
use super::shadow::strands;
use crate::instrument::plan::finding::U32;
use crate::instrument::plan::hook::Hook;
use crate::instrument::plan::payload::Payload;
use crate::instrument::plan::planner::Planner;
use crate::instrument::syntax::tree::{Expression, StatementKind};
use crate::record::{Kind, Level, Piece, Scalar, Shape, Site};

/// The code round one barrier.
struct Wrapping {
    arrival: String,
    /// A name for the function that follows the barrier, and its statements.
    name: String,
    code: String,
}

impl Races {
    pub(super) fn plan_barriers(&mut self, planner: &mut Planner) {
        if !planner.is_chosen(planner.facts.syntax.span) {
            return;
        }
        for statement in planner.statements() {
            let StatementKind::Call(call) = &statement.kind else { continue };
            match planner.source.built_in(call) {
                Some(barrier @ ("workgroupBarrier" | "storageBarrier" | "textureBarrier")) => {
                    let Wrapping { arrival, name, code } = self.wrap(planner, call, barrier);
                    planner.define_function(&name, &[], None, &code);
                    planner.hook(statement.id, Hook::Before(arrival + ";"));
                    planner.hook(statement.id, Hook::After(name + "()"));
                }
                Some("subgroupBarrier") => {
                    let warning = "check=races does not compare the invocations of a subgroup after a subgroupBarrier";
                    self.warn(call.span, warning.into());
                    planner.hook(statement.id, Hook::After("_dbg_meet_peers()".into()));
                }
                _ => {}
            }
        }
        // Its own load lies between two barriers, and so races with nothing.
        for call in planner.expressions() {
            if let Some(barrier @ "workgroupUniformLoad") = planner.source.built_in(call)
                && let Some(value) = planner.operation(call)
            {
                let (Wrapping { arrival, name, code }, ty) =
                    (self.wrap(planner, call, barrier), planner.facts.ty(value));
                planner.define_function(&name, &[U32, ty.clone()], Some(ty), &(code + " return _dbg_a1;"));
                planner.hook(call.id, Hook::Around(format!("{name}({arrival}, "), ")".into()));
            }
        }
    }

    fn wrap(&mut self, planner: &mut Planner, call: &Expression, barrier: &str) -> Wrapping {
        let (number, orders_workgroup) = (self.barriers.len(), barrier.starts_with("workgroup"));
        let mut code = format!("let is_partial = _dbg_pass_barrier({number}u, {orders_workgroup}); ");
        self.is_checked[planner.facts.id] = true;
        if barrier == "storageBarrier" {
            self.has_storage_barrier = true;
            code += "_dbg_pass_storage_barrier(); ";
        }
        let site = planner.checks(Kind::Barrier, call.span).then(|| add_site(planner, call, barrier));
        if let Some(site) = site {
            code += &format!(
                "if is_partial & !_dbg_is_stranded {{ {}_dbg_keep_divergence({site}u, 0u); }}",
                mark(site, "true")
            );
        }
        self.barriers.push(site);
        let look = site.filter(|_| strands(planner.options)).map(|site| format!("_dbg_look_ahead({site}u); "));
        let (arrival, arrive) = (format!("_dbg_arrival{number}"), format!("_dbg_arrive({number}u); return 0u;"));
        planner.define_function(&arrival, &[], Some(&U32), &(look.unwrap_or_default() + &arrive));
        Wrapping { arrival: arrival + "()", name: format!("_dbg_barrier{number}"), code }
    }

    /// Has an entry point look for others at a barrier, wherever it ends.
    pub(super) fn plan_ends(&self, planner: &mut Planner) {
        if self.barriers.is_empty() {
            return;
        }
        let returns = |kind: &StatementKind| matches!(kind, StatementKind::Return(_));
        for statement in planner.statements().into_iter().filter(|statement| returns(&statement.kind)) {
            planner.hook(statement.id, Hook::Before("_dbg_look_back();".into()));
        }
        if let Some(last) = planner.facts.syntax.body.statements.last().filter(|last| !returns(&last.kind)) {
            planner.hook(last.id, Hook::After("_dbg_look_back()".into()));
        }
    }
}

fn add_site(planner: &mut Planner, call: &Expression, barrier: &str) -> usize {
    let mut payload = Payload::default();
    payload.text(&format!("only part of the workgroup reached this {barrier}: "));
    let causes = ["this invocation did, and others did not", "this invocation ended while others waited there"];
    payload.pieces.push(Piece::Choice(causes.map(str::to_owned).into()));
    payload.note(Shape::Scalar(Scalar::U32), "cause".into());
    payload.text("; move it out of the condition, and let none return before it");
    let Payload { pieces, shapes, names, .. } = payload;
    planner.add_site(Site { pieces, shapes, names, ..planner.new_site(Kind::Barrier, Level::Error, call.span) })
}
