//! A surface that accepts attached adapters and devices.

use super::device::Device;
use super::forward::{forward, wrapped};
use super::native::native;
use crate::compat::{Acquired, before_31, since_31};
use crate::host::handles;
use crate::wgpu::{self, custom::*};

#[derive(Debug)]
pub(super) struct Surface {
    pub(super) native: wgpu::Surface<'static>,
    pub(super) raw: DispatchSurface,
}
wrapped!(DispatchSurface => Surface);
native!(wgpu::Surface<'_> => Surface);

impl Surface {
    pub(super) fn wrap(native: wgpu::Surface<'static>) -> DispatchSurface {
        let raw = handles::lower_surface(&native);
        DispatchSurface::custom(Self { native, raw })
    }
}

impl SurfaceInterface for Surface {
    fn configure(&self, device: &DispatchDevice, config: &wgpu::SurfaceConfiguration) {
        match device.as_custom::<Device>() {
            // This waits for the queue to empty, and fails if anything is submitted meanwhile.
            Some(device) => device.context.driver().program_poll(|| self.raw.configure(&device.raw, config)),
            None => self.raw.configure(device, config),
        }
    }

    forward! {
        fn get_capabilities(&self, adapter: &DispatchAdapter) -> wgpu::SurfaceCapabilities;
        fn display_hdr_info(&self, adapter: &DispatchAdapter) -> wgpu::DisplayHdrInfo;
    }
    before_31! { forward! {
        fn get_current_texture(&self) -> Acquired;
    } }
    since_31! { forward! {
        fn get_current_texture(&self, desc: Option<wgpu::TextureDescriptor<'static>>) -> Acquired;
    } }
}
