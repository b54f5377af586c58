//! A view on the words of one record.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use super::number::push_integer;
use super::{Command, Kind, Level, Location, Number, Pass, Shader, Site, Stage, Value, wire};

/// The invocation that made a record. Invocations sort as their records do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Invocation {
    /// The stage that it ran.
    pub stage: Stage,
    /// The global id; or the pixel, or the vertex and instance, followed by 0.
    pub id: [u32; 3],
}

impl Invocation {
    /// The coordinates that its stage has: three for compute, and otherwise two.
    pub fn coordinates(&self) -> &[u32] {
        &self.id[..if self.stage == Stage::Compute { 3 } else { 2 }]
    }

    #[inline]
    pub(super) fn write(&self, out: &mut String) {
        for (index, &coordinate) in self.coordinates().iter().enumerate() {
            out.push(if index == 0 { '[' } else { ',' });
            match coordinate {
                0 => out.push('0'),
                _ => push_integer(out, coordinate),
            }
        }
        out.push(']');
    }
}

impl Ord for Invocation {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        let key = |&Self { stage, id: [x, y, z] }: &Self| (stage, z, y, x);
        key(self).cmp(&key(other))
    }
}

impl PartialOrd for Invocation {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Invocation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::new();
        self.write(&mut text);
        f.pad(&text)
    }
}

/// One message from one invocation. It borrows from its [`Log`](super::Log).
#[derive(Clone, Copy)]
pub struct Record<'a> {
    pass: &'a Pass,
    command: &'a Command,
    shader: &'a Arc<Shader>,
    site: &'a Site,
    stage: Stage,
    /// The whole record, and whatever follows it.
    words: &'a [u32],
}

impl<'a> Record<'a> {
    #[inline]
    pub(super) fn new(pass: &'a Pass, command: &'a Command, words: &'a [u32]) -> Option<Self> {
        let (site, stage) = wire::split_head(*words.first()?)?;
        let shader = command.pipeline.shader(stage)?;
        Some(Self { pass, command, shader, site: shader.sites().get(site)?, stage, words })
    }

    /// The pass that it came from.
    pub fn pass(self) -> &'a Pass {
        self.pass
    }

    /// The dispatch or draw that it came from.
    pub fn command(self) -> &'a Command {
        self.command
    }

    /// The shader that it came from.
    pub fn shader(self) -> &'a Arc<Shader> {
        self.shader
    }

    /// The place that it came from.
    pub fn site(self) -> &'a Site {
        self.site
    }

    /// The index of its site in [`Shader::sites`].
    pub fn site_index(self) -> usize {
        wire::split_head(self.words[0]).map_or(0, |(site, _)| site)
    }

    /// What it reports.
    pub fn kind(self) -> Kind {
        self.site.kind
    }

    /// How much it matters.
    pub fn level(self) -> Level {
        self.site.level
    }

    /// Its line in the user's file, from 1.
    pub fn line(self) -> u32 {
        self.site.line
    }

    /// Its file and range.
    pub fn location(self) -> Location<'a> {
        self.shader.locate(self.site)
    }

    /// Who made it.
    #[inline]
    pub fn invocation(self) -> Invocation {
        Invocation { stage: self.stage, id: [self.words[2], self.words[3], self.words[4]] }
    }

    /// How many calls deep it was made, if it is one of an invocation's [steps](crate::trace) or stands among them.
    #[inline]
    pub fn depth(self) -> Option<usize> {
        (self.words[0] & wire::STEPPED != 0).then_some(self.words[1] as usize)
    }

    /// The number that the invocation gave to `dbg_init`.
    pub fn unit(self) -> Option<i64> {
        let (head, unit) = (self.words[0], *self.words.get(wire::RECORD_HEAD_WORDS)?);
        let signed = head & wire::SIGNED_UNIT != 0;
        (head & wire::HAS_UNIT != 0).then_some(if signed { (unit as i32).into() } else { unit.into() })
    }

    /// The first argument of `dbg_u32m` and its like.
    pub fn mark(self) -> Option<i64> {
        let mark = Number::read(self.site.mark?, &self.words[self.shader.values_at(self.site) - 1..]);
        mark.as_integer().map(|mark| mark as i64)
    }

    /// Its values: every argument but the strings.
    #[inline]
    pub fn values(self) -> impl Iterator<Item = Value<'a>> {
        let mut words = &self.words[self.shader.values_at(self.site)..];
        self.site.shapes.iter().map_while(move |shape| Value::take(shape, &mut words))
    }

    /// One of its values as a Rust type: `record.get::<[f32; 3]>(0)`.
    #[inline]
    pub fn get<T: super::FromValue>(self, index: usize) -> Option<T> {
        self.values().nth(index)?.get()
    }

    /// The record as the GPU wrote it.
    pub(crate) fn words(self) -> &'a [u32] {
        &self.words[..self.shader.measure(self.site_index(), self.words).unwrap_or_default()]
    }
}

impl Pass {
    /// Its records, in order.
    pub fn records(&self) -> impl Iterator<Item = Record<'_>> {
        (self.commands.iter()).flat_map(|command| command.records(self, 0..command.record_count()))
    }
}

impl Command {
    pub(crate) fn records<'a>(&'a self, pass: &'a Pass, range: Range<usize>) -> impl Iterator<Item = Record<'a>> {
        self.offsets[range].iter().filter_map(move |&at| Record::new(pass, self, &self.words[at as usize..]))
    }
}

impl fmt::Debug for Record<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
