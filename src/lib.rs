//! `console.log`, asserts, hang detection, timing and memory for WGSL shaders on wgpu.
//!
//! ```
//! # #[cfg(feature = "host")] {
//! use wgsl_dbg::wgpu;
//!
//! // The one line. Everything after it is plain wgpu, up to the read.
//! let (instance, dbg) = wgsl_dbg::attach(wgpu::Instance::default());
//!
//! let adapter = pollster::block_on(instance.request_adapter(&Default::default()))?;
//! let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;
//! let source = r#"
//!     @compute @workgroup_size(4)
//!     fn main(@builtin(local_invocation_index) i: u32) {
//!         console.log("square", i * i);
//!     }"#;
//! let module = device.create_shader_module(wgpu::ShaderModuleDescriptor {
//!     label: Some("squares.wgsl"),
//!     source: wgpu::ShaderSource::Wgsl(source.into()),
//! });
//! let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
//!     label: None,
//!     layout: None,
//!     module: &module,
//!     entry_point: None,
//!     compilation_options: Default::default(),
//!     cache: None,
//! });
//! let mut encoder = device.create_command_encoder(&Default::default());
//! let mut pass = encoder.begin_compute_pass(&Default::default());
//! pass.set_pipeline(&pipeline);
//! pass.dispatch_workgroups(1, 1, 1);
//! drop(pass);
//! queue.submit([encoder.finish()]);
//!
//! let log = dbg.read()?;
//! let last = log.records().last().unwrap();
//! assert_eq!(last.to_string(), "squares.wgsl:4 [3,0,0] square 9");
//! assert_eq!(last.get::<u32>(0), Some(9));
//! log.ensure_ok()?;
//! # }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | see every shader, pass and allocation, inside libraries too | [`attach()`] |
//! | debug only the pipelines that you choose | [`Debugger`] |
//! | rewrite a shader with no GPU, for a snapshot or another host | [`instrument_wgsl`], [`RawLog`] |
//! | hand a GPU to eframe or burn | [`AttachedGpu`] |
//! | name the user's own files through a preprocessor | [`preprocess`] |
//! | choose who prints, or add checks | [`Options`], or the variable `WGSL_DBG` |
//! | read typed values, timing and memory | [`Session`], [`Log`], [`profile`] |
//! | go through the steps of an invocation | [`trace`] |
//! | make tables, reports and a web page | [`report`] |
//!
//! The manual, in the package's `docs` folder, has all that a shader can say.
//!
//! # Features
//!
//! | Feature | Gives |
//! |---|---|
//! | none | the rewriter, the decoder and the reports, without wgpu |
//! | `wgpu-31` (default) or `wgpu-30` | the runtime and `attach`; with both, wgpu 30 is used |
//! | `wgpu-defaults` (default) | wgpu's own default features, which are its backends |
//! | `cli` (default) | the program, with one of those two |
//!
//! `docs/architecture.md` says how it works.

#![warn(missing_docs)]
#![cfg_attr(target_family = "wasm", allow(clippy::arc_with_non_send_sync, reason = "natively they are shared"))]

#[cfg(all(feature = "host", not(target_family = "wasm")))]
pub mod characterise;
#[cfg(feature = "host")]
mod compat;

/// The version of wgpu that this build works with, chosen by the feature `wgpu-31` or `wgpu-30`.
#[cfg(feature = "host")]
pub use compat::wgpu;

#[cfg(feature = "host")]
mod attach;
#[doc(hidden)]
pub mod engine;
#[cfg(feature = "host")]
mod host;
mod instrument;
mod options;
pub mod preprocess;
pub mod profile;
pub mod record;
pub mod report;
pub mod trace;

#[cfg(feature = "host")]
pub use attach::{
    Attached, AttachedGpu, Native, NativeEncoder, OpenError, attach, attach_device, attach_device_exact,
    attach_device_with, attach_with,
};
pub use engine::{RawLog, Summary};
#[cfg(feature = "host")]
pub use host::{
    BindGroup, ComputePass, ComputePipeline, Debugger, PipelineError, PipelineLayout, ReadError, RenderPass,
    RenderPipeline, Session, ShaderModule, Tracked,
};
pub use instrument::{EntryPoint, Instrumented, ShaderError, ShaderErrorKind, instrument_wgsl, instrument_wgsl_with};
/// The version of naga that the rewriter uses, whichever wgpu is chosen.
pub use naga;
pub use options::{Binding, Checks, LoopBudget, OnFailure, OptionError, Options};
pub use record::{Filter, Kind, Level, Log, Record, Stage, Value};
