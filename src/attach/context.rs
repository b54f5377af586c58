//! What the wrappers of one device share.

use std::ops::Range;
use std::sync::Arc;

use crate::compat::wgpu::{self, custom::DispatchDevice};
use crate::engine::{Policy, Preference};
use crate::host::{Driver, Runtime};

/// An attached device, without the interface through which wgpu calls it.
pub(super) struct DeviceContext {
    pub native: wgpu::Device,
    pub raw: DispatchDevice,
    pub runtime: Arc<Runtime>,
    /// The bind groups that the log may take. It is one above the program's where there is one.
    pub log_groups: Range<u32>,
    /// Whether the device has immediates that the program cannot be using.
    pub has_spare_immediates: bool,
}

impl DeviceContext {
    pub fn driver(&self) -> &Arc<Driver> {
        &self.runtime.driver
    }

    pub fn policy(&self) -> Policy {
        let (groups, may_use_immediates) = (self.log_groups.clone(), self.has_spare_immediates);
        Policy { groups, preference: Preference::Highest, may_share: false, may_use_immediates }
    }
}
