//! WebGPU's limits: asking for room for the log, and reading what was given.

use std::collections::BTreeMap;

use wgsl_dbg::Options;
use wgsl_dbg::engine::{Limits, wanted_sizes};

/// By WebGPU's names.
pub type NamedLimits = BTreeMap<String, u64>;

/// The limits of which the log takes one, with WebGPU's defaults.
const COUNTS: [(&str, u64); 6] = [
    ("maxBindGroups", 4),
    ("maxBindGroupsPlusVertexBuffers", 24),
    ("maxStorageBuffersPerShaderStage", 8),
    // These two follow the one above by themselves, and must be hidden from the page with it.
    ("maxStorageBuffersInVertexStage", 8),
    ("maxStorageBuffersInFragmentStage", 8),
    ("maxDynamicStorageBuffersPerPipelineLayout", 4),
];

#[derive(Default, serde::Serialize)]
pub struct Raised {
    /// What to ask for in place of the page's request.
    required: NamedLimits,
    /// What the page would have got for those.
    shown: NamedLimits,
}

/// What the log needs on top of the page's request, as far as the adapter `offered` it.
pub fn raise(asked: &NamedLimits, offered: &NamedLimits, options: &Options) -> Raised {
    let mut raised = Raised::default();
    let mut lift = |name: &str, default: u64, wanted: &dyn Fn(u64) -> u64| {
        let own = asked.get(name).map_or(default, |&asked| asked.max(default));
        let higher = wanted(own).min(offered.get(name).copied().unwrap_or(0));
        if higher > own {
            raised.required.insert(name.into(), higher);
            raised.shown.insert(name.into(), own);
        }
    };
    COUNTS.into_iter().for_each(|(name, default)| lift(name, default, &|own| own + 1));
    let (binding_size, buffer_size) = wanted_sizes(options);
    lift("maxStorageBufferBindingSize", 128 << 20, &|_| binding_size);
    lift("maxBufferSize", 256 << 20, &|_| buffer_size);
    raised
}

pub fn read(limits: &NamedLimits) -> Limits {
    // A browser that lacks a limit does not enforce it.
    let size = |name: &str| limits.get(name).copied().unwrap_or(u32::MAX.into());
    let count = |name| size(name).min(u32::MAX.into()) as u32;
    let per_stage = count("maxStorageBuffersPerShaderStage");
    let of_stage = |name| count(name).min(per_stage);
    Limits {
        bind_groups: count("maxBindGroups"),
        bind_groups_plus_vertex_buffers: count("maxBindGroupsPlusVertexBuffers"),
        storage_buffers: [
            per_stage,
            of_stage("maxStorageBuffersInVertexStage"),
            of_stage("maxStorageBuffersInFragmentStage"),
        ],
        dynamic_storage_buffers: count("maxDynamicStorageBuffersPerPipelineLayout"),
        storage_binding_size: size("maxStorageBufferBindingSize"),
        storage_offset_alignment: count("minStorageBufferOffsetAlignment"),
        buffer_size: size("maxBufferSize"),
    }
}
