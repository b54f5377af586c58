//! A log as one JSON object a line.

use std::io::{self, Write};

use serde::ser::{Serialize, SerializeMap, Serializer};

use super::lines::{self, Stretch};
use super::{Buffer, Dropped, Log, Record, Shader, Site};

impl Log {
    /// Writes one object for each record, then for each site that dropped some, then for each buffer.
    ///
    /// A failing site has its first 16 records in each pass, and the rest count as dropped.
    /// [`Log::notes`] are not records, and are left to the caller.
    pub fn write_jsonl(&self, out: impl Write) -> io::Result<()> {
        let mut out = PrintableJson(out);
        let log = self.with_few_examples();
        lines::write(&log, &mut out, |stretch: &Stretch, text| push_lines(stretch.records(), text))?;
        let mut rest = String::new();
        push_lines(&log.dropped, &mut rest);
        push_lines(&self.buffers, &mut rest);
        out.write_all(rest.as_bytes())
    }
}

/// Escapes the characters that JSON allows but that could steer a terminal. Takes whole strings only.
pub(crate) struct PrintableJson<W>(pub W);

impl<W: Write> Write for PrintableJson<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut done = 0;
        if bytes.iter().fold(0, |most, &byte| byte.max(most)) > b'~' {
            let text = str::from_utf8(bytes).map_err(io::Error::other)?;
            for (at, c) in text.char_indices().filter(|&(_, c)| c > '~' && super::escape::steers(c)) {
                write!(self.0, "{}\\u{:04x}", &text[done..at], u32::from(c))?;
                done = at + c.len_utf8();
            }
        }
        self.0.write_all(&bytes[done..]).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

fn push_lines(items: impl IntoIterator<Item = impl Serialize>, out: &mut String) {
    let mut bytes = Vec::new();
    for item in items {
        serde_json::to_writer(&mut bytes, &item).expect("every key is a string, and a Vec takes any write");
        bytes.push(b'\n');
    }
    out.push_str(str::from_utf8(&bytes).expect("JSON is UTF-8"));
}

fn place<M: SerializeMap>(map: &mut M, shader: &Shader, site: &Site) -> Result<(), M::Error> {
    map.serialize_entry("level", &site.level)?;
    map.serialize_entry("shader", shader.locate(site).file)?;
    map.serialize_entry("function", &site.function)?;
    map.serialize_entry("line", &site.line)
}

fn where_set<M: SerializeMap>(map: &mut M, key: &str, value: Option<impl Serialize>) -> Result<(), M::Error> {
    value.map_or(Ok(()), |value| map.serialize_entry(key, &value))
}

/// A record's second party. It names its file only if that is another.
#[derive(serde::Serialize)]
struct Other<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    shader: Option<&'a str>,
    line: u32,
    invocation: Vec<u32>,
}

impl Serialize for Record<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        struct Values<'a>(Record<'a>);
        impl Serialize for Values<'_> {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_seq(self.0.values())
            }
        }
        let (pass, command, invocation) = (self.pass(), self.command(), self.invocation());
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("kind", &self.kind())?;
        place(&mut map, self.shader(), self.site())?;
        map.serialize_entry("stage", &invocation.stage)?;
        map.serialize_entry("invocation", invocation.coordinates())?;
        let other = self.other().map(|other| Other {
            shader: (other.site.file != self.site().file).then_some(other.location.file),
            line: other.location.line,
            invocation: other.invocation.coordinates().to_vec(),
        });
        where_set(&mut map, "other", other)?;
        map.serialize_entry("message", &self.message())?;
        map.serialize_entry("values", &Values(*self))?;
        where_set(&mut map, "depth", self.depth())?;
        where_set(&mut map, "unit", self.unit())?;
        where_set(&mut map, "mark", self.mark())?;
        where_set(&mut map, "submission", pass.submission)?;
        map.serialize_entry("pass", &pass.number)?;
        where_set(&mut map, "pass_label", pass.label.as_ref())?;
        map.serialize_entry(pass.kind.command_name(), &command.index)?;
        where_set(&mut map, "pipeline", command.pipeline.label.as_ref())?;
        map.end()
    }
}

impl Serialize for Dropped {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("kind", "dropped")?;
        place(&mut map, &self.shader, self.site())?;
        map.serialize_entry("of", &self.site().kind)?;
        map.serialize_entry("count", &self.count)?;
        where_set(&mut map, "pass", self.pass)?;
        map.serialize_entry("message", &self.message())?;
        map.end()
    }
}

impl Serialize for Buffer {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("kind", "buffer")?;
        map.serialize_entry("name", &self.name)?;
        map.serialize_entry("message", &self.message())?;
        map.serialize_entry("values", self.value().as_slice())?;
        map.end()
    }
}
