//! Gives each load and store a function that enters it in the shadow.

use std::fmt::Write;

use naga::TypeInner;
use rustc_hash::FxHashSet;

use super::Races;
use super::places::{self, Access, INDEX, Index, Origin, Place, Use, cells_name, pointer_name};
use super::shadow::finest_shift;
use crate::instrument::plan::finding;
use crate::instrument::plan::hook::Hook;
use crate::instrument::plan::payload::Payload;
use crate::instrument::plan::planner::Planner;
use crate::instrument::span::Span;
use crate::record::{self, Kind, Level, Piece, Scalar, Shape, Site};

/// A record has the last so many indices of a path.
const SHOWN_INDICES: usize = 4;
/// Writes of a larger value are never taken for equal.
const DIGESTED_BYTES: u32 = 256;

impl Races {
    /// A function that no compute shader reaches has no sites, but may lend pointers to one that does.
    pub(super) fn plan_accesses(&mut self, planner: &mut Planner, is_compute: bool) {
        let mut kept = FxHashSet::default();
        let mut accesses = places::accesses(planner);
        accesses.retain(|access| {
            matches!(access.how, Use::Lend) || is_compute && planner.checks(Kind::Race, access.text.span)
        });
        self.take_pointers(planner);
        for access in &accesses {
            if let Origin::Variable(variable) = access.place.origin {
                self.variables.insert(variable);
            }
            if let Use::Lend = access.how {
                let (cells, offset, inside) = locate(&access.place);
                planner.hook(
                    access.text.id,
                    Hook::Around(String::new(), format!(", _dbg_point({cells}, {offset}, {inside})")),
                );
            } else {
                self.plan_access(planner, access);
            }
        }
        // These hooks come last, since an index may itself be a load.
        for index in accesses.iter().flat_map(|access| &access.place.indices).filter(|index| kept.insert(index.text.id))
        {
            keep(planner, index);
        }
    }

    /// Follows each parameter that points to shared memory with one that says where.
    fn take_pointers(&mut self, planner: &mut Planner) {
        let facts = planner.facts;
        for (&id, parameter) in facts.syntax.parameters.iter().zip(&facts.ir.arguments) {
            if places::shared_pointee(planner.analysis.module(), parameter).is_some() {
                let name = pointer_name(id);
                planner.generated.define(&name, format!("var<private> {name}: _dbg_Pointer;"));
                planner
                    .hook(facts.syntax.id, Hook::Parameter { after: id, text: format!("{name}_given: _dbg_Pointer") });
                planner.hook(facts.syntax.id, Hook::Before(format!("{name} = {name}_given;")));
                self.is_checked[facts.id] = true;
            }
        }
    }

    fn plan_access(&mut self, planner: &mut Planner, Access { text, place, how }: &Access) {
        let module = planner.analysis.module();
        let in_workgroup = place.in_workgroup;
        let size = planner.analysis.inner(&place.ty).size(module.to_ctx());
        let (verb, kind, digest) = match how {
            Use::Load(_) => (record::Access::Read, "READS", None),
            Use::Store(_) if size <= DIGESTED_BYTES => {
                (record::Access::Write, "WRITES", Some(digest(planner, place, size)))
            }
            _ => (record::Access::Write, "CHANGES", None),
        };
        let race = add_site(planner, text.span, place, verb, Level::Error, in_workgroup);
        let repeat = digest.is_some().then(|| add_site(planner, text.span, place, verb, Level::Warn, in_workgroup));
        let sites = if in_workgroup { &mut self.workgroup_sites } else { &mut self.buffer_sites };
        let mut code =
            format!("let access = _dbg_Access({}u, _dbg_{kind}, {}); ", sites.len(), digest.as_deref().unwrap_or("0u"));
        sites.push(race);
        self.is_checked[planner.facts.id] = true;

        code += &touch(planner, place, size, in_workgroup);
        code += "if verdict.x != 0u { let has_raced = verdict.x >= _dbg_RACED; ";
        code += &mark(race, "has_raced");
        code.extend(repeat.map(|site| mark(site, "!has_raced")));
        let shown = &place.indices[place.indices.len().saturating_sub(SHOWN_INDICES)..];
        let indices: Vec<_> =
            std::iter::repeat_n("0u".into(), SHOWN_INDICES - shown.len()).chain(shown.iter().map(kept_name)).collect();
        let site = format!("_dbg_select({}u, {race}u, has_raced)", repeat.unwrap_or(race));
        _ = write!(
            code,
            "_dbg_keep_race(_dbg_Race(verdict, {site}, {}u, vec4({}))); }}",
            shown.len(),
            indices.join(", ")
        );

        let name = format!("_dbg_access{race}");
        match how {
            // The value passes through, which puts the call after the indices and under the same conditions.
            Use::Load(value) | Use::Store(value) => {
                planner.define_function(
                    &name,
                    std::slice::from_ref(&place.ty),
                    Some(&place.ty),
                    &(code + " return _dbg_a0;"),
                );
                planner.hook(value.id, Hook::Around(format!("{name}("), ")".into()));
            }
            Use::Lend => {}
            Use::Update(statement) => {
                planner.define_function(&name, &[], None, &code);
                planner.hook(statement.id, Hook::After(format!("{name}()")));
            }
        }
    }
}

/// The statement that has a site counted when the invocation ends, if `holds`.
pub(super) fn mark(site: usize, holds: &str) -> String {
    format!("_dbg_raced[{}] |= u32({holds}) << {}u; ", site / 32, site % 32)
}

fn kept_name(index: &Index) -> String {
    format!("_dbg_kept_index{}", index.text.id.0)
}

/// Keeps an index where it is evaluated. Through a pointer, the access may come much later.
fn keep(planner: &mut Planner, index: &Index) {
    let (variable, function) = (kept_name(index), format!("_dbg_keep_index{}", index.text.id.0));
    planner.generated.define(&variable, format!("var<private> {variable}: u32;"));
    let code = format!("{variable} = u32(_dbg_a0); return _dbg_a0;");
    planner.define_function(&function, std::slice::from_ref(&index.ty), Some(&index.ty), &code);
    planner.hook(index.text.id, Hook::Around(format!("{function}("), ")".into()));
}

/// Code for the digest of a value that is stored. Writes to different parts of one location never have the same.
fn digest(planner: &Planner, place: &Place, size: u32) -> String {
    let component = place.indices.last().filter(|index| index.stride == 0).map(kept_name);
    let component = component.unwrap_or_else(|| format!("{}u", place.component.map_or(0, |(_, constant)| constant)));
    let words =
        planner.scalars(&place.ty, "_dbg_a0").into_iter().flat_map(|(scalar, path)| finding::words(scalar, &path));
    // A polynomial over a prime, in which values that differ in one word nearly always differ.
    let factors = std::iter::successors(Some(1), |factor| Some(factor * 1021 % 16381));
    let words = [format!("{size}u"), component].into_iter().chain(words).zip(factors);
    let terms: Vec<_> = words.map(|(word, factor)| format!("_dbg_digest({word}, {factor}u)")).collect();
    format!("({}) % _dbg_DIGESTS", terms.join(" + "))
}

/// Code for the cells of a place's variable, for its offset in that, and for whether its indices are in bounds.
fn locate(place: &Place) -> (String, String, String) {
    let (cells, mut offset) = match place.origin {
        Origin::Variable(variable) => (cells_name(variable), format!("{}u", place.offset)),
        Origin::Parameter(id) => {
            (pointer_name(id) + ".cells", format!("{}.offset + {}u", pointer_name(id), place.offset))
        }
    };
    let mut inside = "true".to_owned();
    for index in &place.indices {
        _ = write!(offset, " + {} * {}u", kept_name(index), index.stride);
        _ = write!(inside, " & ({} < {})", kept_name(index), index.limit);
    }
    (cells, offset, inside)
}

/// Statements that enter `access` in the cells of a place, and leave the worst `verdict`.
fn touch(planner: &Planner, place: &Place, size: u32, in_workgroup: bool) -> String {
    let function = if in_workgroup { "_dbg_touch_workgroup" } else { "_dbg_touch_storage" };
    let (cells, offset, inside) = locate(place);
    // An access out of bounds is for `check=bounds` to report.
    let code =
        format!("let offset = {offset}; let cell = _dbg_select(0x80000000u, offset >> {cells}.shift, {inside}); ");

    let size = place.component.map_or(size, |(size, _)| size);
    let is_one_location = matches!(planner.analysis.inner(&place.ty), TypeInner::Scalar(_) | TypeInner::Vector { .. });
    if is_one_location && (in_workgroup || size <= 1 << finest_shift(planner.analysis.module())) {
        return code + &format!("let verdict = {function}({cells}, cell, access); ");
    }
    // A vector's first cell stands for all of it, unless another binding may see it as scalars.
    let all = format!("_dbg_cell_count({size}u, {cells}.shift)");
    let count = if is_one_location { format!("_dbg_select(1u, {all}, {cells}.is_aliased)") } else { all };
    let step = format!("verdict = _dbg_worse(verdict, {function}({cells}, cell + next, access));");
    code + &format!("var verdict = vec2(0u); for (var next = 0u; next < {count}; next++) {{ {step} }} ")
}

fn add_site(
    planner: &mut Planner,
    span: Span,
    place: &Place,
    access: record::Access,
    level: Level,
    in_workgroup: bool,
) -> usize {
    let mut payload = Payload::default();
    let hidden = place.indices.len().saturating_sub(SHOWN_INDICES);
    let mut indices = place.indices.iter().enumerate();
    for text in place.path.split(INDEX) {
        payload.text(text);
        match indices.next() {
            Some((position, _)) if position < hidden => payload.text("…"),
            Some((_, index)) => {
                payload.pieces.push(Piece::Value(None));
                payload.note(Shape::Scalar(Scalar::U32), planner.source.quote(index.text.span));
            }
            None => {}
        }
    }
    payload.text(&format!(" is {access} here and "));
    payload.pieces.extend([Piece::OtherAccess, Piece::Text(" by ".into()), Piece::OtherInvocation]);
    payload.pieces.extend([Piece::Text(" at ".into()), Piece::OtherPlace]);
    let barrier = if in_workgroup { "workgroupBarrier" } else { "storageBarrier" };
    let endings = match level {
        Level::Error => [
            format!(", with no {barrier} between; add one, or make it an atomic"),
            ", in another workgroup, which no barrier orders; make it an atomic, or use a second dispatch".into(),
        ],
        _ => [format!(", with no {barrier} between"), ", in another workgroup".into()]
            .map(|ending| ending + "; this write repeats a value, which is a race that seldom does harm"),
    };
    payload.pieces.push(Piece::Choice(endings.into()));
    payload.note(Shape::Scalar(Scalar::U32), "between workgroups".into());

    let Payload { pieces, shapes, names, .. } = payload;
    let site = planner.new_site(Kind::Race, level, span);
    planner.add_site(Site { pieces, shapes, names, has_other: true, access: Some(access), ..site })
}
