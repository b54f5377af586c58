//! Tells our code, at the top of an entry point, who is running.

use naga::{AddressSpace, BuiltIn};

use crate::instrument::analysis::ir::{FunctionId, POSITION, Root, built_ins};
use crate::instrument::analysis::module::Analysis;
use crate::instrument::edits::Edits;
use crate::instrument::output::EntryPoint;
use crate::instrument::plan::module::{Plan, stage_of};
use crate::instrument::plan::races;
use crate::options::Options;
use crate::record::Stage;

pub fn start(
    analysis: &Analysis,
    plan: &Plan,
    id: FunctionId,
    entry: &naga::EntryPoint,
    options: &Options,
    edits: &mut Edits,
) -> EntryPoint {
    let ((syntax, ..), stage) = (analysis.functions[id], stage_of(entry.stage));
    let uses = plan.functions[id].uses;
    let early_depth_safe = uses.log && stage == Some(Stage::Fragment) && early_depth_is_safe(analysis, id, entry);
    let described = EntryPoint { name: entry.name.clone(), stage, logs: uses.log, early_depth_safe };
    let Some(stage) = stage.filter(|_| uses.log) else { return described };
    if early_depth_safe && options.early_depth {
        edits.insert(syntax.span.start, "@early_depth_test(force) ");
    }

    // An input that the entry point has is used again, since a second one would be an error.
    let mut added = String::new();
    let mut input = |wanted: BuiltIn, name: &str, ty: &str| {
        let mut own = entry.function.arguments.iter().zip(&syntax.parameters).flat_map(|(argument, &parameter)| {
            let same = built_ins(analysis.module(), argument.ty, argument.binding.as_ref())
                .filter(|(built_in, _)| *built_in == wanted);
            same.map(move |(_, path)| analysis.source.output_name(parameter).to_owned() + &path)
        });
        own.next().unwrap_or_else(|| {
            added += &format!("@builtin({name}) _dbg_{name}: {ty}, ");
            format!("_dbg_{name}")
        })
    };
    let mut code = match stage {
        Stage::Compute => {
            format!(" _dbg_compute({});", input(BuiltIn::GlobalInvocationId, "global_invocation_id", "vec3<u32>"))
        }
        Stage::Fragment => format!(" _dbg_fragment({});", input(POSITION, "position", "vec4<f32>")),
        Stage::Vertex => {
            let vertex = input(BuiltIn::VertexIndex, "vertex_index", "u32");
            format!(" _dbg_vertex({vertex}, {});", input(BuiltIn::InstanceIndex, "instance_index", "u32"))
        }
    };
    let can_fail = uses.steps || uses.asserts || uses.races || uses.checks > 0;
    let group = (stage == Stage::Compute && (uses.prints || can_fail))
        .then(|| input(BuiltIn::WorkGroupId, "workgroup_id", "vec3<u32>"));
    if uses.prints {
        code += &group.as_ref().map_or(" _dbg_filter();".to_owned(), |group| format!(" _dbg_filter_group({group});"));
        code += if uses.enables { "" } else { " _dbg_enable(true);" };
    }
    if let Some(group) = group.filter(|_| can_fail) {
        code += &format!(" _dbg_group = {group};");
    }
    code += if uses.guards && plan.asks_at_start { " _dbg_ask();" } else { "" };
    code += if uses.asserts { " _dbg_choose();" } else { "" };
    code += if uses.checks > 0 { " _dbg_start_checks();" } else { "" };
    if uses.races && stage == Stage::Compute {
        let lane = input(BuiltIn::LocalInvocationIndex, "local_invocation_index", "u32");
        let groups = input(BuiltIn::NumWorkGroups, "num_workgroups", "vec3<u32>");
        code += &format!(" {}({lane}, {groups});", races::start_name(id));
    }
    edits.insert(syntax.parameters_start, added);
    edits.insert(syntax.body.inside.start, code);
    described
}

/// Whether the shader, without us, would do the same if hidden fragments never ran.
fn early_depth_is_safe(analysis: &Analysis, id: FunctionId, entry: &naga::EntryPoint) -> bool {
    let (module, effects) = (analysis.module(), &analysis.effects[id]);
    let is_outside = |root: &Root| matches!(*root, Root::Global(global) if module.global_variables[global].space != AddressSpace::Private);
    let decides = |result: &naga::FunctionResult| {
        built_ins(module, result.ty, result.binding.as_ref())
            .any(|(built_in, _)| matches!(built_in, BuiltIn::FragDepth | BuiltIn::SampleMask))
    };
    entry.early_depth_test.is_none()
        && !effects.discards
        && !effects.writes.keys().any(is_outside)
        && !entry.function.result.iter().any(decides)
}
