//! `--print` and `--save`: what is fetched after the run. All of it is checked before.

use std::{
    io::{BufWriter, Write},
    path::Path,
};

use anyhow::{Context, Result, bail, ensure};
use wgsl_dbg::{Log, record, report};

use super::{
    buffers::Buffer,
    part::{self, Part},
    picture,
    resources::Resources,
    setup::Setup,
    textures::Texture,
};
use crate::{args::Save, files};

pub struct Results<'a> {
    prints: Vec<BufferPart<'a>>,
    buffers: Vec<(BufferPart<'a>, &'a Path)>,
    images: Vec<(&'a Texture, &'a Path)>,
}

struct BufferPart<'a> {
    label: String,
    buffer: &'a Buffer,
    part: Part,
}

impl<'a> Results<'a> {
    /// `targets` are those of the draw, if there is one.
    pub fn new(setup: &Setup<'a>, resources: &'a Resources, targets: &[&'a Texture]) -> Result<Self> {
        let mut results = Self { prints: Vec::new(), buffers: Vec::new(), images: Vec::new() };
        for path in &setup.args.print {
            results.prints.extend(buffer_parts(resources, path).with_context(|| format!("--print {path}"))?);
        }
        for save in &setup.args.save {
            let flag = || save.to_string();
            if save.is_image() {
                results.images.push((image_to_save(resources, targets, save).with_context(flag)?, &save.path));
            } else {
                results.buffers.push((buffer_to_save(resources, save).with_context(flag)?, &save.path));
            }
        }
        Ok(results)
    }

    /// Adds the printed buffers to the log, and writes the files.
    pub fn collect(&self, setup: &Setup, log: &mut Log) -> Result<()> {
        for print in &self.prints {
            log.push_buffer(print.typed(&print.fetch(setup)?)?);
        }
        for (part, path) in &self.buffers {
            let bytes = part.fetch(setup)?;
            if files::has_extension(path, "bin") {
                report::save_with(path, |file| file.write_all(&bytes))?;
                continue;
            }
            let typed = part.typed(&bytes)?;
            report::save_with(path, |file| {
                let mut out = BufWriter::new(file);
                serde_json::to_writer(&mut out, &typed.value())?;
                writeln!(out)?;
                out.flush()
            })?;
        }
        self.images.iter().try_for_each(|(texture, path)| texture.save(setup, path))
    }
}

impl BufferPart<'_> {
    fn fetch(&self, setup: &Setup) -> Result<Vec<u8>> {
        let (start, end) = (self.part.bytes.start as u64, self.part.bytes.end as u64);
        if start == end {
            return Ok(Vec::new());
        }
        // A copy starts and ends at whole words.
        let words = start - start % 4..end.next_multiple_of(4);
        let mut bytes = setup.gpu.download(self.buffer.gpu.slice(words), setup.options.deadline)?;
        bytes.drain(..(start % 4) as usize);
        bytes.truncate(self.part.bytes.len());
        Ok(bytes)
    }

    fn typed(&self, bytes: &[u8]) -> Result<record::Buffer> {
        record::Buffer::new(&self.label, self.part.shape.clone(), bytes).context("the buffer is too short")
    }
}

/// What a path names: one part, or one in each buffer of a binding array.
fn buffer_parts<'a>(resources: &'a Resources, path: &str) -> Result<Vec<BufferPart<'a>>> {
    let (name, steps) = part::split(path);
    let buffers = resources.buffers_named(name);
    // In a binding array, the first index chooses the buffer.
    let chosen = buffers.iter().find_map(|(label, buffer)| Some((label, *buffer, path.strip_prefix(label)?)));
    let all = buffers.iter().map(|(label, buffer)| (label, *buffer, steps));
    ensure!(
        chosen.is_some() || !steps.starts_with('['),
        "`{name}` has {} buffers; choose one by its index",
        buffers.len()
    );
    let part = |(label, buffer, steps): (&String, &'a Buffer, &str)| {
        let part = Part::at(buffer.shape.clone(), 0..buffer.used_bytes).follow(steps)?;
        Ok(BufferPart { label: format!("{label}{steps}"), buffer, part })
    };
    chosen.map_or_else(|| all.map(part).collect(), |chosen| Ok(vec![part(chosen)?]))
}

fn buffer_to_save<'a>(resources: &'a Resources, save: &Save) -> Result<BufferPart<'a>> {
    let writable: Vec<_> = resources.writable_buffers().collect();
    let path = match (&save.name, &writable[..]) {
        (Some(path), _) => path.as_str(),
        (None, [only]) => only,
        (None, []) => bail!("this run can write to no buffer"),
        (None, _) => bail!("write NAME={}, with one of {}", save.path.display(), writable.join(", ")),
    };
    let mut parts = buffer_parts(resources, path)?;
    ensure!(parts.len() == 1, "`{path}` has {} buffers; choose one by its index", parts.len());
    Ok(parts.remove(0))
}

fn image_to_save<'a>(resources: &'a Resources, targets: &[&'a Texture], save: &Save) -> Result<&'a Texture> {
    let choices: Vec<_> = targets.iter().copied().chain(resources.storage_textures()).collect();
    let list = choices.iter().map(|texture| texture.name.as_str()).collect::<Vec<_>>().join(", ");
    ensure!(!choices.is_empty(), "this run has no render target and no storage texture");
    let texture = match &save.name {
        Some(name) => (choices.iter().find(|texture| texture.name == *name))
            .with_context(|| format!("there is no `{name}`; choose from {list}"))?,
        None if choices.len() == 1 || !targets.is_empty() => choices[0],
        None => bail!("write NAME={}, with one of {list}", save.path.display()),
    };
    picture::check_format(texture.format())?;
    Ok(texture)
}
