//! The way back from an attached object to wgpu's own.

/// Reaches wgpu's own object behind an attached one.
///
/// `as_hal` gives `None` on attached objects, and `create_texture_from_hal` and its kin panic, so
/// call those on the native object. What is made or submitted through it is not seen. Attached
/// objects accept native ones as arguments, but not the other way round. For a command encoder, see
/// [`NativeEncoder`](crate::NativeEncoder).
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

/// Implements [`Native`] for handles whose wrappers have the field `native`.
macro_rules! native {
    ($($handle:ty => $wrapper:ty),*) => {$(
        impl $crate::attach::native::Native for $handle {
            fn native(&self) -> &Self {
                self.as_custom::<$wrapper>().map_or(self, |wrapper| &wrapper.native)
            }
        }
    )*};
}
pub(super) use native;
