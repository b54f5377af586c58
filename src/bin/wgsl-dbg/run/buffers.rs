//! Uniform and storage buffers, and immediates.

use anyhow::{Context, Result, ensure};
use naga::{AddressSpace, Handle, Type};
use wgsl_dbg::{
    record::Shape,
    wgpu::{self, BufferUsages},
};

use super::{
    contents::{Contents, Declaration, Tail},
    setup::Setup,
};
use crate::output;

const DEFAULT_LEN: u64 = 1024;

pub struct Buffer {
    pub gpu: wgpu::Buffer,
    pub shape: Shape,
    /// Its size without the padding at its end, which is what a `.bin` file for it holds.
    pub used_bytes: usize,
    start: Option<Vec<u8>>,
}

impl Buffer {
    pub fn new(setup: &Setup, name: &str, ty: Handle<Type>, space: AddressSpace) -> Result<Self> {
        let limits = setup.gpu.device.limits();
        let (usage, most) = match space {
            AddressSpace::Uniform => (BufferUsages::UNIFORM, limits.max_uniform_buffer_binding_size),
            _ => (BufferUsages::STORAGE, limits.max_storage_buffer_binding_size),
        };
        let (shape, contents) = declared(setup, name, ty, most.min(limits.max_buffer_size))?;
        let gpu = setup.gpu.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some(name),
            size: contents.size,
            usage: usage | BufferUsages::COPY_SRC | BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        let used_bytes = match Tail::of(&shape) {
            Some(tail) => tail.end_in(contents.size) as usize,
            None => setup.module.types[ty].inner.size(setup.module.to_ctx()) as usize,
        };
        Ok(Self { gpu, shape, used_bytes, start: contents.bytes })
    }

    pub fn reset(&self, queue: &wgpu::Queue, encoder: &mut wgpu::CommandEncoder) {
        match &self.start {
            Some(bytes) => queue.write_buffer(&self.gpu, 0, bytes),
            None => encoder.clear_buffer(&self.gpu, 0, None),
        }
    }
}

pub fn immediates(setup: &Setup, name: &str, ty: Handle<Type>) -> Result<Vec<u8>> {
    let most = setup.gpu.device.limits().max_immediate_size;
    ensure!(most > 0, "this device has no immediates, which `{name}` needs");
    let (_, contents) = declared(setup, name, ty, most.into())?;
    Ok(contents.bytes.unwrap_or_else(|| vec![0; contents.size as usize]))
}

fn declared(setup: &Setup, name: &str, ty: Handle<Type>, greatest_size: u64) -> Result<(Shape, Contents)> {
    let shape = Shape::from_naga(setup.module, ty).with_context(|| format!("cannot lay out the type of `{name}`"))?;
    let least_size = setup.module.types[ty].inner.size(setup.module.to_ctx()).into();
    let declaration = Declaration { name, shape: &shape, least_size, greatest_size, default_len: DEFAULT_LEN };
    let (contents, asked) = declaration.contents(setup.args)?;
    if let Some((tail, asked)) = Tail::of(&shape).zip(asked)
        && let len = tail.len_in(contents.size)
        && len != asked
    {
        output::note(format_args!("`{name}` has {len} elements, not {asked}, since its buffer is padded"));
    }
    Ok((shape, contents))
}
