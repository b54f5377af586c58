//! Textures, render targets and samplers.

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use naga::{ImageClass, ImageDimension, ScalarKind, StorageAccess, StorageFormat};
use wgsl_dbg::wgpu::{self, Features, TextureFormat, TextureUsages, TextureViewDimension as View};

use super::{
    picture::{self, Picture},
    setup::Setup,
};
use crate::{
    args::{self, given},
    files, output,
};

pub struct Texture {
    pub name: String,
    pub view: wgpu::TextureView,
    texture: wgpu::Texture,
    /// The texels of each layer at the start, unless wgpu's zeros serve.
    start: Option<Vec<u8>>,
}

/// A texture's type in the shader.
#[derive(Clone, Copy)]
pub struct Image {
    view: View,
    class: ImageClass,
}

impl Image {
    pub fn new(dimension: ImageDimension, arrayed: bool, class: ImageClass) -> Self {
        let view = match (dimension, arrayed) {
            (ImageDimension::D1, _) => View::D1,
            (ImageDimension::D2, false) => View::D2,
            (ImageDimension::D2, true) => View::D2Array,
            (ImageDimension::D3, _) => View::D3,
            (ImageDimension::Cube, false) => View::Cube,
            (ImageDimension::Cube, true) => View::CubeArray,
        };
        Self { view, class }
    }

    pub fn binding_type(self) -> wgpu::BindingType {
        use wgpu::{StorageTextureAccess as Access, TextureSampleType as Sample};
        let (view_dimension, multisampled) = (self.view, self.class.is_multisampled());
        let sample_type = match self.class {
            ImageClass::Sampled { kind: ScalarKind::Sint, .. } => Sample::Sint,
            ImageClass::Sampled { kind: ScalarKind::Uint, .. } => Sample::Uint,
            ImageClass::Sampled { .. } => Sample::Float { filterable: !multisampled },
            ImageClass::Depth { .. } => Sample::Depth,
            ImageClass::External => return wgpu::BindingType::ExternalTexture,
            ImageClass::Storage { format, access } => {
                let access = match access {
                    StorageAccess::LOAD => Access::ReadOnly,
                    StorageAccess::STORE => Access::WriteOnly,
                    _ if access.contains(StorageAccess::ATOMIC) => Access::Atomic,
                    _ => Access::ReadWrite,
                };
                return wgpu::BindingType::StorageTexture { access, format: storage_format(format), view_dimension };
            }
        };
        wgpu::BindingType::Texture { sample_type, view_dimension, multisampled }
    }

    /// `deep` asks for room for 16 bits a channel.
    fn format(self, deep: bool, features: Features) -> TextureFormat {
        use TextureFormat::*;
        match self.class {
            ImageClass::Storage { format, .. } => storage_format(format),
            ImageClass::Depth { .. } => Depth32Float,
            ImageClass::Sampled { kind: ScalarKind::Sint, multi: true } => Rgba16Sint,
            ImageClass::Sampled { kind: ScalarKind::Sint, .. } => Rgba32Sint,
            ImageClass::Sampled { kind: ScalarKind::Uint, .. } => Rgba16Uint,
            _ if !deep => Rgba8Unorm,
            _ if features.contains(Features::FLOAT32_FILTERABLE) => Rgba32Float,
            _ => Rgba16Unorm,
        }
    }

    fn usage(self) -> TextureUsages {
        let copies = TextureUsages::COPY_SRC | TextureUsages::COPY_DST;
        match self.class {
            ImageClass::Storage { access, .. } if access.contains(StorageAccess::ATOMIC) => {
                copies | TextureUsages::STORAGE_BINDING | TextureUsages::STORAGE_ATOMIC
            }
            ImageClass::Storage { .. } => copies | TextureUsages::STORAGE_BINDING,
            _ if self.is_only_drawn() => TextureUsages::TEXTURE_BINDING | TextureUsages::RENDER_ATTACHMENT,
            _ => copies | TextureUsages::TEXTURE_BINDING,
        }
    }

    /// Whether nothing can be copied into such a texture.
    fn is_only_drawn(self) -> bool {
        self.class.is_multisampled() || matches!(self.class, ImageClass::Depth { .. })
    }

    fn default_size(self, [width, height]: [u32; 2]) -> [u32; 3] {
        match self.view {
            View::D1 => [width, 1, 1],
            View::Cube | View::CubeArray => [width, width, 6],
            _ => [width, height, 1],
        }
    }
}

impl Texture {
    pub fn new(setup: &Setup, name: &str, image: Image) -> Result<Self> {
        let flag = || format!("--texture {name}");
        let device = &setup.gpu.device;
        let value = given(&setup.args.texture, name);
        let picture = match value.and_then(|value| files::referenced(value)) {
            Some(_) if image.is_only_drawn() => bail!("{}: a depth or multisampled texture takes only a size", flag()),
            Some(path) => Some(Picture::read(path, device.limits().max_texture_dimension_2d).with_context(flag)?),
            None => None,
        };
        let mut size = match (&picture, value) {
            (Some(picture), _) => [picture.size[0], picture.size[1], 1],
            (None, Some(value)) => {
                args::counts(value).map_err(|why| anyhow!("{}: {why} (for a file, write NAME=@FILE.png)", flag()))?
            }
            (None, None) => image.default_size(setup.args.size),
        };
        if matches!(image.view, View::Cube | View::CubeArray) && size[2] == 1 {
            size[2] = 6;
        }
        let format = image.format(picture.as_ref().is_some_and(Picture::is_deep), device.features());
        let mut texture = Self::create(setup, name.into(), size, format, image.usage(), Some(image))?;
        texture.start = match picture {
            Some(picture) => Some(picture.texels(format).with_context(flag)?),
            // Only a second run can find in it what the first one wrote.
            None if texture.is_storage() && setup.args.repeat.is_some() => {
                Some(vec![0; texture.row_bytes() as usize * size[1] as usize])
            }
            None => None,
        };
        Ok(texture)
    }

    pub fn target(setup: &Setup, name: String, format: TextureFormat) -> Result<Self> {
        let [width, height] = setup.args.size;
        let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC;
        Self::create(setup, name, [width, height, 1], format, usage, None)
    }

    fn create(
        setup: &Setup,
        name: String,
        [width, height, depth_or_array_layers]: [u32; 3],
        format: TextureFormat,
        usage: TextureUsages,
        image: Option<Image>,
    ) -> Result<Self> {
        let view = image.map_or(View::D2, |image| image.view);
        let label = if image.is_some() { name.clone() } else { format!("target {name}") };
        let texture = setup.gpu.device.create_texture(&wgpu::TextureDescriptor {
            label: Some(&label),
            size: wgpu::Extent3d { width, height, depth_or_array_layers },
            mip_level_count: 1,
            sample_count: if image.is_some_and(|image| image.class.is_multisampled()) { 4 } else { 1 },
            dimension: view.compatible_texture_dimension(),
            format,
            usage,
            view_formats: &[],
            #[cfg(not(feature = "wgpu-30"))]
            texture_binding_view_dimension: None,
        });
        let view = texture.create_view(&wgpu::TextureViewDescriptor { dimension: Some(view), ..Default::default() });
        setup
            .gpu
            .check()
            .with_context(|| format!("cannot make `{label}`, {width}x{height}x{depth_or_array_layers}"))?;
        Ok(Self { name, view, texture, start: None })
    }

    pub fn format(&self) -> TextureFormat {
        self.texture.format()
    }

    pub fn is_storage(&self) -> bool {
        self.texture.usage().contains(TextureUsages::STORAGE_BINDING)
    }

    pub fn reset(&self, queue: &wgpu::Queue) {
        let Some(texels) = &self.start else { return };
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(self.row_bytes()), ..Default::default() };
        for z in 0..self.texture.depth_or_array_layers() {
            let layer =
                wgpu::TexelCopyTextureInfo { origin: wgpu::Origin3d { x: 0, y: 0, z }, ..self.texture.as_image_copy() };
            queue.write_texture(
                layer,
                texels,
                layout,
                wgpu::Extent3d { depth_or_array_layers: 1, ..self.texture.size() },
            );
        }
    }

    /// Saves the layers one below the other.
    pub fn save(&self, setup: &Setup, path: &Path) -> Result<()> {
        let Setup { gpu, options, .. } = setup;
        let size = self.texture.size();
        let rows = size.height * size.depth_or_array_layers;
        let padded = self.row_bytes().next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let buffer = gpu.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("saved image"),
            size: u64::from(padded) * u64::from(rows),
            usage: wgpu::BufferUsages::COPY_SRC | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        let layout =
            wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(padded), rows_per_image: Some(size.height) };
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        encoder.copy_texture_to_buffer(
            self.texture.as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
            size,
        );
        gpu.queue.submit([encoder.finish()]);
        gpu.check()?;

        let bytes = gpu.download(buffer.slice(..), options.deadline)?;
        let unpadded: Vec<_> = bytes.chunks(padded as usize).map(|row| &row[..self.row_bytes() as usize]).collect();
        let clamped = picture::save(path, [size.width, rows], self.format(), &unpadded.concat())?;
        if clamped > 0 {
            let plural = if clamped == 1 { "" } else { "s" };
            output::note(format_args!(
                "{}: {clamped} value{plural} did not fit 8 bits, and got the nearest, or 0 for a NaN",
                path.display()
            ));
        }
        Ok(())
    }

    fn row_bytes(&self) -> u32 {
        self.texture.width() * self.format().block_copy_size(None).unwrap_or(0)
    }
}

pub fn sampler(setup: &Setup, name: &str, ty: wgpu::SamplerBindingType) -> Result<wgpu::Sampler> {
    use wgpu::{AddressMode, FilterMode, SamplerBindingType};
    let filters = ty != SamplerBindingType::NonFiltering;
    let mut filter = if filters { FilterMode::Linear } else { FilterMode::Nearest };
    let mut address = AddressMode::ClampToEdge;
    for mode in given(&setup.args.sampler, name).iter().flat_map(|modes| modes.split(',')) {
        match mode.trim() {
            "linear" => ensure!(filters, "--sampler {name}: it samples a texture that cannot be filtered"),
            "nearest" => filter = FilterMode::Nearest,
            "clamp" => address = AddressMode::ClampToEdge,
            "repeat" => address = AddressMode::Repeat,
            "mirror" => address = AddressMode::MirrorRepeat,
            _ => {
                bail!("--sampler {name}: there is no mode `{mode}`; choose from linear, nearest, clamp, repeat, mirror")
            }
        }
    }
    Ok(setup.gpu.device.create_sampler(&wgpu::SamplerDescriptor {
        label: Some(name),
        address_mode_u: address,
        address_mode_v: address,
        address_mode_w: address,
        mag_filter: filter,
        min_filter: filter,
        compare: (ty == SamplerBindingType::Comparison).then_some(wgpu::CompareFunction::LessEqual),
        ..Default::default()
    }))
}

fn storage_format(format: StorageFormat) -> TextureFormat {
    macro_rules! same_names {
        ($($name:ident)*) => { match format { $(StorageFormat::$name => TextureFormat::$name,)* } };
    }
    same_names! {
        R8Unorm R8Snorm R8Uint R8Sint Rg8Unorm Rg8Snorm Rg8Uint Rg8Sint Rgba8Unorm Rgba8Snorm Rgba8Uint Rgba8Sint
        R16Unorm R16Snorm R16Uint R16Sint R16Float Rg16Unorm Rg16Snorm Rg16Uint Rg16Sint Rg16Float
        Rgba16Unorm Rgba16Snorm Rgba16Uint Rgba16Sint Rgba16Float
        R32Uint R32Sint R32Float Rg32Uint Rg32Sint Rg32Float Rgba32Uint Rgba32Sint Rgba32Float
        Bgra8Unorm Rgb10a2Uint Rgb10a2Unorm Rg11b10Ufloat R64Uint
    }
}
