//! What a debugger's devices share: settings, the clock, frames, memory, and unread logs.

mod deliver;
mod profiler;
mod watches;

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Weak};

use parking_lot::{Mutex, RwLock};

use super::memory::{Inventory, Registration, TextureShape};
use super::runtime::{Core, Runtime};
use super::session::{Handle, Session};
use super::timing::Clock;
use crate::{Options, wgpu};
use deliver::Delivery;
pub(super) use profiler::Freshness;
use profiler::Profiler;
pub use profiler::Summary;
use watches::Watches;

pub(crate) struct Hub {
    pub(super) clock: Clock,
    pub(super) inventory: Inventory,
    pub(super) pass_numbers: Arc<AtomicU64>,
    /// Replaced as a whole, so that its address says which version a slot was written with.
    options: RwLock<Arc<Options>>,
    frame: AtomicU64,
    detached: AtomicBool,
    devices: Mutex<Vec<Weak<Core>>>,
    handle: Mutex<Weak<Handle>>,
    profiler: Mutex<Profiler>,
    pub(super) watches: Mutex<Watches>,
    pub(super) delivery: Delivery,
    pub uninstrumented: std::sync::OnceLock<crate::PipelineError>,
}

impl Hub {
    /// With `echoes`, logs are printed for as long as the program has never read.
    pub fn new(options: Options, echoes: bool) -> Arc<Self> {
        Arc::new(Self {
            clock: Clock::start(),
            inventory: Inventory::default(),
            pass_numbers: Arc::default(),
            options: RwLock::new(Arc::new(options)),
            frame: 0.into(),
            detached: false.into(),
            devices: Mutex::default(),
            handle: Mutex::default(),
            profiler: Mutex::default(),
            watches: Mutex::default(),
            delivery: Delivery::new(echoes),
            uninstrumented: Default::default(),
        })
    }

    /// The handle that the program holds, or a new one if it has dropped them all.
    pub fn session(self: &Arc<Self>) -> Session {
        let mut weak = self.handle.lock();
        let handle = weak.upgrade().unwrap_or_else(|| Arc::new(Handle(self.clone())));
        *weak = Arc::downgrade(&handle);
        Session(handle)
    }

    fn has_session(&self) -> bool {
        self.handle.lock().strong_count() > 0
    }

    pub fn options(&self) -> Arc<Options> {
        self.options.read().clone()
    }

    pub(super) fn change_options<E>(&self, change: impl FnOnce(&mut Options) -> Result<(), E>) -> Result<(), E> {
        let mut current = self.options.write();
        let mut options = Options::clone(&current);
        change(&mut options)?;
        *current = Arc::new(options);
        Ok(())
    }

    pub fn add_device(self: &Arc<Self>, device: wgpu::Device, queue: wgpu::Queue) -> Arc<Runtime> {
        let runtime = Runtime::new(self.clone(), device, queue);
        self.devices.lock().push(Arc::downgrade(&runtime));
        self.profiler.lock().adapter = Some(runtime.adapter.clone());
        Arc::new(runtime)
    }

    pub(super) fn remove_device(&self, core: &Arc<Core>) {
        self.devices.lock().retain(|device| device.as_ptr() != Arc::as_ptr(core));
        if !self.has_session() {
            self.close();
        }
    }

    pub(super) fn devices(&self) -> Vec<Arc<Core>> {
        self.devices.lock().iter().filter_map(Weak::upgrade).collect()
    }

    /// The same as `Runtime::program_poll`, for a call that polls every device.
    pub fn program_poll_all<R>(&self, forward: impl FnOnce() -> R) -> R {
        let devices = self.devices();
        let polling: Vec<_> = devices.iter().map(|core| core.waiting.as_program()).collect();
        let result = forward();
        drop(polling);
        devices.iter().for_each(|core| _ = core.pump());
        result
    }

    /// Stops all work on later passes and allocations. What was encoded before stays readable.
    pub fn detach(&self) {
        self.detached.store(true, Relaxed);
    }

    pub fn is_detached(&self) -> bool {
        self.detached.load(Relaxed)
    }

    pub(super) fn frame(&self) -> u64 {
        self.frame.load(Relaxed)
    }

    pub fn track_buffer(&self, descriptor: &wgpu::BufferDescriptor) -> Registration {
        if self.is_detached() {
            return Registration::default();
        }
        self.inventory.add_buffer(descriptor.label.unwrap_or_default(), descriptor.size, descriptor.usage)
    }

    pub fn track_texture(&self, descriptor: &wgpu::TextureDescriptor) -> Registration {
        if self.is_detached() {
            return Registration::default();
        }
        let &wgpu::TextureDescriptor { size, dimension, format, mip_level_count, sample_count, .. } = descriptor;
        let shape = TextureShape { size, dimension, format, mips: mip_level_count, samples: sample_count };
        self.inventory.add_texture(descriptor.label.unwrap_or_default(), shape, descriptor.usage)
    }
}

impl std::fmt::Debug for Hub {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Hub").field("options", &self.options()).field("frame", &self.frame).finish_non_exhaustive()
    }
}
