//! What the tests share: a device, with or without `attach`, and an image to render to.

use wgsl_dbg::{Attached, wgpu};

/// The image's width and height. A row of it is a multiple of 256 bytes, as copies require.
pub const SIZE: u32 = 256;
pub const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

pub struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub image: wgpu::TextureView,
}

impl Gpu {
    pub fn plain() -> Self {
        Self::on(&wgpu::Instance::default())
    }

    pub fn attached(settings: &str) -> (Self, Attached) {
        let (instance, dbg) = wgsl_dbg::attach_with(wgpu::Instance::default(), settings.parse().unwrap());
        (Self::on(&instance), dbg)
    }

    fn on(instance: &wgpu::Instance) -> Self {
        use wgpu::TextureUsages as Use;
        let adapter = pollster::block_on(instance.request_adapter(&Default::default())).expect("no GPU adapter");
        let (device, queue) = pollster::block_on(adapter.request_device(&Default::default())).unwrap();
        let texture = device.create_texture(&wgpu::TextureDescriptor {
            label: Some("image"),
            size: wgpu::Extent3d { width: SIZE, height: SIZE, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: FORMAT,
            usage: Use::STORAGE_BINDING | Use::RENDER_ATTACHMENT | Use::TEXTURE_BINDING | Use::COPY_SRC,
            view_formats: &[],
        });
        Self { device, queue, image: texture.create_view(&Default::default()) }
    }

    /// The image, row by row. It must have many colours: two blank images would be equal too.
    pub fn pixels(&self) -> Vec<[u8; 4]> {
        let buffer = self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: u64::from(SIZE * SIZE * 4),
            usage: wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(SIZE * 4), ..Default::default() };
        let (texture, mut encoder) = (self.image.texture(), self.device.create_command_encoder(&Default::default()));
        let to = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
        encoder.copy_texture_to_buffer(texture.as_image_copy(), to, texture.size());
        self.queue.submit([encoder.finish()]);
        buffer.map_async(wgpu::MapMode::Read, .., Result::unwrap);
        self.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        let pixels = buffer.get_mapped_range(..).unwrap().as_chunks().0.to_vec();
        assert!(pixels.iter().collect::<std::collections::HashSet<_>>().len() > 100, "the image is nearly blank");
        pixels
    }

    /// Checks that a shader of our own prints a pixel of the library's image, on the same device.
    pub fn assert_own_shader_prints(&self, dbg: &Attached) {
        let source = "@group(0) @binding(0) var image: texture_2d<f32>;
            @compute @workgroup_size(1) fn main() {
                console.log('pixel', vec4u(round(textureLoad(image, vec2(40, 30), 0) * 255.0)));
            }";
        let source = wgpu::ShaderSource::Wgsl(source.into());
        let module = self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some("own"), source });
        let pipeline = self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: None,
            module: &module,
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        });
        let group = self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &pipeline.get_bind_group_layout(0),
            entries: &[wgpu::BindGroupEntry { binding: 0, resource: wgpu::BindingResource::TextureView(&self.image) }],
        });
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.dispatch_workgroups(1, 1, 1);
        drop(pass);
        self.queue.submit([encoder.finish()]);

        let [r, g, b, a] = self.pixels()[30 * SIZE as usize + 40];
        let messages: Vec<_> = dbg.read().unwrap().records().map(|record| record.message()).collect();
        assert_eq!(messages, [format!("pixel ({r}, {g}, {b}, {a})")]);
    }
}
