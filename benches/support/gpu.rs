//! A device for the benchmarks that need one.

#![allow(dead_code, reason = "each benchmark uses a part")]

use wgsl_dbg::wgpu;

/// An instance without validation layers or debug labels, whatever the build.
pub fn instance() -> wgpu::Instance {
    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
    descriptor.flags = wgpu::InstanceFlags::empty();
    wgpu::Instance::new(descriptor.with_env())
}

/// The fastest adapter's device, with default limits and those of `features` that it offers.
pub fn device(instance: &wgpu::Instance, features: wgpu::Features) -> (wgpu::Device, wgpu::Queue) {
    let options =
        wgpu::RequestAdapterOptions { power_preference: wgpu::PowerPreference::HighPerformance, ..Default::default() };
    let adapter = pollster::block_on(instance.request_adapter(&options)).expect("no GPU adapter");
    let descriptor = wgpu::DeviceDescriptor { required_features: features & adapter.features(), ..Default::default() };
    pollster::block_on(adapter.request_device(&descriptor)).expect("no device")
}

/// Prints which device the figures are from.
pub fn announce(device: &wgpu::Device) {
    let info = device.adapter_info();
    println!("{} ({}, {})", info.name, info.backend, info.driver_info);
}

pub fn wait(device: &wgpu::Device) {
    let done = device.poll(wgpu::PollType::wait_indefinitely());
    done.expect("the device failed");
}
