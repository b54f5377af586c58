//! Passes a call on to the backend, with our wrappers taken off its arguments.

use crate::compat::wgpu::{self, custom::*};
use std::ops::Range;
use std::sync::Arc;

/// Implements methods by calling the same ones on `self.raw`.
macro_rules! forward {
    (locked $(fn $name:ident(&self $(, $arg:ident: $ty:ty)*);)*) => {$(
        fn $name(&self $(, $arg: $ty)*) {
            self.raw.lock().$name($($crate::attach::forward::Unwrap::unwrapped($arg)),*)
        }
    )*};
    ($(fn $name:ident(&self $(, $arg:ident: $ty:ty)*) $(-> $out:ty)?;)*) => {$(
        fn $name(&self $(, $arg: $ty)*) $(-> $out)? {
            self.raw.$name($($crate::attach::forward::Unwrap::unwrapped($arg)),*)
        }
    )*};
    ($(fn $name:ident(&mut self $(, $arg:ident: $ty:ty)*) $(-> $out:ty)?;)*) => {$(
        fn $name(&mut self $(, $arg: $ty)*) $(-> $out)? {
            self.raw.$name($($crate::attach::forward::Unwrap::unwrapped($arg)),*)
        }
    )*};
    ($(unsafe fn $name:ident(&self $(, $arg:ident: $ty:ty)*) $(-> $out:ty)?;)*) => {$(
        unsafe fn $name(&self $(, $arg: $ty)*) $(-> $out)? {
            // SAFETY: the caller upholds the contract of the method that this one stands for.
            unsafe { self.raw.$name($($crate::attach::forward::Unwrap::unwrapped($arg)),*) }
        }
    )*};
}

/// Gives wrappers the `Debug` output of the object that they wrap.
macro_rules! debug_as_raw {
    ($($wrapper:ty),*) => {$(
        impl std::fmt::Debug for $wrapper {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                self.raw.fmt(f)
            }
        }
    )*};
}

/// An argument as the backend must see it. Objects that are not ours pass unchanged.
///
/// There is no blanket implementation, so that a type which hides a wrapper cannot slip through.
pub(super) trait Unwrap {
    fn unwrapped(self) -> Self;
}

/// Implements [`Unwrap`] for backend objects whose wrappers have the field `raw`.
macro_rules! wrapped {
    ($($raw:ty => $wrapper:ty),*) => {$(
        impl $crate::attach::forward::Unwrap for &$raw {
            fn unwrapped(self) -> Self {
                self.as_custom::<$wrapper>().map_or(self, |wrapper| &wrapper.raw)
            }
        }
    )*};
}
pub(super) use {debug_as_raw, forward, wrapped};

macro_rules! unchanged {
    ($($ty:ty,)*) => {$(
        impl Unwrap for $ty {
            fn unwrapped(self) -> Self {
                self
            }
        }
    )*};
}

unchanged! {
    u32, i32, u64, f32, Range<u32>, Range<u64>, &[u32], &str, &[u8], &[&wgpu::TextureView], Arc<dyn wgpu::UncapturedErrorHandler>,
    BoxDeviceLostCallback, BoxSubmittedWorkDoneCallback, BufferMapCallback,
    &DispatchBlas, &DispatchQuerySet, DispatchQueueWriteBuffer, &DispatchQueueWriteBuffer,
    wgpu::BlasGeometrySizeDescriptors, wgpu::BufferSize, wgpu::Color, wgpu::ErrorFilter,
    wgpu::Extent3d, wgpu::IndexFormat, wgpu::MapMode, wgpu::TexelCopyBufferLayout,
    wgpu::TextureDescriptor<'static>, wgpu::TextureFormat,
    &wgpu::CreateBlasDescriptor<'_>, &wgpu::CreateTlasDescriptor<'_>,
    &wgpu::ExternalTextureDescriptor<'_>, &wgpu::ImageSubresourceRange,
    &wgpu::PipelineCacheDescriptor<'_>, &wgpu::QuerySetDescriptor<'_>, &wgpu::SamplerDescriptor<'_>,
    &wgpu::TextureViewDescriptor<'_>,
}

impl<T: Unwrap> Unwrap for Option<T> {
    fn unwrapped(self) -> Self {
        self.map(T::unwrapped)
    }
}
