//! Pipelines, and the log's place in each.

use std::rc::Rc;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use wasm_bindgen::prelude::*;
use wgsl_dbg::engine::shader::{self, Entry};
use wgsl_dbg::engine::{
    Addressing, BindingCheck, Limits, NoRoom, PipelineInfo, Placement, Policy, Usage, place, silent_log,
};
use wgsl_dbg::{Binding, Instrumented, Stage};

use crate::log::json;
use crate::shader::Shader;

/// `GPUShaderStage`'s flag.
fn visibility(stage: Stage) -> u32 {
    match stage {
        Stage::Vertex => 1,
        Stage::Fragment => 2,
        _ => 4,
    }
}

/// What matters of a `GPUBindGroupLayoutEntry`.
#[derive(Deserialize)]
struct LayoutEntry {
    binding: u32,
    visibility: u32,
    storage: bool,
    dynamic: bool,
}

struct StageRequest {
    stage: Stage,
    shader: Rc<Instrumented>,
    entry_point: Option<String>,
}

/// A pipeline's stages, and once it has been [placed](Self::place), where it takes the log.
#[wasm_bindgen]
pub struct Pipeline {
    id: u64,
    label: Option<String>,
    limits: Limits,
    policy: Policy,
    stages: Vec<StageRequest>,
    has_unknown_stage: bool,
    placement: Option<Placement>,
    pub(crate) info: Arc<PipelineInfo>,
    pub(crate) check: Option<Arc<BindingCheck>>,
}

impl Pipeline {
    pub fn new(id: u64, label: Option<String>, limits: Limits, policy: Policy) -> Self {
        let info = PipelineInfo::new(id, label.as_deref(), []);
        Self {
            id,
            label,
            limits,
            policy,
            stages: Vec::new(),
            has_unknown_stage: false,
            placement: None,
            info,
            check: None,
        }
    }

    fn entries(&self) -> impl Iterator<Item = Entry<'_>> {
        (self.stages.iter())
            .filter_map(|request| Entry::find(&request.shader, Some(request.stage), request.entry_point.as_deref()))
    }

    fn usage(&self, layout: Option<&str>) -> Result<Usage, NoRoom> {
        let mut used = Usage { automatic: true, ..Usage::default() };
        self.entries().for_each(|entry| entry.add_usage(&mut used));
        let Some(layout) = layout else {
            return if self.has_unknown_stage && self.policy.groups.start == 0 {
                Err(NoRoom::UnknownStage)
            } else {
                Ok(used)
            };
        };
        let groups: Vec<Vec<LayoutEntry>> = serde_json::from_str(layout).map_err(|_| NoRoom::ForeignLayout)?;
        // A binding that the layout lacks is the page's mistake, and must not turn into a clash with the log.
        let mut usage = Usage { bindings: used.bindings, ..Usage::default() };
        for (group, entries) in (0..).zip(groups) {
            for entry in entries {
                usage.bindings.push(Binding { group, binding: entry.binding });
                if entry.storage {
                    usage.add_storage_buffer(|stage| entry.visibility & visibility(stage) != 0, entry.dynamic);
                }
            }
        }
        Ok(usage)
    }
}

#[wasm_bindgen]
impl Pipeline {
    /// `stage` is a `GPUShaderStage`.
    #[wasm_bindgen(js_name = addStage)]
    pub fn add_stage(&mut self, stage: u32, shader: &Shader, entry_point: Option<String>) {
        match (Stage::ALL.iter().find(|&&known| visibility(known) == stage), &shader.outcome) {
            (Some(&stage), Ok(shader)) => self.stages.push(StageRequest { stage, shader: shader.clone(), entry_point }),
            _ => self.has_unknown_stage = true,
        }
        let shaders = self.stages.iter().map(|request| (request.stage, request.shader.shader().clone()));
        self.info = PipelineInfo::new(self.id, self.label.as_deref(), shaders);
        self.check = BindingCheck::new(&self.info, self.entries());
    }

    /// JSON: the group and the number of each binding whose size `check=input` judges.
    #[wasm_bindgen(js_name = checkedBindings)]
    pub fn checked_bindings(&self) -> String {
        let bindings = self.check.iter().flat_map(|check| check.bindings());
        json(&bindings.map(|at| [at.group, at.binding]).collect::<Vec<_>>())
    }

    /// For a module that was made without us.
    #[wasm_bindgen(js_name = addUnknownStage)]
    pub fn add_unknown_stage(&mut self) {
        self.has_unknown_stage = true;
    }

    /// JSON in, `Placement` out. `layout` has the entries of each group, and is absent if it is automatic.
    pub fn place(&mut self, layout: Option<String>, vertex_buffers: u32) -> String {
        #[derive(Default, Serialize)]
        #[serde(rename_all = "camelCase")]
        struct Output {
            /// The stages that log. With none, the pipeline is made without the log.
            visibility: u32,
            group: u32,
            binding: u32,
            has_dynamic_offset: bool,
            is_shared: bool,
            warnings: Vec<String>,
        }
        let logging: Vec<_> = self.entries().filter_map(|entry| entry.logging_stage()).collect();
        if logging.is_empty() {
            return json(&Output::default());
        }
        let usage = self.usage(layout.as_deref()).map(|usage| Usage { vertex_buffers, ..usage });
        json(&match usage.and_then(|usage| place(&usage, &logging, &self.limits, &self.policy)) {
            Ok(placement) => {
                let Placement { binding: Binding { group, binding }, addressing, is_shared } =
                    *self.placement.insert(placement);
                let (visibility, has_dynamic_offset) =
                    (logging.into_iter().map(visibility).sum(), addressing == Addressing::Offset);
                Output { visibility, group, binding, has_dynamic_offset, is_shared, warnings: Vec::new() }
            }
            Err(cause) => {
                let unlucky = self.entries().filter(|entry| entry.logging_stage().is_some());
                let warnings =
                    unlucky.map(|entry| shader::uninstrumented(entry.instrumented.shader().name(), &cause.to_string()));
                Output { warnings: warnings.collect(), ..Output::default() }
            }
        })
    }

    /// The text for a stage that logs, with the log at its place.
    pub fn text(&self, stage: u32) -> Option<String> {
        let request = self.stages.iter().find(|request| visibility(request.stage) == stage)?;
        Some(Instrumented::clone(&request.shader).with_binding(self.placement?.binding).wgsl().into())
    }

    /// The whole of a log in which it prints nothing.
    #[wasm_bindgen(js_name = silentLog)]
    pub fn silent_log(&self) -> Vec<u32> {
        let (size, mut words) = silent_log(&self.info);
        words.resize(size as usize / 4, 0);
        words
    }
}
