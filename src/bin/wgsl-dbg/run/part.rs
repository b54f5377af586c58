//! A part of a buffer, as `--print` and `--save` name it: `scene.lights[2:4]`.

use std::ops::Range;

use anyhow::{Context, Result, bail, ensure};
use wgsl_dbg::record::Shape;

/// A value in a buffer.
pub struct Part {
    pub shape: Shape,
    pub bytes: Range<usize>,
}

/// The variable's name, and the steps into it.
pub fn split(path: &str) -> (&str, &str) {
    path.split_at(path.find(['.', '[']).unwrap_or(path.len()))
}

impl Part {
    /// Follows `.member`, `[index]` and `[low:high]`. As in a shader, a slice is half-open and clamped to its array.
    pub fn follow(mut self, mut steps: &str) -> Result<Self> {
        while !steps.is_empty() {
            (self, steps) = if let Some(rest) = steps.strip_prefix('.') {
                let (name, rest) = split(rest);
                (self.member(name)?, rest)
            } else {
                let within = steps.strip_prefix('[').and_then(|rest| rest.split_once(']'));
                let (index, rest) = within.context("expected .MEMBER, [INDEX] or [LOW:HIGH]")?;
                (self.elements(index)?, rest)
            };
        }
        Ok(self)
    }

    fn member(self, name: &str) -> Result<Self> {
        let Shape::Struct { name: ty, members } = self.shape else { bail!("`.{name}` follows what is no struct") };
        let Some(member) = members.iter().find(|member| member.name == name) else {
            let names: Vec<_> = members.iter().map(|member| member.name.as_str()).collect();
            bail!("{ty} has no member `{name}`; it has {}", names.join(", "));
        };
        let start = self.bytes.start + member.offset as usize;
        let next = members.iter().find(|next| next.offset > member.offset);
        let end = next.map_or(self.bytes.end, |next| self.bytes.start + next.offset as usize);
        Ok(Self::at(member.shape.clone(), start..end))
    }

    fn elements(self, index: &str) -> Result<Self> {
        let (element, len, stride) = match self.shape {
            Shape::Array { element, len, stride } => (element, len, stride),
            Shape::Vector { scalar, len } => (Box::new(Shape::Scalar(scalar)), Some(len), scalar.bytes()),
            _ => bail!("`[{index}]` follows what is no array"),
        };
        let len = len.map_or(self.bytes.len() / stride as usize, |len| len as usize);
        let offset = |index: usize| self.bytes.start + index * stride as usize;
        let number = |text: &str| text.trim().parse::<usize>().ok().with_context(|| format!("`{text}` is no index"));
        let Some((low, high)) = index.split_once(':').or_else(|| index.split_once("..")) else {
            let index = number(index)?;
            ensure!(index < len, "there is no element {index} among {len}");
            return Ok(Self::at(*element, offset(index)..offset(index + 1)));
        };
        let bound = |text: &str, default| if text.trim().is_empty() { Ok(default) } else { number(text) };
        let high = bound(high, len)?.min(len);
        let low = bound(low, 0)?.min(high);
        Ok(Self { shape: Shape::Array { element, len: None, stride }, bytes: offset(low)..offset(high) })
    }

    /// The value at the start of `room`, without the padding after it where its type says how much that is.
    pub fn at(shape: Shape, room: Range<usize>) -> Self {
        let size = match &shape {
            Shape::Scalar(scalar) => scalar.bytes() as usize,
            Shape::Vector { scalar, len } => (scalar.bytes() * len) as usize,
            &Shape::Array { len, stride, .. } => {
                len.map_or(room.len() / stride as usize, |len| len as usize) * stride as usize
            }
            _ => room.len(),
        };
        Self { shape, bytes: room.start..room.start + size }
    }
}
