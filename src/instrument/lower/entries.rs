//! Tells our code, at the top of an entry point, who is running.

use naga::{AddressSpace, Binding, BuiltIn, ShaderStage, TypeInner};

use super::{Duties, Lowering};
use crate::Options;
use crate::instrument::edits::Edits;
use crate::instrument::output::EntryPoint;
use crate::instrument::probe::FunctionId;
use crate::instrument::probe::ir::Root;
use crate::instrument::scan::syntax::Function;
use crate::record::Stage;

fn stage_of(stage: ShaderStage) -> Option<Stage> {
    match stage {
        ShaderStage::Compute => Some(Stage::Compute),
        ShaderStage::Vertex => Some(Stage::Vertex),
        ShaderStage::Fragment => Some(Stage::Fragment),
        _ => None,
    }
}

/// The stage as records name it, if it may write to the log.
pub fn logging_stage(stage: ShaderStage, options: &Options) -> Option<Stage> {
    stage_of(stage).filter(|&stage| stage != Stage::Vertex || options.vertex_writes)
}

/// The built-ins among some inputs or outputs, each with the path to it.
pub fn built_ins<'m>(
    module: &'m naga::Module,
    ty: naga::Handle<naga::Type>,
    binding: Option<&'m Binding>,
) -> impl Iterator<Item = (BuiltIn, String)> {
    let members = match &module.types[ty].inner {
        TypeInner::Struct { members, .. } => &members[..],
        _ => &[],
    };
    let members = members
        .iter()
        .map(|member| (member.binding.as_ref(), format!(".{}", member.name.as_deref().unwrap_or_default())));
    [(binding, String::new())].into_iter().chain(members).filter_map(|(binding, path)| {
        match binding?.to_built_in()? {
            BuiltIn::Position { .. } => Some((POSITION, path)),
            built_in => Some((built_in, path)),
        }
    })
}

pub const POSITION: BuiltIn = BuiltIn::Position { invariant: false };

impl Lowering<'_> {
    pub(super) fn entry_point(
        &mut self,
        id: FunctionId,
        entry: &naga::EntryPoint,
        syntax: &Function,
        duties: Duties,
        edits: &mut Edits,
    ) {
        let stage = stage_of(entry.stage);
        let early_depth_safe = duties.logs && stage == Some(Stage::Fragment) && self.early_depth_is_safe(id, entry);
        self.lowered.entry_points.push(EntryPoint {
            name: entry.name.clone(),
            stage,
            logs: duties.logs,
            early_depth_safe,
        });
        let Some(stage) = stage.filter(|_| duties.logs) else { return };
        if stage == Stage::Compute {
            self.lowered.most_checks = self.lowered.most_checks.max(duties.checks);
        }
        if early_depth_safe && self.options.early_depth {
            edits.insert(syntax.span.start, "@early_depth_test(force) ");
        }

        let mut added = String::new();
        // An input that the entry point has is used again, since a second one would be an error.
        let mut input = |wanted: BuiltIn, name: &str, ty: &str| {
            let mut own = entry.function.arguments.iter().zip(&syntax.parameters).flat_map(|(argument, &parameter)| {
                built_ins(&self.probe.module, argument.ty, argument.binding.as_ref())
                    .filter(|(built_in, _)| *built_in == wanted)
                    .map(move |(_, path)| (parameter, path))
            });
            own.next().map(|(parameter, path)| self.source.copy(parameter) + &path).unwrap_or_else(|| {
                added += &format!("@builtin({name}) ${name}: {ty}, ");
                format!("${name}")
            })
        };
        let mut code = match stage {
            Stage::Compute => {
                format!(" $compute({});", input(BuiltIn::GlobalInvocationId, "global_invocation_id", "vec3<u32>"))
            }
            Stage::Fragment => format!(" $fragment({});", input(POSITION, "position", "vec4<f32>")),
            Stage::Vertex => {
                let vertex = input(BuiltIn::VertexIndex, "vertex_index", "u32");
                format!(" $vertex({vertex}, {});", input(BuiltIn::InstanceIndex, "instance_index", "u32"))
            }
        };
        if duties.prints {
            code += &match stage {
                Stage::Compute => {
                    format!(" $filter_group({});", input(BuiltIn::WorkGroupId, "workgroup_id", "vec3<u32>"))
                }
                _ => " $filter();".to_owned(),
            };
            code += if duties.enables { "" } else { " $enable(true);" };
        }
        // Where a loop cannot ask, its workgroup does before it starts, while all of it is still here.
        let asks_first = duties.deaf && stage == Stage::Compute && self.workgroup_has_room();
        if duties.polls || asks_first {
            code +=
                &format!(" $leader = {} == 0u;", input(BuiltIn::LocalInvocationIndex, "local_invocation_index", "u32"));
            code += if asks_first { " if $ask_together() { return; }" } else { "" };
        }
        edits.insert(syntax.parameters_start, added);
        edits.insert_first(syntax.body.inside.start, code);
    }

    /// Whether the shader, without us, would do the same if hidden fragments never ran.
    fn early_depth_is_safe(&self, id: FunctionId, entry: &naga::EntryPoint) -> bool {
        let (module, effects) = (&self.probe.module, &self.probe.effects[id]);
        let is_outside = |root: &Root| matches!(*root, Root::Global(global) if module.global_variables[global].space != AddressSpace::Private);
        let decides = |result: &naga::FunctionResult| {
            built_ins(module, result.ty, result.binding.as_ref())
                .any(|(built_in, _)| matches!(built_in, BuiltIn::FragDepth | BuiltIn::SampleMask))
        };
        entry.early_depth_test.is_none()
            && !effects.discards
            && !effects.writes.iter().any(is_outside)
            && !entry.function.result.iter().any(decides)
    }
}
