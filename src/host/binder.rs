//! Binds the log before each dispatch or draw, and puts back the groups that it displaced.
//!
//! One pipeline may take its log at group 1 while the next expects the group 1 that the program set
//! before both.

use std::sync::Arc;

use super::immediates::Immediates;
use super::pipeline::Pipeline;
use super::recorder::Recorder;
use crate::compat::wgpu;

/// Something to set on the pass.
pub(crate) enum Change<'a, G> {
    BindGroup(u32, Option<&'a G>, &'a [u32]),
    Immediate(u32),
}

/// Follows the program's pipeline and bind groups in one pass. `G` is the front end's handle to a bind group.
pub(crate) struct Binder<G> {
    pub recorder: Recorder,
    pub immediates: Immediates,
    to_handle: fn(&wgpu::BindGroup) -> G,
    /// The lowest group that the log may take. Those below need not be remembered.
    first_log_group: u32,
    /// The program's groups, with their dynamic offsets.
    groups: Vec<(Option<G>, Vec<u32>)>,
    /// A bit for each index at which the log is bound in place of the program's group.
    displaced: u32,
    /// The log's last bind group, and the front end's handle to it.
    log: Option<(wgpu::BindGroup, G)>,
    /// Whether the pipeline does not log, and the program's groups are all in place.
    is_settled: bool,
}

/// No device has 32 groups. A larger index has no bit, and is wgpu's to refuse.
fn bit(index: u32) -> u32 {
    1u32.checked_shl(index).unwrap_or(0)
}

impl<G: Clone> Binder<G> {
    pub fn new(recorder: Recorder, first_log_group: u32, to_handle: fn(&wgpu::BindGroup) -> G) -> Self {
        Self {
            recorder,
            immediates: Immediates::default(),
            to_handle,
            first_log_group,
            groups: Vec::new(),
            displaced: 0,
            log: None,
            is_settled: false,
        }
    }

    /// `None` stands for a pipeline that the debugger does not know.
    pub fn set_pipeline(&mut self, pipeline: Option<&Arc<Pipeline>>) {
        self.is_settled = false;
        self.immediates.set_layout(pipeline.and_then(|pipeline| pipeline.layout));
        self.recorder.set_pipeline(pipeline);
    }

    #[inline]
    pub fn set_bind_group(&mut self, index: u32, group: Option<&G>, offsets: &[u32]) {
        if index >= self.first_log_group && bit(index) != 0 {
            self.displaced &= !bit(index);
            if self.groups.len() <= index as usize {
                self.groups.resize(index as usize + 1, (None, Vec::new()));
            }
            let remembered = &mut self.groups[index as usize];
            remembered.0 = group.cloned();
            offsets.clone_into(&mut remembered.1);
        }
    }

    /// Forgets the pipeline and the bind groups, as wgpu does around a render bundle.
    pub fn reset(&mut self) {
        self.set_pipeline(None);
        (self.groups, self.displaced) = (Vec::new(), 0);
    }

    /// Counts a dispatch or draw, and calls `set` for each thing that it needs changed.
    #[inline]
    pub fn next_command(&mut self, set: impl FnMut(Change<G>)) {
        if self.is_settled { _ = self.recorder.count_command() } else { self.prepare_command(set) }
    }

    /// Kept out of line, so that a command which does not log pays for none of it.
    #[inline(never)]
    fn prepare_command(&mut self, mut set: impl FnMut(Change<G>)) {
        let slot = self.recorder.next_command();
        let taken = slot.as_ref().map_or(0, |slot| bit(slot.group));
        restore(&self.groups, self.displaced & !taken, &mut set);
        let was_in_place = std::mem::replace(&mut self.displaced, taken) & taken != 0;
        self.is_settled = slot.is_none();
        let Some(slot) = slot else { return };

        let is_another = self.log.take_if(|(last, _)| last != slot.bind_group).is_some();
        let (_, handle) = self.log.get_or_insert_with(|| (slot.bind_group.clone(), (self.to_handle)(slot.bind_group)));
        if !was_in_place || is_another || slot.offset.is_some() {
            set(Change::BindGroup(slot.group, Some(handle), slot.offset.as_slice()));
        }
        if let Some(immediate) = slot.immediate {
            set(Change::Immediate(immediate));
        }
    }

    /// Binds all of the program's displaced groups again.
    pub(super) fn restore(&mut self, mut set: impl FnMut(Change<G>)) {
        restore(&self.groups, std::mem::take(&mut self.displaced), &mut set);
    }
}

fn restore<G>(groups: &[(Option<G>, Vec<u32>)], mut displaced: u32, set: &mut impl FnMut(Change<G>)) {
    while displaced != 0 {
        let index = displaced.trailing_zeros();
        displaced &= !bit(index);
        match groups.get(index as usize) {
            Some((group, offsets)) => set(Change::BindGroup(index, group.as_ref(), offsets)),
            None => set(Change::BindGroup(index, None, &[])),
        }
    }
}
