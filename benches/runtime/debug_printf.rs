//! wgpu's `debugPrintf`, to a logger that only counts.
//!
//! It needs Vulkan's validation layer, which would slow our side too, so it runs in a child process.
//! The layer is looked for in the prefix that `VALIDATION_LAYER_PREFIX` names, by default
//! `.tools/validation`, and then wherever Vulkan finds it.

use std::process::Command;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::{env, io};

use wgsl_dbg::wgpu;

use crate::peer::Peer;
use crate::{Device, gpu, million, support};

const SERVE: &str = "--serve-debug-printf";

pub fn start(messages: u32) -> io::Result<Peer> {
    let mut command = Command::new(env::current_exe()?);
    command.arg(SERVE).env("VK_LAYER_PRINTF_BUFFER_SIZE", "100000000").env("VK_LAYER_ENABLE_MESSAGE_LIMIT", "false");
    let prefix = std::path::absolute(env::var_os("VALIDATION_LAYER_PREFIX").unwrap_or(".tools/validation".into()))?;
    if prefix.is_dir() {
        let inherited = env::var_os("LD_LIBRARY_PATH").unwrap_or_default();
        let libraries = env::join_paths([prefix.join("lib")].into_iter().chain(env::split_paths(&inherited)));
        command.env("VK_LAYER_PATH", prefix.join("share/vulkan/explicit_layer.d"));
        command.env("LD_LIBRARY_PATH", libraries.map_err(io::Error::other)?);
    }
    Peer::start(&mut command, messages).map_err(|error| {
        let install = "micromamba create -p .tools/validation -c conda-forge vulkan-validation-layers=1.4.341";
        io::Error::other(format!("{error}; it needs a recent validation layer: {install}"))
    })
}

struct Counter(AtomicU32);

impl log::Log for Counter {
    fn enabled(&self, _: &log::Metadata) -> bool {
        true
    }

    fn log(&self, record: &log::Record) {
        self.0.fetch_add(record.args().to_string().contains("hello").into(), Relaxed);
    }

    fn flush(&self) {}
}

/// Acts as the peer, if that is what this process was started for.
pub fn serve_if_asked() -> bool {
    static COUNTER: Counter = Counter(AtomicU32::new(0));
    let Some(messages) = env::args().skip_while(|argument| argument != SERVE).nth(1) else { return false };
    let workgroups = messages.parse::<u32>().unwrap() / million::WORKGROUP;
    log::set_logger(&COUNTER).unwrap();
    log::set_max_level(log::LevelFilter::Info);

    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
    descriptor.flags = wgpu::InstanceFlags::VALIDATION | wgpu::InstanceFlags::DEBUG_PRINTF;
    descriptor.backends = wgpu::Backends::VULKAN;
    let (device, queue) = gpu::device(&wgpu::Instance::new(descriptor), wgpu::Features::DEBUG_PRINTF);
    let gpu = Device { device, queue };
    let job = million::job(r#"debugPrintf("hello %u %d %f", "#);
    let pipeline = gpu.plain_pipeline(&format!("enable wgpu_debug_printf;\n{job}"));

    for _ in io::stdin().lines() {
        let elapsed = support::time(|| {
            let mut encoder = gpu.device.create_command_encoder(&Default::default());
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(&pipeline);
            pass.dispatch_workgroups(workgroups, 1, 1);
            drop(pass);
            gpu.queue.submit([encoder.finish()]);
            gpu::wait(&gpu.device);
        });
        println!("took {} {}", elapsed.as_nanos(), COUNTER.0.swap(0, Relaxed));
    }
    true
}
