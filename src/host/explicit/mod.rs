//! The explicit runtime: wgpu's own steps, made through a [`Debugger`].

mod bind_group;
mod debugger;
mod layout;
mod module;
mod pass;
mod pipelines;
mod registry;
mod tracked;

pub use bind_group::BindGroup;
pub use debugger::Debugger;
pub use layout::PipelineLayout;
pub use module::ShaderModule;
pub use pass::{ComputePass, RenderPass};
pub use pipelines::{ComputePipeline, RenderPipeline};
pub use tracked::Tracked;
