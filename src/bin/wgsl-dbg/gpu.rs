//! Choosing an adapter, and a device whose errors are values.

use std::{
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use anyhow::{Context, Result, bail};
use wgsl_dbg::{
    Attached, Options,
    wgpu::{self, Backends, DeviceType, Features},
};

use crate::args::AdapterArgs;

/// wgpu's experimental features, by the `enable` directive that needs each.
const EXPERIMENTS: [(&str, Features); 4] = [
    ("wgpu_ray_query", Features::EXPERIMENTAL_RAY_QUERY),
    ("wgpu_ray_query_vertex_return", Features::EXPERIMENTAL_RAY_HIT_VERTEX_RETURN),
    ("wgpu_cooperative_matrix", Features::EXPERIMENTAL_COOPERATIVE_MATRIX),
    ("wgpu_mesh_shader", Features::EXPERIMENTAL_MESH_SHADER),
];

pub struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    first_error: Arc<Mutex<Option<String>>>,
}

impl Gpu {
    /// A device with all that the adapter offers, so that whatever `source` can do there, it may.
    pub fn open(args: &AdapterArgs, source: &str) -> Result<Self> {
        let adapter = adapter(args)?;
        let enabled = EXPERIMENTS.iter().filter(|(directive, _)| source.contains(directive));
        let experiments = enabled.fold(Features::empty(), |all, &(_, feature)| all | feature);
        // These two slow a device down, and no shader of ours needs them.
        let unwanted = Features::MAPPABLE_PRIMARY_BUFFERS | Features::from_name("DEBUG_PRINTF").unwrap_or_default();
        let wanted = (Features::all() - Features::all_experimental_mask() - unwanted) | experiments;
        let mut descriptor = wgpu::DeviceDescriptor {
            label: Some("wgsl-dbg"),
            required_features: adapter.features() & wanted,
            required_limits: adapter.limits(),
            ..Default::default()
        };
        if !experiments.is_empty() {
            // SAFETY: wgpu asks only that its experiments are chosen knowingly, and the shader names them.
            descriptor.experimental_features = unsafe { wgpu::ExperimentalFeatures::enabled() };
        }
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))
            .with_context(|| format!("cannot open {}", describe(&adapter)))?;

        let first_error = Arc::new(Mutex::new(None));
        let slot = first_error.clone();
        device.on_uncaptured_error(Arc::new(move |error| {
            slot.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert_with(|| error.to_string());
        }));
        Ok(Self { device, queue, first_error })
    }

    /// The same device, with the debugger attached.
    pub fn attach(self, options: Options) -> (Self, Attached) {
        let (device, queue, dbg) = wgsl_dbg::attach_device_exact(self.device, self.queue, options);
        (Self { device, queue, ..self }, dbg)
    }

    /// Fails with the first error that wgpu has raised. Later ones only follow from it.
    pub fn check(&self) -> Result<()> {
        match self.first_error.lock().unwrap_or_else(PoisonError::into_inner).take() {
            Some(error) => bail!("{} refused this: {error}", self.device.adapter_info().name),
            None => Ok(()),
        }
    }

    /// The same after a shader module was made, since wgpu 31 keeps the cause out of its error.
    pub fn check_compiled(&self, module: &wgpu::ShaderModule) -> Result<()> {
        let checked = self.check();
        let info = pollster::block_on(module.get_compilation_info());
        match info.messages.iter().find(|message| message.message_type == wgpu::CompilationMessageType::Error) {
            Some(cause) => {
                bail!("{} cannot run this shader: {}", self.device.adapter_info().name, cause.message.trim())
            }
            None => checked,
        }
    }

    pub fn download(&self, part: wgpu::BufferSlice, deadline: Duration) -> Result<Vec<u8>> {
        let (sender, receiver) = std::sync::mpsc::channel();
        wgpu::util::DownloadBuffer::read_buffer(&self.device, &self.queue, &part, move |bytes| {
            _ = sender.send(bytes.map(|bytes| bytes.to_vec()));
        });
        self.check()?;
        self.device.poll(wgpu::PollType::Wait { submission_index: None, timeout: Some(deadline) })?;
        Ok(receiver.try_recv().context("the device gave no buffer back")??)
    }
}

fn adapter(args: &AdapterArgs) -> Result<wgpu::Adapter> {
    let wanted = args.name.clone().or_else(|| std::env::var("WGPU_ADAPTER_NAME").ok()).unwrap_or_default();
    let mut seen = Vec::new();
    // OpenGL is slow to start and can do less, so it is asked last.
    for backends in Backends::from_env().map_or(vec![Backends::PRIMARY, Backends::SECONDARY], |chosen| vec![chosen]) {
        let descriptor = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor { backends, ..descriptor });
        let adapters = pollster::block_on(instance.enumerate_adapters(backends));
        seen.extend(adapters.iter().map(describe));
        let matches = |adapter: &wgpu::Adapter| describe(adapter).to_lowercase().contains(&wanted.to_lowercase());
        let slowness = |adapter: &wgpu::Adapter| match adapter.get_info().device_type {
            DeviceType::DiscreteGpu => 0,
            DeviceType::IntegratedGpu => 1,
            DeviceType::VirtualGpu | DeviceType::Other => 2,
            DeviceType::Cpu => 3,
        };
        if let Some(adapter) = adapters.into_iter().filter(matches).min_by_key(slowness) {
            return Ok(adapter);
        }
    }
    if seen.is_empty() {
        bail!("no usable adapter; install a GPU driver, or Mesa 25 or later (mesa-vulkan-drivers) to run on the CPU");
    }
    bail!("no adapter matches `{wanted}`; the adapters are:\n  {}", seen.join("\n  "))
}

fn describe(adapter: &wgpu::Adapter) -> String {
    let info = adapter.get_info();
    format!("{} on {}", info.name, info.backend)
}
