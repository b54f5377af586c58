//! The owners whose drop ends a debugger, or its work on one device.

use std::sync::Arc;

use super::context::Context;
use super::driver::Driver;
use super::gpu::Gpu;
use super::shared::{Manner, Shared};
use super::wait;
#[cfg(not(target_family = "wasm"))]
use super::{background, exit};
use crate::compat::wgpu;
use crate::options::Options;

/// Held by all through which the program can still reach a debugger: its sessions, its instance and its
/// devices. When the last of them goes, the debugger ends.
pub(crate) struct ContextGuard {
    pub context: Arc<Context>,
}

impl ContextGuard {
    pub fn new(options: Options, manner: Manner) -> Arc<Self> {
        let context = Context::new(Shared::new(options, manner));
        #[cfg(not(target_family = "wasm"))]
        {
            exit::register(&context);
            if manner == Manner::Echoes {
                background::spawn(&context);
            }
        }
        Arc::new(Self { context })
    }

    pub fn shared(&self) -> &Arc<Shared> {
        &self.context.shared
    }
}

impl Drop for ContextGuard {
    fn drop(&mut self) {
        if self.context.end() {
            #[cfg(not(target_family = "wasm"))]
            exit::fail();
        }
        self.context.flush();
        self.context.shared.finish_echo();
        #[cfg(not(target_family = "wasm"))]
        exit::unregister(&self.context);
    }
}

/// Held by all through which the program can still submit to a device. When the last of them goes, what
/// is left is read.
pub(crate) struct Runtime {
    pub driver: Arc<Driver>,
    pub guard: Arc<ContextGuard>,
}

impl Runtime {
    /// `best_limits` are those that the device could have been given.
    pub fn new(
        guard: Arc<ContextGuard>,
        device: wgpu::Device,
        queue: wgpu::Queue,
        best_limits: &wgpu::Limits,
    ) -> Arc<Self> {
        guard.shared().lock().devices.push(device.clone());
        let driver = Driver::new(guard.shared().clone(), Gpu { device, queue }, best_limits);
        guard.context.drivers.lock().push(Arc::downgrade(&driver));
        #[cfg(target_family = "wasm")]
        wait::spawn_collector(&driver);
        #[cfg(not(target_family = "wasm"))]
        exit::renew_handler();
        Arc::new(Self { driver, guard })
    }
}

impl Drop for Runtime {
    fn drop(&mut self) {
        wait::drain(&self.driver);
        let context = &self.guard.context;
        context.drivers.lock().retain(|driver| driver.as_ptr() != Arc::as_ptr(&self.driver));
        let mut state = context.shared.lock();
        state.devices.retain(|device| *device != self.driver.gpu.device);
        let can_read = state.sessions > 0;
        drop(state);
        if !can_read {
            context.flush();
        }
    }
}
