//! Vertex buffers, from `--buffer` by the name of each input.

use anyhow::{Context, Result, bail, ensure};
use naga::ScalarKind;
use wgsl_dbg::{
    record::Shape,
    wgpu::{self, VertexFormat, VertexStepMode},
};

use super::{contents::Declaration, interface::Varying, setup::Setup};

/// The inputs that step together, interleaved in one buffer.
pub struct Stream {
    pub buffer: wgpu::Buffer,
    step_mode: VertexStepMode,
    stride: u64,
    attributes: Vec<wgpu::VertexAttribute>,
}

/// One input, with its values packed.
struct Column<'a> {
    input: &'a Varying<'a>,
    format: VertexFormat,
    value_size: usize,
    /// The values and their number, unless all are zero.
    values: Option<(Vec<u8>, u32)>,
}

/// The streams of a draw, and its numbers of vertices and instances.
pub fn streams(setup: &Setup, inputs: &[Varying]) -> Result<(Vec<Stream>, [u32; 2])> {
    let mut streams = Vec::new();
    let mut counts = setup.args.draw.unwrap_or([3, 1]);
    for (step_mode, count) in [VertexStepMode::Vertex, VertexStepMode::Instance].into_iter().zip(&mut counts) {
        let per_instance = |input: &Varying| setup.args.per_instance.iter().any(|name| name == input.name);
        let stepping = inputs.iter().filter(|input| per_instance(input) == (step_mode == VertexStepMode::Instance));
        let columns = stepping.map(|input| Column::new(setup, input)).collect::<Result<Vec<_>>>()?;
        if setup.args.draw.is_none() {
            *count = columns.iter().filter_map(|column| Some(column.values.as_ref()?.1)).max().unwrap_or(*count);
        }
        if !columns.is_empty() {
            streams.push(Stream::new(setup, step_mode, &columns, *count)?);
        }
    }
    Ok((streams, counts))
}

impl<'a> Column<'a> {
    fn new(setup: &Setup, input: &'a Varying) -> Result<Self> {
        let stride = input.components * u32::from(input.scalar.width);
        let element = Shape::from_naga(setup.module, input.ty).context("a vertex input has no layout")?;
        let declaration = Declaration {
            name: input.name,
            shape: &Shape::Array { element: Box::new(element), len: None, stride },
            least_size: stride.into(),
            greatest_size: setup.gpu.device.limits().max_buffer_size.min(u32::MAX.into()),
            default_len: 1,
        };
        let (contents, len) = declaration.contents(setup.args)?;
        let values = contents.bytes.zip(len.map(|len| len as u32));
        Ok(Self { input, format: format(input)?, value_size: stride as usize, values })
    }
}

impl Stream {
    fn new(setup: &Setup, step_mode: VertexStepMode, columns: &[Column], count: u32) -> Result<Self> {
        let mut stride = 0;
        let mut attributes = Vec::new();
        for &Column { input, format, .. } in columns {
            let shader_location = input.location().unwrap_or_default();
            attributes.push(wgpu::VertexAttribute { format, offset: stride, shader_location });
            stride += format.size().next_multiple_of(8);
        }
        let (size, most) = (stride * u64::from(count), setup.gpu.device.limits().max_buffer_size);
        ensure!(size <= most, "the vertex inputs would take {size} bytes, and this device allows {most}");

        let mut bytes = Vec::new();
        for (column, attribute) in columns.iter().zip(&attributes) {
            let Some((values, len)) = &column.values else { continue };
            let name = column.input.name;
            ensure!(*len >= count, "--buffer {name} has {len} values, and the draw takes {count}");
            bytes.resize(size as usize, 0);
            for (row, value) in bytes.chunks_mut(stride as usize).zip(values.chunks(column.value_size)) {
                row[attribute.offset as usize..][..value.len()].copy_from_slice(value);
            }
        }
        let buffer = setup.gpu.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some(&format!("{step_mode:?} inputs")),
            size,
            usage: wgpu::BufferUsages::VERTEX | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        setup.gpu.queue.write_buffer(&buffer, 0, &bytes);
        Ok(Self { buffer, step_mode, stride, attributes })
    }

    pub fn layout(&self) -> wgpu::VertexBufferLayout<'_> {
        wgpu::VertexBufferLayout { array_stride: self.stride, step_mode: self.step_mode, attributes: &self.attributes }
    }
}

fn format(input: &Varying) -> Result<VertexFormat> {
    use VertexFormat::*;
    let by_components = match (input.scalar.kind, input.scalar.width) {
        (ScalarKind::Float, 2) => [Float16, Float16x2, Float16x4, Float16x4],
        (ScalarKind::Uint, 2) => [Uint16, Uint16x2, Uint16x4, Uint16x4],
        (ScalarKind::Sint, 2) => [Sint16, Sint16x2, Sint16x4, Sint16x4],
        (ScalarKind::Float, 4) => [Float32, Float32x2, Float32x3, Float32x4],
        (ScalarKind::Uint, 4) => [Uint32, Uint32x2, Uint32x3, Uint32x4],
        (ScalarKind::Sint, 4) => [Sint32, Sint32x2, Sint32x3, Sint32x4],
        (ScalarKind::Float, 8) => [Float64, Float64x2, Float64x3, Float64x4],
        _ => bail!("wgpu has no vertex format for the input `{}`", input.name),
    };
    Ok(by_components[input.components as usize - 1])
}
