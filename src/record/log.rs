//! One read.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Kind, Pass, Record, Shader, Shape, Site, Value};
use crate::profile::Profile;

/// What a debugger that has seen no pass says, since its silence could be taken for a clean run.
pub(crate) const NO_PASS_SEEN: &str = "no pass was ever seen, so nothing was checked: passes must be made \
    on the instance or device that `attach` gave back, or through the `Debugger`, and submitted";

/// What the shaders said since the read before, with timing and memory.
///
/// `Display` gives it as text. Records are ordered by pass, dispatch or draw, stage, invocation
/// (x fastest), and then as the invocation made them.
#[derive(Clone, Debug, Default)]
pub struct Log {
    pub(crate) passes: Vec<Pass>,
    pub(crate) dropped: Vec<Dropped>,
    pub(crate) counts: Vec<LineCount>,
    pub(crate) notes: Vec<String>,
    pub(crate) buffers: Vec<Buffer>,
    /// Whether the debugger was on, and had seen no pass at all when this was read.
    pub(crate) saw_no_pass: bool,
    /// The adapter, frames and memory.
    pub profile: Profile,
}

/// The calls of one site whose records were counted but not kept.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Dropped {
    /// The shader that the site is in.
    pub shader: Arc<Shader>,
    pub(crate) site: usize,
    /// The [number](Pass::number) of the pass that made them. It is `None` for passes that were left
    /// out of the log, and in a capture of version 1.
    pub pass: Option<u64>,
    /// How many.
    pub count: u64,
    /// The `log_size` that would have held every print, unless the device allows none that large.
    pub enough_bytes: Option<u64>,
}

impl Dropped {
    /// Stands for one record that is being left out.
    pub(crate) fn of(record: Record) -> Self {
        let (shader, pass) = (record.shader().clone(), Some(record.pass().number));
        Self { shader, site: record.site_index(), pass, count: 1, enough_bytes: None }
    }

    /// The site.
    pub fn site(&self) -> &Site {
        &self.shader.sites()[self.site]
    }

    /// What happened, and what to do about it.
    pub fn message(&self) -> String {
        let (count, kind) = (self.count, self.site().kind);
        let plural = if count == 1 { "" } else { "s" };
        if kind.is_failure() {
            return self.site().describe_counted(count);
        }
        if kind == Kind::Step {
            return format!(
                "{count} invocation{plural} not recorded: the log was full; raise log_size, or choose fewer"
            );
        }
        let advice = match self.enough_bytes {
            Some(bytes @ ..0x10_0000) => format!("log_size={}KiB would have been enough", bytes.div_ceil(1 << 10)),
            Some(bytes) => format!("log_size={}MiB would have been enough", bytes.div_ceil(1 << 20)),
            None => "no log_size would have been enough (a log holds 1GiB, or as much as the device can bind, and a record 64MiB); print less".to_owned(),
        };
        format!("{count} record{plural} not kept: the log was full; {advice}")
    }
}

/// How often a block ran, under the `counts` setting.
#[derive(Clone, Debug)]
pub struct LineCount {
    /// The shader that the block is in.
    pub shader: Arc<Shader>,
    pub(crate) site: usize,
    /// How often it ran.
    pub count: u64,
}

impl LineCount {
    /// The block. [`Site::lines`] has its statements.
    pub fn site(&self) -> &Site {
        &self.shader.sites()[self.site]
    }
}

/// The contents of a buffer, to be shown after the records.
#[derive(Clone, Debug)]
pub struct Buffer {
    /// The variable's name.
    pub name: String,
    pub(crate) shape: Shape,
    pub(crate) words: Vec<u32>,
}

impl Buffer {
    /// Reads `bytes` as a buffer of that type. Gives `None` if they are too few.
    pub fn new(name: impl Into<String>, shape: Shape, bytes: &[u8]) -> Option<Self> {
        let mut words = Vec::new();
        shape.is_sound().then(|| shape.pack(bytes, &mut words))??;
        Some(Self { name: name.into(), shape, words })
    }

    /// The contents.
    pub fn value(&self) -> Option<Value<'_>> {
        Value::take(&self.shape, &mut &self.words[..])
    }

    /// `name = value`
    pub fn message(&self) -> String {
        let mut message = format!("{} = ", self.name);
        self.value().inspect(|value| value.write(None, &mut message));
        message
    }
}

/// The failures in a read: the error of [`Log::ensure_ok`].
#[derive(Clone, thiserror::Error)]
#[error("{text}")]
#[non_exhaustive]
pub struct Failures {
    /// How many there were, kept or not. It is 0 if what went wrong is that no pass was seen.
    pub count: u64,
    text: String,
}

/// The same as `Display`, since that is what `unwrap` and a test's `?` show.
impl std::fmt::Debug for Failures {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        std::fmt::Display::fmt(self, f)
    }
}

impl Log {
    /// Every record, in order.
    pub fn records(&self) -> impl Iterator<Item = Record<'_>> {
        self.passes.iter().flat_map(Pass::records)
    }

    /// The number of records.
    pub fn record_count(&self) -> usize {
        self.passes.iter().map(Pass::record_count).sum()
    }

    /// Whether its text would be empty. It may still hold timing, memory and line counts.
    pub fn is_empty(&self) -> bool {
        let quiet = self.passes.iter().all(|pass| pass.commands.is_empty());
        quiet && self.dropped.is_empty() && self.notes.is_empty() && self.buffers.is_empty()
    }

    /// The records by a key, such as [`Record::invocation`], [`Record::unit`] or [`Record::mark`].
    pub fn group_by<'a, K: Ord>(&'a self, mut key: impl FnMut(Record<'a>) -> K) -> BTreeMap<K, Vec<Record<'a>>> {
        let mut groups = BTreeMap::<K, Vec<_>>::new();
        self.records().for_each(|record| groups.entry(key(record)).or_default().push(record));
        groups
    }

    /// The passes that ran, in order, each with its records and timing.
    pub fn passes(&self) -> &[Pass] {
        &self.passes
    }

    /// The sites that made more records than were kept.
    pub fn dropped(&self) -> &[Dropped] {
        &self.dropped
    }

    /// How often each block ran, under the `counts` setting.
    pub fn counts(&self) -> &[LineCount] {
        &self.counts
    }

    /// Warnings from the debugger itself.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// The buffers added with [`Log::push_buffer`].
    pub fn buffers(&self) -> &[Buffer] {
        &self.buffers
    }

    /// Adds a buffer's contents, to be shown after the records.
    pub fn push_buffer(&mut self, buffer: Buffer) {
        self.buffers.push(buffer);
    }

    /// Every shader that the log mentions, once.
    pub fn shaders(&self) -> Vec<&Arc<Shader>> {
        let pipelines = (self.passes.iter())
            .flat_map(|pass| pass.pipelines.iter().chain(pass.commands.iter().map(|command| &command.pipeline)));
        let mut seen = FxHashSet::default();
        (pipelines.flat_map(|pipeline| pipeline.shaders()))
            .chain(self.dropped.iter().map(|dropped| &dropped.shader))
            .chain(self.counts.iter().map(|count| &count.shader))
            .filter(|shader| seen.insert(Arc::as_ptr(shader)))
            .collect()
    }

    /// The records of asserts, hangs and checks.
    pub fn failures(&self) -> impl Iterator<Item = Record<'_>> {
        self.records().filter(|record| record.site().is_failure())
    }

    /// Gives an error if any assert, loop guard or check reported a failure.
    ///
    /// It also does so for a `read` from a debugger that has seen no pass at all, and so has checked nothing.
    pub fn ensure_ok(&self) -> Result<(), Failures> {
        let log = self.with_few_examples();
        let kept = log.failures().map(|record| (1, record.to_string()));
        let counted = log.dropped.iter().filter(|dropped| dropped.site().is_failure());
        let (counts, lines): (Vec<u64>, Vec<_>) =
            kept.chain(counted.map(|dropped| (dropped.count, dropped.to_string()))).unzip();
        match counts.into_iter().fold(0, u64::saturating_add) {
            0 if self.saw_no_pass && self.passes.is_empty() => Err(Failures { count: 0, text: NO_PASS_SEEN.into() }),
            0 => Ok(()),
            count => {
                let plural = if count == 1 { "" } else { "s" };
                Err(Failures {
                    count,
                    text: format!("the shaders reported {count} failure{plural}:\n{}", lines.join("\n")),
                })
            }
        }
    }

    /// Adds a later read from the same device.
    pub fn append(&mut self, later: Log) {
        let first = later.passes.first().map_or(u64::MAX, |pass| pass.number);
        let settled = self.passes.partition_point(|pass| pass.number < first);
        extend(&mut self.passes, later.passes);
        self.order_passes(settled);
        // Each pass has its own, so those of a long run must not all be gone over again.
        if let Some(earliest) = later.dropped.iter().map(|dropped| dropped.pass).min() {
            let settled = self.dropped.partition_point(|dropped| dropped.pass < earliest);
            self.dropped.extend(later.dropped);
            self.join_dropped(settled);
        }
        if !later.counts.is_empty() {
            self.counts.extend(later.counts);
            self.join_counts();
        }
        self.buffers.extend(later.buffers);
        later.notes.into_iter().for_each(|note| self.note(note));
        self.profile.append(later.profile);
        self.saw_no_pass |= later.saw_no_pass;
    }

    pub(crate) fn note(&mut self, note: String) {
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    /// Orders the passes after the first `settled`, and joins what was decoded in parts.
    pub(crate) fn normalise(&mut self, settled: usize) {
        self.order_passes(settled);
        self.join_dropped(0);
        self.join_counts();
    }

    fn order_passes(&mut self, settled: usize) {
        let mut passes = if settled == 0 { std::mem::take(&mut self.passes) } else { self.passes.split_off(settled) };
        passes.sort_by_key(|pass| pass.number);
        passes.dedup_by(|later, pass| {
            let same = later.number == pass.number;
            if same {
                // The later part is the one that can know the timing.
                later.commands.append(&mut pass.commands);
                std::mem::swap(later, pass);
            }
            same
        });
        passes.iter_mut().for_each(|pass| pass.commands.sort_by_key(|command| command.index));
        extend(&mut self.passes, passes);
    }

    fn join_dropped(&mut self, settled: usize) {
        let mut rest = self.dropped.split_off(settled);
        rest.sort_by_key(|dropped| dropped.pass);
        join(
            &mut rest,
            |dropped| (&dropped.shader, dropped.site, dropped.pass),
            |sum, dropped| {
                sum.count = sum.count.saturating_add(dropped.count);
                sum.enough_bytes = sum.enough_bytes.zip(dropped.enough_bytes).map(|(a, b)| a.max(b));
            },
        );
        self.dropped.append(&mut rest);
    }

    fn join_counts(&mut self) {
        join(
            &mut self.counts,
            |count| (&count.shader, count.site, None),
            |sum, count| {
                sum.count = sum.count.saturating_add(count.count);
            },
        );
    }
}

/// Most logs are made of one part, whose passes then need no copy.
fn extend(passes: &mut Vec<Pass>, more: Vec<Pass>) {
    if passes.is_empty() { *passes = more } else { passes.extend(more) }
}

/// Adds each item to the first one of its site and pass.
fn join<T>(items: &mut Vec<T>, site: impl Fn(&T) -> (&Arc<Shader>, usize, Option<u64>), add: impl Fn(&mut T, T)) {
    let mut places = FxHashMap::default();
    for item in std::mem::take(items) {
        let (shader, site, pass) = site(&item);
        let place = *places.entry((Arc::as_ptr(shader), site, pass)).or_insert(items.len());
        match items.get_mut(place) {
            Some(sum) => add(sum, item),
            None => items.push(item),
        }
    }
}
