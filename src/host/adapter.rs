//! What the runtime needs to know of an adapter.

use std::collections::BTreeMap;

use super::gpu::Gpu;
use crate::compat::{stage_storage_limits, wgpu};
use crate::engine::shader::Abilities;
use crate::engine::{DeviceFacts, Limits};
use crate::profile::Adapter;
use crate::record::Stage;

/// The features among `offered` that the debugger can use.
pub(crate) fn wanted_features(offered: wgpu::Features) -> wgpu::Features {
    use wgpu::Features;
    offered & (Features::TIMESTAMP_QUERY | Features::VERTEX_WRITABLE_STORAGE | Features::SHADER_INT64)
}

pub(super) fn abilities(device: &wgpu::Device) -> Abilities {
    Abilities {
        software: device.adapter_info().device_type == wgpu::DeviceType::Cpu,
        workgroup_bytes: Some(device.limits().max_compute_workgroup_storage_size),
        vertex_writes: device.features().contains(wgpu::Features::VERTEX_WRITABLE_STORAGE),
        early_depth: device.features().contains(wgpu::Features::SHADER_EARLY_DEPTH_TEST),
    }
}

pub(super) fn facts(info: &wgpu::AdapterInfo, gpu: &Gpu, best_limits: &wgpu::Limits) -> DeviceFacts {
    let has_timestamps = gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY);
    let limits = engine_limits(gpu.device.limits());
    let (storage_binding_size, buffer_size) =
        (best_limits.max_storage_buffer_binding_size, best_limits.max_buffer_size);
    DeviceFacts {
        limits,
        best_limits: Limits { storage_binding_size, buffer_size, ..limits },
        ns_per_tick: has_timestamps.then(|| gpu.queue.get_timestamp_period()),
        resolves_late: info.backend == wgpu::Backend::Metal,
        has_few_query_sets: matches!(info.backend, wgpu::Backend::Metal | wgpu::Backend::BrowserWebGpu),
    }
}

fn engine_limits(mut limits: wgpu::Limits) -> Limits {
    let mut storage_buffers = [limits.max_storage_buffers_per_shader_stage; 3];
    for (stage, most) in [Stage::Vertex, Stage::Fragment].into_iter().zip(stage_storage_limits(&mut limits)) {
        storage_buffers[stage as usize] = storage_buffers[stage as usize].min(*most);
    }
    Limits {
        bind_groups: limits.max_bind_groups,
        bind_groups_plus_vertex_buffers: limits.max_bind_groups_plus_vertex_buffers,
        storage_buffers,
        dynamic_storage_buffers: limits.max_dynamic_storage_buffers_per_pipeline_layout,
        storage_binding_size: limits.max_storage_buffer_binding_size,
        storage_offset_alignment: limits.min_storage_buffer_offset_alignment,
        buffer_size: limits.max_buffer_size,
    }
}

pub(super) fn describe(info: &wgpu::AdapterInfo, device: &wgpu::Device) -> Adapter {
    let features = device.features();
    Adapter {
        name: info.name.clone(),
        backend: info.backend.to_string(),
        device_type: format!("{:?}", info.device_type),
        driver: format!("{} {}", info.driver, info.driver_info).trim().into(),
        features: features.iter_names().map(|(name, _)| name.into()).collect(),
        limits: named_limits(&device.limits()),
    }
}

/// wgpu names a limit only when a comparison fails, and each fails one of these two.
fn named_limits(limits: &wgpu::Limits) -> BTreeMap<String, u64> {
    let mut named = BTreeMap::new();
    wgpu::Limits::unlimited().check_limits_with_fail_fn(limits, false, |name, _, value| {
        named.insert(name.into(), value);
    });
    limits.check_limits_with_fail_fn(&wgpu::Limits::defaults(), false, |name, value, _| {
        named.insert(name.into(), value);
    });
    named
}

/// A warning, if the driver is one that ends long loops without a word.
pub(super) fn loop_cap_warning(adapter: &Adapter) -> Option<String> {
    let (_, version) = adapter.driver.split_once("Mesa ")?;
    let major: u32 = version.split('.').next()?.parse().ok()?;
    (adapter.name.contains("llvmpipe") && major < 25).then(|| {
        format!(
            "this driver (llvmpipe, Mesa {major}) can silently end a shader's loops after 65,535 \
             iterations in all, so results may be wrong and a runaway loop may go unreported; \
             Mesa 25 or later does not"
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_old_llvmpipe_is_warned_of() {
        let llvmpipe = "llvmpipe (LLVM 15.0.6, 256 bits)";
        for (name, driver, warned) in [
            (llvmpipe, "llvmpipe Mesa 22.3.6 (LLVM 15.0.6)", true),
            (llvmpipe, "4.5 (Core Profile) Mesa 22.3.6", true),
            (llvmpipe, "llvmpipe Mesa 25.0.7-2 (LLVM 15.0.6)", false),
            ("AMD Radeon RX 6800", "radv Mesa 22.3.6", false),
            ("NVIDIA H100", "NVIDIA 580.1", false),
        ] {
            let adapter = Adapter { name: name.into(), driver: driver.into(), ..Adapter::default() };
            assert_eq!(loop_cap_warning(&adapter).is_some(), warned, "{driver}");
        }
    }

    #[test]
    fn limits_are_named_whatever_their_value() {
        for limits in [wgpu::Limits::defaults(), wgpu::Limits::unlimited()] {
            let named = named_limits(&limits);
            assert_eq!(named["max_bind_groups"], u64::from(limits.max_bind_groups));
            assert_eq!(named["max_buffer_size"], limits.max_buffer_size);
        }
    }
}
