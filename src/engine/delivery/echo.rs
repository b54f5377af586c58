//! Keeps the echo of a frame loop readable: it bounds each site, and folds what the frame before already said.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};

use rustc_hash::{FxHashMap, FxHashSet, FxHasher};

use crate::record::{Kind, Log, Pass, Shader, Site, printable};

/// The lines that a site may print at once.
const BURST: u64 = 1000;
/// The most that it can save up again, and what each frame and each second add to that.
const MOST_SAVED: u64 = 64;
const LINES_A_FRAME: u64 = 4;
const LINES_A_SECOND: u64 = 16;

/// What each site has printed so far. It sees only logs on their way to a console; reads and reports have everything.
///
/// A site is known by its place, so one that many pipelines share, or that is reloaded, is bounded as one.
#[derive(Default)]
pub struct EchoLimit {
    sites: BTreeMap<Place, SiteState>,
}

/// `file:line`, the column and the kind.
type Place = (String, u32, Kind);

#[derive(Default)]
struct SiteState {
    /// The lines that it may print now, as of `frame` and `second`. `None` until it has printed.
    credit: Option<u64>,
    frame: u64,
    second: u64,
    /// A hash of its records in each pass of that frame, and of the frame before, that the user has seen.
    said: FxHashSet<u64>,
    said_before: FxHashSet<u64>,
    /// The messages that were folded since it last printed, and those that were left out and not yet told of.
    repeated: u64,
    left_out: u64,
    /// In how many passes some were left out.
    cuts: u64,
}

/// What one site said in one pass.
#[derive(Default)]
struct Output {
    hash: FxHasher,
    lines: u64,
    /// With those that were only counted.
    messages: u64,
    /// How many of the lines are still to be shown.
    allowed: u64,
}

impl EchoLimit {
    /// What to print of a log, with notes on the rest.
    pub fn abridge(&mut self, full: &Log) -> Log {
        let full = full.with_few_examples();
        let mut log = Log { notes: full.notes.clone(), buffers: full.buffers.clone(), ..Log::default() };
        let mut dropped = FxHashMap::<_, Vec<_>>::default();
        full.dropped.iter().for_each(|it| dropped.entry(it.pass).or_default().push(it));
        for pass in &full.passes {
            let dropped = dropped.remove(&Some(pass.number)).unwrap_or_default();
            let mut outputs = Outputs::default();
            for record in pass.records() {
                let output = outputs.of(record.shader(), record.site());
                (record.invocation(), record.unit(), record.mark(), record.value_words()).hash(&mut output.hash);
                (output.lines, output.messages) = (output.lines + 1, output.messages + 1);
            }
            for it in &dropped {
                let output = outputs.of(&it.shader, it.site());
                it.count.hash(&mut output.hash);
                (output.lines, output.messages) = (output.lines + 1, output.messages.saturating_add(it.count));
            }
            for (place, output) in &mut outputs.all {
                self.sites.entry(place.clone()).or_default().admit(place, output, pass, &mut log.notes);
            }

            let is_heard = outputs.all.is_empty() || outputs.all.iter().any(|(_, output)| output.allowed > 0);
            let mut is_shown = |shader: &Shader, site: &Site| {
                let allowed = &mut outputs.of(shader, site).allowed;
                allowed.checked_sub(1).map(|less| *allowed = less).is_some()
            };
            if is_heard {
                log.passes.push(pass.filtered(|record| is_shown(record.shader(), record.site())));
                log.dropped.extend(dropped.into_iter().filter(|it| is_shown(&it.shader, it.site())).cloned());
            }
        }
        log.dropped.extend(full.dropped.iter().filter(|it| dropped.contains_key(&it.pass)).cloned());
        log
    }

    /// The notes on what has been left out since the last ones, for the end of the program.
    pub fn finish(&mut self) -> Log {
        let mut notes = Vec::new();
        for (place, site) in &mut self.sites {
            notes.extend([site.tell_repeated(place), site.tell_left_out(place)].into_iter().flatten());
        }
        Log { notes, ..Log::default() }
    }
}

/// The output of each site in a pass, in order of first appearance.
#[derive(Default)]
struct Outputs {
    all: Vec<(Place, Output)>,
    of_site: FxHashMap<*const Site, usize>,
}

impl Outputs {
    fn of(&mut self, shader: &Shader, site: &Site) -> &mut Output {
        let index = *self.of_site.entry(site).or_insert_with(|| {
            let place = match site.kind {
                // A listing is bounded as one, so that it has no holes.
                Kind::Step => (format!("the steps of {}", printable(shader.name())), 0, site.kind),
                kind => (shader.locate(site).to_string(), site.column, kind),
            };
            self.all.iter().position(|(known, _)| *known == place).unwrap_or_else(|| {
                self.all.push((place, Output::default()));
                self.all.len() - 1
            })
        });
        &mut self.all[index].1
    }
}

impl SiteState {
    /// Decides how many of a pass's lines are shown.
    fn admit(&mut self, place: &Place, output: &mut Output, pass: &Pass, notes: &mut Vec<String>) {
        let is_first = self.credit.is_none();
        let credit = self.advance(pass.frame, pass.timing.encoded_ns / 1_000_000_000);
        pass.label.hash(&mut output.hash);
        let hash = output.hash.finish();
        if self.said_before.contains(&hash) {
            if self.repeated == 0 {
                notes.push(format!("{} repeats the frame before, and is not echoed again until it changes", place.0));
            }
            self.repeated = self.repeated.saturating_add(output.messages);
            self.said.insert(hash);
            return;
        }
        // The start of a flood is worth seeing once. After that, a pass is shown whole or not at all.
        output.allowed = if output.lines <= credit || is_first { output.lines.min(credit) } else { 0 };
        self.credit = Some(credit - output.allowed);
        if output.allowed > 0 {
            self.said.insert(hash);
            // A site that repeats in one pass of a frame and changes in another would say this in every frame.
            notes.extend((self.said_before.len() < 2).then(|| self.tell_repeated(place)).flatten());
        }
        if output.allowed < output.lines {
            self.left_out = self.left_out.saturating_add(output.messages - output.allowed);
            self.cuts += 1;
            // Ever more rarely, so that these notes are no flood themselves.
            notes.extend(self.cuts.is_power_of_two().then(|| self.tell_left_out(place)).flatten());
        }
    }

    /// Moves on to a frame and a second, and gives the credit then.
    fn advance(&mut self, frame: u64, second: u64) -> u64 {
        let (frames, seconds) = (frame.saturating_sub(self.frame), second.saturating_sub(self.second));
        if frames > 0 {
            let said = std::mem::take(&mut self.said);
            self.said_before = if frames == 1 { said } else { FxHashSet::default() };
        }
        (self.frame, self.second) = (self.frame.max(frame), self.second.max(second));
        let earned = frames.saturating_mul(LINES_A_FRAME).saturating_add(seconds * LINES_A_SECOND);
        let credit = self.credit.map_or(BURST, |credit| credit.saturating_add(earned).min(MOST_SAVED).max(credit));
        *self.credit.insert(credit)
    }

    fn tell_repeated(&mut self, place: &Place) -> Option<String> {
        let count = Some(std::mem::take(&mut self.repeated)).filter(|&count| count > 0)?;
        Some(format!("{}: {} repeated the frame before", place.0, counted(count, place.2)))
    }

    fn tell_left_out(&mut self, place: &Place) -> Option<String> {
        let count = Some(std::mem::take(&mut self.left_out)).filter(|&count| count > 0)?;
        let narrow =
            if place.2.is_failure() { "" } else { "choose some with pixel=, invocation=, pass= or frame=, or " };
        Some(format!(
            "{}: {} not echoed; {narrow}get all with report=FILE.html or a read",
            place.0,
            counted(count, place.2)
        ))
    }
}

fn counted(count: u64, kind: Kind) -> String {
    let noun = if kind.is_failure() { format!("{kind} finding") } else { "record".to_owned() };
    format!("{count} more {noun}{}", if count == 1 { "" } else { "s" })
}
