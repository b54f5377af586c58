//! PNG files to texels and back. Values are carried over as they are, with no colour conversion.

use std::{io::BufWriter, io::Cursor, path::Path};

use anyhow::{Context, Result, bail, ensure};
use half::f16;
use wgsl_dbg::{
    report,
    wgpu::{TextureFormat, TextureSampleType},
};

use crate::files;

const MAX_FILE_BYTES: u64 = 1 << 30;

/// An image in RGBA.
pub struct Picture {
    pub size: [u32; 2],
    /// The greatest sample: 255 in an 8-bit file.
    white: u16,
    pixels: Vec<[u16; 4]>,
}

impl Picture {
    pub fn read(path: &Path, max_side: u32) -> Result<Self> {
        let not_png = || format!("cannot read {} as a PNG", path.display());
        let mut decoder = png::Decoder::new(Cursor::new(files::read(path, MAX_FILE_BYTES)?));
        decoder.set_transformations(png::Transformations::EXPAND);
        let mut reader = decoder.read_info().with_context(not_png)?;
        let (width, height) = reader.info().size();
        ensure!(
            width.max(height) <= max_side,
            "the image is {width}x{height}, and this device allows {max_side} a side"
        );
        // The decoder stretches grey of 1, 2 or 4 bits to 8, which is undone below.
        let stretch = match (reader.info().color_type, reader.info().bit_depth as u8) {
            (png::ColorType::Grayscale, bits @ ..8) => 255 / ((1 << bits) - 1),
            _ => 1,
        };
        let mut bytes = vec![0; reader.output_buffer_size().with_context(not_png)?];
        let frame = reader.next_frame(&mut bytes).with_context(not_png)?;
        ensure!((frame.width, frame.height) == (width, height), "the first frame does not fill the image");

        let deep = frame.bit_depth == png::BitDepth::Sixteen;
        let (sample_bytes, opaque) = if deep { (2, u16::MAX) } else { (1, 255) };
        let channels = frame.color_type.samples();
        let pixel = |bytes: &[u8]| {
            let at =
                |i: usize| if deep { u16::from_be_bytes([bytes[2 * i], bytes[2 * i + 1]]) } else { bytes[i].into() };
            match channels {
                1 => [at(0), at(0), at(0), opaque],
                2 => [at(0), at(0), at(0), at(1)],
                3 => [at(0), at(1), at(2), opaque],
                _ => [at(0), at(1), at(2), at(3)],
            }
        };
        let pixels =
            bytes.chunks_exact(channels * sample_bytes).map(|bytes| pixel(bytes).map(|it| it / stretch)).collect();
        Ok(Self { size: [width, height], white: opaque / stretch, pixels })
    }

    /// Whether it has more than 8 bits a sample.
    pub fn is_deep(&self) -> bool {
        self.white > 255
    }

    /// Floats get 0 to 1, and integers the samples themselves.
    pub fn texels(&self, format: TextureFormat) -> Result<Vec<u8>> {
        let codec = Codec::of(format)?;
        let white = f64::from(self.white);
        let mut texels = Vec::with_capacity(self.pixels.len() * codec.order.len() * codec.bytes);
        for pixel in &self.pixels {
            for &channel in codec.order {
                let sample = f64::from(pixel[channel]);
                let bits = match codec.kind {
                    Kind::Normalised => (sample / white * codec.most()).round() as u64,
                    Kind::Float if codec.bytes == 2 => f16::from_f64(sample / white).to_bits().into(),
                    Kind::Float => ((sample / white) as f32).to_bits().into(),
                    Kind::Integer if sample <= codec.most() => sample as u64,
                    Kind::Integer => bail!("the image holds {sample}, which is too large for {format:?}"),
                };
                texels.extend(&bits.to_le_bytes()[..codec.bytes]);
            }
        }
        Ok(texels)
    }
}

/// Writes 8-bit RGBA, and gives the number of values that were NaN or out of its range.
pub fn save(path: &Path, [width, height]: [u32; 2], format: TextureFormat, texels: &[u8]) -> Result<usize> {
    let codec = Codec::of(format)?;
    let mut clamped = 0;
    let mut pixels = Vec::new();
    for texel in texels.chunks_exact(codec.order.len() * codec.bytes) {
        let mut pixel = [0, 0, 0, 255];
        for (&channel, bytes) in codec.order.iter().zip(texel.chunks_exact(codec.bytes)) {
            let level = codec.level(bytes).round();
            clamped += usize::from(!(0.0..=255.0).contains(&level));
            pixel[channel] = level as u8;
        }
        if codec.order.len() == 1 {
            pixel = [pixel[0], pixel[0], pixel[0], 255];
        }
        pixels.extend(pixel);
    }
    report::save_with(path, |file| {
        let mut encoder = png::Encoder::new(BufWriter::new(file), width, height);
        encoder.set_color(png::ColorType::Rgba);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(&pixels)?;
        Ok(writer.finish()?)
    })?;
    Ok(clamped)
}

/// Fails for a format that no PNG can be made from.
pub fn check_format(format: TextureFormat) -> Result<()> {
    Codec::of(format).map(drop)
}

enum Kind {
    Normalised,
    Float,
    Integer,
}

/// A format whose channels are all alike.
struct Codec {
    /// The RGBA channel at each place in a texel.
    order: &'static [usize],
    bytes: usize,
    kind: Kind,
    signed: bool,
}

impl Codec {
    fn of(format: TextureFormat) -> Result<Self> {
        use TextureFormat::*;
        let (kind, signed) = match (format, format.sample_type(None, None)) {
            (Rgb10a2Uint | Rgb10a2Unorm | Rg11b10Ufloat, _) | (_, None) => {
                bail!("{format:?} texels cannot come from a PNG or go to one")
            }
            (R16Float | Rg16Float | Rgba16Float | R32Float | Rg32Float | Rgba32Float | Depth32Float, _) => {
                (Kind::Float, true)
            }
            (R8Snorm | Rg8Snorm | Rgba8Snorm | R16Snorm | Rg16Snorm | Rgba16Snorm, _) => (Kind::Normalised, true),
            (_, Some(TextureSampleType::Float { .. })) => (Kind::Normalised, false),
            (_, Some(integer)) => (Kind::Integer, integer == TextureSampleType::Sint),
        };
        let channels = usize::from(format.components());
        let order: &[usize] = if format == Bgra8Unorm { &[2, 1, 0, 3] } else { &[0, 1, 2, 3] };
        let bytes = format.block_copy_size(None).context("the format has no texel size")? as usize / channels;
        Ok(Self { order: &order[..channels], bytes, kind, signed })
    }

    /// The greatest integer that a channel holds.
    fn most(&self) -> f64 {
        (u64::MAX >> (64 - 8 * self.bytes + usize::from(self.signed))) as f64
    }

    /// A channel on the scale of 0 to 255.
    fn level(&self, bytes: &[u8]) -> f64 {
        let bits = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
        let unused = 64 - 8 * self.bytes;
        let integer = if self.signed { ((bits << unused) as i64 >> unused) as f64 } else { bits as f64 };
        match self.kind {
            Kind::Normalised => integer / self.most() * 255.0,
            Kind::Float if self.bytes == 2 => f16::from_bits(bits as u16).to_f64() * 255.0,
            Kind::Float => f64::from(f32::from_bits(bits as u32)) * 255.0,
            Kind::Integer => integer,
        }
    }
}
