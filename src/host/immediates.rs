//! Keeps a program's immediates from one pipeline to the next of the same layout.
//!
//! wgpu 30 clears them when the layout changes, and each pipeline that logs has a layout of its own.

use crate::compat::IMMEDIATES_OUTLIVE_LAYOUT;

#[derive(Default)]
pub(crate) struct Immediates {
    /// The `id` of the program's layout for the current pipeline.
    layout: Option<u64>,
    writes: Vec<(u32, Vec<u8>)>,
}

impl Immediates {
    #[inline]
    pub fn set(&mut self, offset: u32, data: &[u8]) {
        if !IMMEDIATES_OUTLIVE_LAYOUT {
            self.writes.retain(|(earlier, bytes)| *earlier != offset || bytes.len() > data.len());
            self.writes.push((offset, data.to_vec()));
        }
    }

    pub(super) fn set_layout(&mut self, layout: Option<u64>) {
        if layout.is_none() || layout != self.layout {
            self.writes.clear();
        }
        self.layout = layout;
    }

    /// What to set again, in order, once the pass has been given a pipeline.
    pub fn kept(&self) -> &[(u32, Vec<u8>)] {
        &self.writes
    }
}
