//! The engine against a simulated GPU.

mod gpu;
mod orders;
mod placement;
mod world;
