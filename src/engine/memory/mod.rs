//! The program's buffers and textures.

mod inventory;
mod leaks;
mod texture;

pub use inventory::{AllocationId, Inventory};
pub use texture::{TexelBlock, texture_bytes};
