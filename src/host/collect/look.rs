//! One snapshot's look at one page.

use std::ops::Range;
use std::sync::Arc;

use super::ledger::{Ledger, PassId};
use crate::host::gpu::page::Page;
use crate::host::gpu::readback::{Place, Plan};
use crate::host::recorder::Stretch;
use crate::record::wire::{self, Header};
use crate::record::{Kind, Log, Origin, Pass, Shader, Sheet, words};

/// The least that is copied of the records and the spare records before their length is known.
const LEAST_GUESS: [u64; 2] = [32 << 10, 2 << 10];

/// The bytes that the last look found in the records and the spare records.
pub(super) type Guess = [u64; 2];

pub(super) struct Look {
    pub page: Arc<Page>,
    /// The header and the site counters, in the first fetch.
    counters: Place,
    areas: [Area; 2],
    found: Found,
}

/// The unread part of the records, or of the spare records.
#[derive(Default)]
struct Area {
    /// Where in the page the first fetch began to copy.
    from: u64,
    first: Place,
    /// What the first fetch missed, in the second.
    second: Place,
    starts: usize,
}

/// What the first fetch showed.
#[derive(Default)]
struct Found {
    headers: [Header; 2],
    shaders: Vec<(Arc<Shader>, Vec<u32>)>,
    /// The slots, in the second fetch, if any may be flagged as hung.
    slots: Place,
    failed: bool,
}

impl Look {
    /// Plans to copy the counters, and as many records as there are likely to be.
    pub fn plan(page: Arc<Page>, guess: Guess, plan: &mut Plan) -> Self {
        let (layout, buffer) = (page.layout, &*page.buffer);
        let seen = {
            let state = &mut *page.state.lock();
            state.sealed = true;
            state.seen
        };
        // All of the counters, since another thread may seat a shader before this is submitted.
        let counters = plan.copy(buffer, layout.header_offset()..layout.counter_offset(layout.sites));
        plan.clear(buffer, layout.counter_offset(0)..layout.counter_offset(layout.sites));
        let areas = [0, 1].map(|index| {
            let area = &layout.areas()[index];
            let from = (area.start + 4 * u64::from(seen.cursors[index])).min(area.end);
            let length = (guess[index] + guess[index] / 16).max(LEAST_GUESS[index]).next_multiple_of(4);
            Area { from, first: plan.copy(buffer, from..area.end.min(from + length)), ..Area::default() }
        });
        Self { page, counters, areas, found: Found::default() }
    }

    /// Reads the counters, and plans to copy what the first fetch missed. Gives the bytes logged.
    pub fn examine(&mut self, first: &[u8], plan: &mut Plan) -> Guess {
        let (layout, buffer) = (self.page.layout, &*self.page.buffer);
        let state = &mut *self.page.state.lock();
        let (header, counters) = first[self.counters.clone()].split_at(size_of::<Header>());
        let now: Header = bytemuck::pod_read_unaligned(header);
        let before = std::mem::replace(&mut state.seen, now);
        self.found.headers = [before, now];

        const SITE_BYTES: usize = 4 * wire::WORDS_PER_SITE;
        for (shader, first_site) in &state.seating.shaders {
            let counters = &counters[*first_site as usize * SITE_BYTES..][..shader.sites().len() * SITE_BYTES];
            let mut relevant = false;
            for (site, counter) in shader.sites().iter().zip(counters.chunks_exact(SITE_BYTES)) {
                let called = counter != [0; SITE_BYTES];
                relevant |= called || site.kind == Kind::Count;
                self.found.failed |= called && site.kind.is_failure();
                state.hung |= called && site.kind == Kind::Hang;
            }
            if relevant {
                self.found.shaders.push((shader.clone(), words::joined(&[counters])));
            }
        }
        if state.hung {
            self.found.slots = plan.copy(buffer, 0..layout.slot_offset(state.seating.slots_used));
        }

        let unread = layout.unread(&before, &now);
        [0, 1].map(|index| {
            let (area, Range { start, end }) = (&mut self.areas[index], unread[index].bytes.clone());
            let copied_to = area.from + area.first.len() as u64;
            let staged = |offset: u64| area.first.start + (offset.clamp(area.from, copied_to) - area.from) as usize;
            area.first = staged(start)..staged(end);
            area.second = plan.copy(buffer, start.max(copied_to)..end);
            area.starts = unread[index].starts;
            end - start
        })
    }

    pub fn logged_bytes(&self) -> u64 {
        self.areas.iter().map(|area| (area.first.len() + area.second.len()) as u64).sum()
    }

    pub fn has_failures(&self) -> bool {
        self.found.failed
    }

    /// Gives the records to their passes in the ledger, and returns the rest of what was logged.
    /// `covered` has the passes, in order, whose hung flags are final.
    pub fn decode(&self, [first, second]: [&[u8]; 2], ledger: &parking_lot::Mutex<Ledger>, covered: &[PassId]) -> Log {
        let areas = self
            .areas
            .each_ref()
            .map(|area| (words::joined(&[&first[area.first.clone()], &second[area.second.clone()]]), area.starts));
        let flags = &second[self.found.slots.clone()];
        let quiet = flags.is_empty() && areas.iter().all(|(words, _)| words.is_empty());
        let owners = if quiet { Owners::default() } else { Owners::of(&self.page, &ledger.lock()) };

        let is_hung = |slot: &u32| {
            let at = self.page.layout.slot_offset(*slot) as usize + 4 * wire::SLOT_HUNG_WORD;
            flags.get(at..at + 4).is_some_and(|flag| flag != [0; 4])
        };
        let flagged = owners.0.iter().filter(|owner| !flags.is_empty() && covered.binary_search(&owner.pass).is_ok());
        let sheet = Sheet {
            // The real passes are put together later, since one may write to several pages.
            passes: vec![Pass::default()],
            areas,
            counters: self.found.shaders.iter().map(|(shader, counters)| (shader, &counters[..])).collect(),
            headers: self.found.headers,
            hung_slots: flagged.flat_map(Owner::slots).filter(is_hung).collect(),
        };
        let origin = |slot| Some(Origin { pass: 0, index: slot, pipeline: owners.find(slot)?.pipeline.clone() });
        let mut log = sheet.decode(origin);

        let ledger = &mut *ledger.lock();
        for mut command in log.passes.drain(..).flat_map(|pass| pass.commands) {
            if let Some(owner) = owners.find(command.index)
                && let Some(entry) = ledger.entries.get_mut(owner.pass)
            {
                command.index = owner.stretch.first_command + (command.index - owner.stretch.first_slot);
                entry.commands.push(command);
            }
        }
        log
    }
}

struct Owner {
    stretch: Stretch,
    pass: PassId,
    pipeline: Arc<crate::record::Pipeline>,
}

impl Owner {
    fn slots(&self) -> Range<u32> {
        self.stretch.first_slot..self.stretch.first_slot + self.stretch.count
    }
}

/// Who has the slots of one page, in their order.
#[derive(Default)]
struct Owners(Vec<Owner>);

impl Owners {
    fn of(page: &Arc<Page>, ledger: &Ledger) -> Self {
        let mut owners = Vec::new();
        for (id, entry) in ledger.entries.iter() {
            let pass = &entry.pass;
            let here = pass.stretches.iter().filter(|stretch| Arc::ptr_eq(&pass.pages[stretch.page as usize], page));
            owners.extend(here.map(|&stretch| Owner {
                stretch,
                pass: id,
                pipeline: pass.pipelines[stretch.pipeline as usize].clone(),
            }));
        }
        owners.sort_unstable_by_key(|owner| owner.stretch.first_slot);
        Self(owners)
    }

    fn find(&self, slot: u32) -> Option<&Owner> {
        let index = self.0.partition_point(|owner| owner.slots().end <= slot);
        self.0.get(index).filter(|owner| owner.slots().contains(&slot))
    }
}
