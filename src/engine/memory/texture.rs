//! The size of a texture, from its shape.

use crate::profile::TextureLayout;

/// The unit in which one plane of a texture format is stored.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TexelBlock {
    pub width: u32,
    pub height: u32,
    pub bytes: u64,
}

/// It never panics, since a program's descriptor is seen before the device has validated it.
pub fn texture_bytes(texture: &TextureLayout, planes: &[TexelBlock]) -> u64 {
    let [width, height, depth] = texture.size;
    let mut bytes = 0u64;
    for level in 0..texture.mips.min(u32::BITS) {
        let halved = |side: u32| (side >> level).max(1);
        let layers = if texture.dimensions == 3 { halved(depth) } else { depth };
        for block in planes {
            let across = u64::from(halved(width).div_ceil(block.width));
            let blocks = (across * u64::from(halved(height).div_ceil(block.height))).saturating_mul(layers.into());
            bytes = bytes.saturating_add(blocks.saturating_mul(block.bytes));
        }
    }
    bytes.saturating_mul(texture.samples.into())
}
