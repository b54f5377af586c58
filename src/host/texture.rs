//! A texture's shape, in the engine's terms.

use crate::compat::wgpu;
use crate::engine::TexelBlock;
use crate::profile::TextureLayout;

/// What decides a texture's size.
#[derive(Clone, Copy)]
pub(crate) struct Shape {
    pub size: wgpu::Extent3d,
    pub dimension: wgpu::TextureDimension,
    pub format: wgpu::TextureFormat,
    pub mips: u32,
    pub samples: u32,
}

impl Shape {
    pub fn planes(&self) -> Vec<TexelBlock> {
        let (format, block) = (self.format, |(width, height), bytes| TexelBlock { width, height, bytes });
        let Some(planes) = format.planes() else {
            return vec![block(format.block_dimensions(), format.theoretical_memory_footprint(Default::default()))];
        };
        // wgpu's own footprint takes no account of subsampled planes.
        let of_plane = |plane| {
            let texel = format.block_copy_size(wgpu::TextureAspect::from_plane(plane));
            block(format.subsampling_factors(Some(plane)), texel.unwrap_or(0).into())
        };
        (0..planes).map(of_plane).collect()
    }

    pub fn layout(&self) -> TextureLayout {
        let size = self.size;
        TextureLayout {
            format: format!("{:?}", self.format),
            size: [size.width, size.height, size.depth_or_array_layers],
            dimensions: match self.dimension {
                wgpu::TextureDimension::D1 => 1,
                wgpu::TextureDimension::D2 => 2,
                wgpu::TextureDimension::D3 => 3,
            },
            mips: self.mips,
            samples: self.samples,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use wgpu::{TextureDimension::*, TextureFormat::*};

    #[test]
    fn sizes_match_those_worked_out_by_hand() {
        let astc_10x6 = Astc { block: wgpu::AstcBlock::B10x6, channel: wgpu::AstcChannel::Unorm };
        for (format, dimension, [width, height, depth], mips, samples, bytes) in [
            (Rgba8Unorm, D1, [100, 1, 1], 1, 1, 400),
            (Rgba8Unorm, D2, [8, 2, 1], 4, 1, (16 + 4 + 2 + 1) * 4),
            // Layers stay at every mip; depth halves.
            (R16Float, D2, [4, 4, 6], 3, 1, (16 + 4 + 1) * 6 * 2),
            (R16Float, D3, [4, 4, 6], 3, 1, (96 + 12 + 1) * 2),
            (Rgba16Float, D2, [10, 10, 1], 1, 4, 3200),
            (Depth32Float, D2, [10, 10, 1], 1, 4, 1600),
            (Depth24PlusStencil8, D2, [10, 10, 1], 1, 1, 400),
            // 12, 6, 3 and 1 texels across are 3, 2, 1 and 1 blocks.
            (Bc1RgbaUnorm, D2, [12, 12, 1], 4, 1, (9 + 4 + 1 + 1) * 8),
            (Bc7RgbaUnorm, D3, [8, 8, 4], 2, 1, (4 * 4 + 2) * 16),
            (astc_10x6, D2, [30, 12, 1], 2, 1, (6 + 2) * 16),
            (NV12, D2, [1920, 1080, 1], 1, 1, 3_110_400),
            (P010, D2, [1920, 1080, 1], 1, 1, 6_220_800),
            (Rgba32Float, D3, [u32::MAX; 3], u32::MAX, 16, u64::MAX),
        ] {
            let size = wgpu::Extent3d { width, height, depth_or_array_layers: depth };
            let shape = Shape { size, dimension, format, mips, samples };
            assert_eq!(
                crate::engine::texture_bytes(&shape.layout(), &shape.planes()),
                bytes,
                "{format:?} {dimension:?}"
            );
        }
    }
}
