//! The engine and the rewriter, as the npm package's TypeScript calls them.
//!
//! Nothing here holds a WebGPU object. The engine names its buffers by number, and its operations are
//! calls on a [`gpu::Gpu`]. Data that crosses rarely does so as JSON, whose types are in `js/src/types.ts`.

mod device;
mod gpu;
mod instrument;
mod limits;
mod log;
mod memory;
mod pipeline;
mod session;
mod shader;
