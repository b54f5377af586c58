//! A surface that accepts attached adapters and devices.

use super::device::Device;
use super::forward::forward;
use super::probe;
use crate::compat::{before_31, since_31};
use crate::wgpu::{self, custom::*};

pub(super) type Acquired = (Option<DispatchTexture>, wgpu::SurfaceStatus, DispatchSurfaceOutputDetail);

#[derive(Debug)]
pub(super) struct Surface {
    pub(super) native: wgpu::Surface<'static>,
    pub(super) raw: DispatchSurface,
}

impl Surface {
    pub(super) fn wrap(native: wgpu::Surface<'static>) -> DispatchSurface {
        let raw = probe::lower_surface(&native);
        DispatchSurface::custom(Self { native, raw })
    }
}

impl SurfaceInterface for Surface {
    fn configure(&self, device: &DispatchDevice, config: &wgpu::SurfaceConfiguration) {
        match device.as_custom::<Device>() {
            // This waits for the queue to empty, and fails if anything is submitted meanwhile.
            Some(device) => device.runtime.program_poll(|| self.raw.configure(&device.raw, config)),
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
