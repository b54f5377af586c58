//! Bind groups whose buffers the debugger knows.

use std::ops::Deref;
use std::sync::Arc;

use super::debugger::Debugger;
use super::registry::Entry;
use crate::compat::wgpu;
use crate::host::bound::GroupBuffers;

/// A bind group in which `check=races` can see one buffer bound twice, and `check=input` the sizes. It derefs to wgpu's.
#[derive(Clone, Debug)]
pub struct BindGroup(Arc<Entry<wgpu::BindGroup, GroupBuffers>>);

impl Debugger {
    /// As in wgpu. Only those two checks need it; any other bind group serves as well otherwise.
    pub fn create_bind_group(&self, descriptor: &wgpu::BindGroupDescriptor) -> BindGroup {
        let group = self.device().create_bind_group(descriptor);
        BindGroup(self.bind_groups.insert(group, GroupBuffers::new(descriptor.entries, None)))
    }
}

impl Deref for BindGroup {
    type Target = wgpu::BindGroup;

    fn deref(&self) -> &wgpu::BindGroup {
        &self.0.key
    }
}

impl<'a> From<&'a BindGroup> for Option<&'a wgpu::BindGroup> {
    fn from(group: &'a BindGroup) -> Self {
        Some(group)
    }
}
