//! What `--buffer` and `--len` say that a buffer holds at the start.

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde_json::Value as Json;
use wgsl_dbg::record::Shape;

use super::{encode, json};
use crate::{
    args::{RunArgs, given},
    files,
};

/// A buffer's size, and its bytes unless all are zero.
pub struct Contents {
    pub size: u64,
    pub bytes: Option<Vec<u8>>,
}

/// The type of a buffer, and the sizes that it may have.
pub struct Declaration<'a> {
    pub name: &'a str,
    pub shape: &'a Shape,
    /// The size of the type, with one element in its runtime-sized array.
    pub least_size: u64,
    pub greatest_size: u64,
    /// The length of that array when nothing says otherwise.
    pub default_len: u64,
}

enum Source {
    Zeros,
    Json(Json),
    Raw(Vec<u8>),
}

/// Where the runtime-sized array at the end of a type lies.
pub struct Tail<'a> {
    member: Option<&'a str>,
    offset: u64,
    stride: u64,
}

impl<'a> Tail<'a> {
    pub fn of(shape: &'a Shape) -> Option<Self> {
        match shape {
            Shape::Array { len: None, stride, .. } => Some(Self { member: None, offset: 0, stride: (*stride).into() }),
            Shape::Struct { members, .. } => {
                let last = members.last()?;
                Some(Self { member: Some(&last.name), offset: last.offset.into(), ..Self::of(&last.shape)? })
            }
            _ => None,
        }
    }

    /// The array's length in a buffer of this size.
    pub fn len_in(&self, size: u64) -> u64 {
        size.saturating_sub(self.offset) / self.stride
    }

    /// Where the array's last element ends in a buffer of this size.
    pub fn end_in(&self, size: u64) -> u64 {
        self.offset + self.len_in(size) * self.stride
    }

    /// How many elements the source has, if it says.
    fn len_of(&self, source: &Source) -> Result<Option<u64>> {
        let Self { member, offset, stride } = *self;
        Ok(match source {
            Source::Zeros => None,
            Source::Json(json) => {
                let array = member.map_or(Some(json), |member| json.get(member));
                array.and_then(Json::as_array).map(|items| items.len() as u64)
            }
            Source::Raw(bytes) => {
                let size = bytes.len() as u64;
                let start = if offset == 0 { String::new() } else { format!("{offset} bytes and then ") };
                ensure!(
                    size >= offset && (size - offset).is_multiple_of(stride),
                    "the file has {size} bytes, but the type takes {start}{stride} bytes an element"
                );
                Some(self.len_in(size))
            }
        })
    }
}

impl Declaration<'_> {
    /// The contents that the arguments ask for, and the length asked of a runtime-sized array.
    pub fn contents(&self, args: &RunArgs) -> Result<(Contents, Option<u64>)> {
        let name = self.name;
        let flag = || format!("--buffer {name}");
        let source = match given(&args.buffer, name) {
            Some(value) => self.source(value).with_context(flag)?,
            None => Source::Zeros,
        };
        let asked = given(&args.len, name).map(|&len| u64::from(len));
        let (size, len) = match Tail::of(self.shape) {
            Some(tail) => {
                let supplied = tail.len_of(&source).with_context(flag)?;
                let len = asked.or(supplied).unwrap_or(self.default_len);
                ensure!(len > 0, "`{name}` would be empty, and a runtime-sized array has at least one element");
                if let Some(supplied) = supplied {
                    ensure!(supplied <= len, "--len {name}={len} is less than the {supplied} elements in --buffer");
                }
                (self.least_size.max(tail.offset + len * tail.stride), Some(len))
            }
            None => {
                ensure!(asked.is_none(), "--len {name}: its type has no runtime-sized array");
                if let Source::Raw(bytes) = &source {
                    let (found, size) = (bytes.len(), self.least_size);
                    ensure!(found as u64 == size, "{}: the file has {found} bytes, but the type takes {size}", flag());
                }
                (self.least_size, None)
            }
        };
        let size = size.next_multiple_of(4);
        let most = self.greatest_size;
        ensure!(size <= most, "`{name}` would take {size} bytes, and this device allows {most}");

        let bytes = match source {
            Source::Zeros => None,
            Source::Raw(mut bytes) => {
                bytes.resize(size as usize, 0);
                Some(bytes)
            }
            Source::Json(json) => {
                let mut bytes = vec![0; size as usize];
                encode::write(self.shape, &json, &mut bytes)
                    .map_err(|wrong| anyhow!("--buffer {}", wrong.within(name)))?;
                Some(bytes)
            }
        };
        Ok((Contents { size, bytes }, len))
    }

    fn source(&self, value: &str) -> Result<Source> {
        match files::referenced(value) {
            None => json::parse(value).map(Source::Json).context("bad JSON (for a file, write NAME=@FILE)"),
            Some(path) if files::has_extension(path, "bin") => files::read(path, self.greatest_size).map(Source::Raw),
            Some(path) if files::has_extension(path, "json") => json::parse(&files::read_text(path)?)
                .map(Source::Json)
                .with_context(|| format!("bad JSON in {}", path.display())),
            Some(path) => bail!("{} ends in neither .json nor .bin", path.display()),
        }
    }
}
