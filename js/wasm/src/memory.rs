//! The page's buffers and textures.

use std::cell::RefCell;
use std::rc::Rc;

use wasm_bindgen::prelude::*;
use wgsl_dbg::engine::{AllocationId, TexelBlock, texture_bytes};
use wgsl_dbg::profile::{Category, TextureLayout};

use crate::gpu::BUFFER_USAGES;
use crate::session::{Session, Shared};

/// The names of `GPUTextureUsage`'s flags, from the lowest bit.
const TEXTURE_USAGES: &[&str] =
    &["COPY_SRC", "COPY_DST", "TEXTURE_BINDING", "STORAGE_BINDING", "RENDER_ATTACHMENT", "TRANSIENT_ATTACHMENT"];

/// Keeps a buffer or texture listed until it is freed, by a call or by the garbage collector.
#[wasm_bindgen]
pub struct Allocation(Rc<RefCell<Shared>>, AllocationId);

#[wasm_bindgen]
impl Allocation {
    pub fn buffer(session: &Session, label: &str, bytes: f64, usage: u32) -> Option<Allocation> {
        Self::new(session, label, Category::Buffer, bytes as u64, &names(usage, BUFFER_USAGES), None)
    }

    /// `shape` is the width, the height, the depth or layers, the dimensions, the mips and the samples.
    pub fn texture(session: &Session, label: &str, format: String, shape: &[u32], usage: u32) -> Option<Allocation> {
        let &[width, height, depth, dimensions, mips, samples] = shape else { return None };
        let (block, usage) = (texel_block(&format), names(usage, TEXTURE_USAGES));
        let layout =
            TextureLayout { format, size: [width, height, depth], dimensions: dimensions as u8, mips, samples };
        let category =
            if usage.contains("RENDER_ATTACHMENT") { Category::RenderTarget } else { Category::SampledTexture };
        Self::new(session, label, category, texture_bytes(&layout, &[block]), &usage, Some(layout))
    }

    fn new(
        session: &Session,
        label: &str,
        category: Category,
        bytes: u64,
        usage: &str,
        texture: Option<TextureLayout>,
    ) -> Option<Self> {
        let engine = &mut session.0.borrow_mut().engine;
        (!engine.is_detached())
            .then(|| Self(session.0.clone(), engine.memory.add(label, category, bytes, usage.into(), texture)))
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        self.0.borrow_mut().engine.memory.remove(self.1);
    }
}

fn names(flags: u32, names: &[&str]) -> String {
    (0..).zip(names).filter(|(bit, _)| flags >> bit & 1 != 0).map(|(_, &name)| name).collect::<Vec<_>>().join(" | ")
}

/// WebGPU's name for a format says how it is stored.
fn texel_block(format: &str) -> TexelBlock {
    let block = |width, height, bytes| TexelBlock { width, height, bytes };
    let numbers: Vec<u32> =
        format.split(|c: char| !c.is_ascii_digit()).filter_map(|number| number.parse().ok()).collect();
    let is_any = |prefixes: &[&str]| prefixes.iter().any(|prefix| format.starts_with(prefix));
    match numbers[..] {
        [width, height] if is_any(&["astc"]) => block(width.max(1), height.max(1), 16),
        _ if is_any(&["bc1", "bc4", "etc2-rgb8", "eac-r11"]) => block(4, 4, 8),
        _ if is_any(&["bc", "etc2", "eac"]) => block(4, 4, 16),
        _ if is_any(&["depth32float-stencil8"]) => block(1, 1, 8),
        _ if is_any(&["rgb9e5", "rgb10a2", "rg11b10", "depth24"]) => block(1, 1, 4),
        [bits] if is_any(&["depth", "stencil"]) => block(1, 1, u64::from(bits / 8)),
        [bits] => block(1, 1, u64::from(bits / 8) * format.find(|c: char| c.is_ascii_digit()).unwrap_or(4) as u64),
        _ => block(1, 1, 4),
    }
}
