//! Lays out each entry point's shadow, and says what has none.

use std::fmt::Write;

use naga::proc::TypeResolution;
use naga::{AddressSpace, ArraySize, GlobalVariable, Handle, ImageClass, Module, Type, TypeInner};

use super::Races;
use super::places::{cells_name, is_shadowed, is_writable};
use crate::instrument::analysis::effects;
use crate::instrument::analysis::ir::{FunctionId, Root};
use crate::instrument::plan::planner::Planner;
use crate::instrument::span::Span;
use crate::instrument::support::appendix::Generated;
use crate::options::Options;
use crate::record::{Kind, Level, Piece, Site};

/// The workgroup memory that every WebGPU device has.
const PORTABLE_WORKGROUP_BYTES: u32 = 16 << 10;

/// The function that an entry point calls first, with `local_invocation_index` and `num_workgroups`.
pub fn start_name(entry_point: FunctionId) -> String {
    format!("_dbg_start_races{entry_point}")
}

/// Whether the driver may drop the invocations that wait at a barrier, once another has ended.
pub(super) fn strands(options: &Options) -> bool {
    options.target.software
}

/// All the offsets and strides in a type, and its size if it is one location, joined by `|`.
fn distances(module: &Module, ty: Handle<Type>) -> u32 {
    let inner = &module.types[ty].inner;
    match inner {
        TypeInner::Array { base, stride, .. } => stride | distances(module, *base),
        TypeInner::Struct { members, .. } => {
            members.iter().fold(0, |all, member| all | member.offset | distances(module, member.ty))
        }
        TypeInner::Matrix { columns, .. } => inner.size(module.to_ctx()) / *columns as u32,
        _ => inner.size(module.to_ctx()).next_power_of_two(),
    }
}

/// The largest cells that keep a variable's locations apart, as a power of two.
fn shift(module: &Module, variable: &GlobalVariable) -> u32 {
    distances(module, variable.ty).trailing_zeros()
}

/// The cells of bindings that overlap, which must keep the locations of all of them apart.
pub(super) fn finest_shift(module: &Module) -> u32 {
    let buffers = module
        .global_variables
        .iter()
        .filter(|(_, variable)| variable.binding.is_some() && is_shadowed(module, variable));
    buffers.map(|(_, variable)| shift(module, variable)).fold(2, u32::min)
}

/// Code for the size of a variable, and that size if it is a constant.
fn bytes(planner: &mut Planner, path: &str, ty: Handle<Type>) -> (String, Option<u32>) {
    let module = planner.analysis.module();
    match &module.types[ty].inner {
        TypeInner::Array { size: ArraySize::Dynamic | ArraySize::Pending(_), stride, .. } => {
            (format!("{} * {stride}u", planner.length(path, &TypeResolution::Handle(ty)).unwrap_or_default()), None)
        }
        inner @ TypeInner::Struct { members, .. } if inner.is_dynamically_sized(&module.types) => {
            let last = &members[members.len() - 1];
            let (rest, _) = bytes(planner, &format!("{path}.{}", last.name.as_deref().unwrap_or_default()), last.ty);
            (format!("{}u + {rest}", last.offset), None)
        }
        inner => (format!("{}u", inner.size(module.to_ctx())), Some(inner.size(module.to_ctx()))),
    }
}

/// The globals that an entry point uses, each with whether it writes to it, and its name in the input and the output.
fn globals<'a>(planner: &Planner<'_, 'a>) -> Vec<(Handle<GlobalVariable>, bool, &'a str, &'a str)> {
    let Planner { source, analysis, facts, .. } = *planner;
    let describe = |handle| {
        let (root, writes) = (Root::Global(handle), &analysis.effects[facts.id].writes);
        facts.declaration(root).map(|id| (handle, writes.contains_key(&root), source.name(id), source.output_name(id)))
    };
    effects::globals_used(analysis.module(), &analysis.effects)
        .swap_remove(facts.id)
        .into_iter()
        .filter_map(describe)
        .collect()
}

/// Code for the entry point's `@workgroup_size`.
fn workgroup_size(planner: &Planner) -> String {
    let (source, syntax) = (planner.source, planner.facts.syntax);
    let mut own = source
        .tree
        .attributes
        .iter()
        .filter(|attribute| (syntax.start..syntax.span.start).contains(&attribute.span.start));
    let attribute = own.find(|attribute| source.text[attribute.name] == *"workgroup_size");
    // After `@`, the name and `(` come the sizes, each of which ends at a `,` or at the last `)`.
    let tokens = attribute.and_then(|attribute| source.tokens(attribute.span).get(3..)).unwrap_or_default();
    let (mut depth, mut template_commas) = (0, 0);
    let sizes = tokens.split(|token| {
        match &source.text[token.span] {
            "(" | "[" => depth += 1,
            ")" | "]" => depth -= 1,
            "," if depth == 0 && template_commas == 0 => return true,
            "," if depth == 0 => template_commas -= 1,
            "array" if depth == 0 && source.text[token.span.end..].trim_start().starts_with('<') => {
                template_commas += 1
            }
            _ => {}
        }
        depth < 0
    });
    let sizes = sizes.filter_map(|size| Some(source.copy(Span::new(size.first()?.span.start, size.last()?.span.end))));
    let sizes: Vec<_> = sizes.chain(["1".into(), "1".into()]).take(3).map(|size| format!("u32({size})")).collect();
    format!("vec3({})", sizes.join(", "))
}

/// Adds a site that makes a note if it is ever counted.
fn note(planner: &mut Planner, text: String) -> usize {
    let site = planner.new_site(Kind::Note, Level::Warn, planner.source[planner.facts.syntax.declaration].name);
    planner.add_site(Site { pieces: vec![Piece::Text(text)], ..site })
}

impl Races {
    pub(super) fn plan_start(&mut self, planner: &mut Planner) {
        let mut code = format!("_dbg_size = {}; _dbg_lane = _dbg_a0; _dbg_groups = _dbg_a1; ", workgroup_size(planner));
        code += &self.start_workgroup(planner);
        code += &self.start_buffers(planner);
        let name = start_name(planner.facts.id);
        planner.generated.define(&name, format!("fn {name}(_dbg_a0: u32, _dbg_a1: vec3<u32>) {{ {code}}}"));
    }

    fn start_workgroup(&mut self, planner: &mut Planner) -> String {
        let (module, mut code) = (planner.analysis.module(), "_dbg_start_workgroup(); ".to_owned());
        let (mut words, mut own_bytes) = (0, Some(0));
        for (handle, is_written, _, path) in globals(planner) {
            let variable = &module.global_variables[handle];
            if variable.space == AddressSpace::WorkGroup {
                let ((bytes, constant), shift) = (bytes(planner, path, variable.ty), shift(module, variable));
                // This is how WebGPU counts towards its limit.
                own_bytes = own_bytes.zip(constant).map(|(sum, bytes)| sum + u64::from(bytes).next_multiple_of(16));
                if self.variables.contains(&handle) && is_written {
                    words += 3 * u64::from(constant.unwrap_or(0).div_ceil(1 << shift));
                    _ = write!(code, "{} = _dbg_workgroup_cells({bytes}, {shift}u); ", cells_name(handle));
                }
            }
        }
        self.shadow_words = self.shadow_words.max(words);
        self.workgroup_bytes = self.workgroup_bytes.zip(own_bytes).map(|(most, own)| most.max(own));
        let text = "check=races had no room to shadow the memory of some workgroups, which were not checked; raise shadow_size";
        code + &format!("_dbg_enter_workgroup({}u); ", note(planner, text.into()))
    }

    fn start_buffers(&mut self, planner: &mut Planner) -> String {
        let module = planner.analysis.module();
        let mut buffers = globals(planner);
        let binding = |handle: Handle<GlobalVariable>| module.global_variables[handle].binding;
        buffers.retain(|&(handle, ..)| binding(handle).is_some() && is_writable(module.global_variables[handle].space));
        // The host lists them in this order too.
        buffers.sort_by_key(|&(handle, ..)| binding(handle));
        let buffers: Vec<_> =
            buffers.into_iter().enumerate().filter(|(_, (handle, ..))| self.variables.contains(handle)).collect();
        if buffers.is_empty() {
            return String::new();
        }
        let text = "check=races could not tell so many invocations, dispatches or storage barriers apart, so some accesses \
            to storage buffers were not checked; run fewer between two reads of the log";
        let (mut wanting, mut placing) =
            (format!("_dbg_start_buffers({}u); ", note(planner, text.into())), String::new());
        for (later, &(position, (handle, is_written, name, path))) in (0..buffers.len()).rev().zip(&buffers) {
            let (variable, cells) = (&module.global_variables[handle], cells_name(handle));
            let ((bytes, _), shift) = (bytes(planner, path, variable.ty), shift(module, variable));
            _ = write!(wanting, "{cells} = _dbg_buffer_cells({position}u, {bytes}, {shift}u, {is_written}); ");
            let text = format!(
                "check=races had no room to shadow all of `{name}`, whose end was not checked; raise shadow_size"
            );
            _ = write!(placing, "{cells} = _dbg_place_cells({cells}, {later}u, {}u); ", note(planner, text));
        }
        wanting + &placing
    }

    pub(super) fn warn_of_unchecked(&mut self, planner: &Planner, is_compute: bool) {
        let module = planner.analysis.module();
        for (handle, _, name, _) in globals(planner).into_iter().filter(|(_, is_written, ..)| *is_written) {
            let reason = match &module.types[module.global_variables[handle].ty].inner {
                TypeInner::Image { class: ImageClass::Storage { .. }, .. } => "which is a storage texture".into(),
                TypeInner::BindingArray { .. } => "which is a binding array".into(),
                _ if is_compute || !is_shadowed(module, &module.global_variables[handle]) => continue,
                _ => format!(
                    "in `{}`, which is no compute shader",
                    planner.source.name(planner.facts.syntax.declaration)
                ),
            };
            self.warn(
                planner.source[planner.facts.syntax.declaration].name,
                format!("check=races does not check `{name}`, {reason}"),
            );
        }
    }

    /// Declares what only the whole module decides.
    pub fn define(&self, module: &Module, options: &Options, generated: &mut Generated) {
        if self.is_compute.is_empty() {
            return;
        }
        generated.add_race_support();
        let bits = |sites: &[usize]| sites.len().next_power_of_two().trailing_zeros();
        let shadow_words = self.shadow_words + self.barriers.len() as u64 + 1;
        let numbers = [
            ("WORKGROUP_SITES", self.workgroup_sites.len() as u32),
            ("WORKGROUP_SITE_BITS", bits(&self.workgroup_sites)),
            ("BUFFER_SITE_BITS", bits(&self.buffer_sites)),
            ("BARRIERS", self.barriers.len() as u32),
            ("SHADOW_WORDS", shadow_words as u32),
            ("FINEST_SHIFT", finest_shift(module)),
        ];
        numbers.into_iter().for_each(|(name, number)| generated.constant(name, format!("{number}u")));
        generated.constant("STRANDS", strands(options));
        generated.constant("STORAGE_BARRIERS", self.has_storage_barrier);
        let sites: String =
            self.workgroup_sites.iter().chain(&self.buffer_sites).map(|site| format!("{site}u, ")).collect();
        generated.constant("ACCESS_SITES", format!("array({sites}0u)"));
        let sites: String =
            self.barriers.iter().map(|site| format!("{}u, ", site.map_or(0, |site| site + 1))).collect();
        generated.constant("BARRIER_SITES", format!("array({sites}0u)"));
        for name in self.variables.iter().copied().map(cells_name) {
            generated.define(&name, format!("var<private> {name}: _dbg_Cells;"));
        }

        let is_needed = !self.barriers.is_empty() || !self.workgroup_sites.is_empty();
        let room = u64::from(options.target.workgroup_bytes.unwrap_or(PORTABLE_WORKGROUP_BYTES));
        let borrows =
            is_needed && self.workgroup_bytes.is_none_or(|own| own + (4 * shadow_words).next_multiple_of(16) > room);
        let (home, enter, leave) =
            if borrows { ("borrowed", "_dbg_borrow_region(note);", "_dbg_return_region();") } else { ("own", "", "") };
        let buffer = if self.has_storage_barrier { "ordered_buffer" } else { "buffer" };
        let touch = |place| {
            format!(
                "(cells: _dbg_Cells, cell: u32, access: _dbg_Access) -> vec2<u32> {{ return _dbg_touch_{place}(cells, cell, access); }}"
            )
        };
        let functions = [
            ("_dbg_touch_workgroup", touch(home)),
            ("_dbg_touch_storage", touch(buffer)),
            (
                "_dbg_pass_barrier",
                format!("(barrier: u32, orders: bool) -> bool {{ return _dbg_pass_{home}(barrier, orders); }}"),
            ),
            ("_dbg_arrive", format!("(barrier: u32) {{ _dbg_arrive_{home}(barrier); }}")),
            ("_dbg_arrived", format!("(barrier: u32) -> u32 {{ return _dbg_arrived_{home}(barrier); }}")),
            ("_dbg_enter_workgroup", format!("(note: u32) {{ {enter} }}")),
            ("_dbg_leave_workgroup", format!("() {{ {leave} }}")),
        ];
        functions.into_iter().for_each(|(name, rest)| generated.define(name, format!("fn {name}{rest}")));
    }
}
