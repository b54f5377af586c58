//! The way back from an attached object to wgpu's own.

use super::{device, instance, layout, module, queue, resource, surface};
use crate::wgpu;

/// Reaches wgpu's own object behind an attached one.
///
/// `as_hal` gives `None` on attached objects, and `create_texture_from_hal` and its kin panic, so
/// call those on the native object. What is made or submitted through it is not seen. Attached
/// objects accept native ones as arguments, but not the other way round.
///
/// ```no_run
/// use wgsl_dbg::{Native, wgpu};
/// # fn interop(device: &wgpu::Device) {
/// let vulkan = unsafe { device.native().as_hal::<wgpu::hal::api::Vulkan>() };
/// # }
/// ```
pub trait Native {
    /// wgpu's own object, which is `self` if it is not attached.
    fn native(&self) -> &Self;
}

macro_rules! native {
    ($($handle:ty => $wrapper:ty,)*) => {$(
        impl Native for $handle {
            fn native(&self) -> &Self {
                self.as_custom::<$wrapper>().map_or(self, |wrapper| &wrapper.native)
            }
        }
    )*};
}

native! {
    wgpu::Adapter => instance::Adapter,
    wgpu::BindGroupLayout => layout::BindGroupLayout,
    wgpu::Buffer => resource::Buffer,
    wgpu::Device => device::Device,
    wgpu::Instance => instance::Instance,
    wgpu::PipelineLayout => layout::PipelineLayout,
    wgpu::Queue => queue::Queue,
    wgpu::ShaderModule => module::ShaderModule,
    wgpu::Surface<'_> => surface::Surface,
    wgpu::Texture => resource::Texture,
}
