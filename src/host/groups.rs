//! Remembers a pass's bind groups, so that one displaced by the log can be put back.
//!
//! One pipeline may take its log at group 1 while the next expects the group 1 that the program
//! set before both.

/// The program's bind groups in one pass. `G` is a handle to a bind group.
pub(crate) struct Groups<G> {
    bound: Vec<(Option<G>, Vec<u32>)>,
    /// A bit for each index at which the log is bound in place of the program's group.
    displaced: u32,
}

impl<G> Default for Groups<G> {
    fn default() -> Self {
        Self { bound: Vec::new(), displaced: 0 }
    }
}

/// No device has 32 groups. A larger index has no bit, and is wgpu's to refuse.
fn bit(index: u32) -> u32 {
    1u32.checked_shl(index).unwrap_or(0)
}

impl<G: Clone> Groups<G> {
    /// The program has set a group.
    pub fn set(&mut self, index: u32, group: Option<&G>, offsets: &[u32]) {
        if bit(index) == 0 {
            return;
        }
        self.displaced &= !bit(index);
        if self.bound.len() <= index as usize {
            self.bound.resize(index as usize + 1, (None, Vec::new()));
        }
        let bound = &mut self.bound[index as usize];
        bound.0 = group.cloned();
        offsets.clone_into(&mut bound.1);
    }

    /// The log takes `index`. Says whether the program's group was there until now.
    pub fn displace(&mut self, index: u32) -> bool {
        let before = self.displaced;
        self.displaced |= bit(index);
        self.displaced != before
    }

    /// Binds the program's displaced groups again, but for `keep`, which the log is about to take.
    pub fn restore(&mut self, keep: Option<u32>, mut bind: impl FnMut(u32, Option<&G>, &[u32])) {
        let keep = keep.map_or(0, bit);
        while self.displaced & !keep != 0 {
            let index = (self.displaced & !keep).trailing_zeros();
            self.displaced &= !bit(index);
            match self.bound.get(index as usize) {
                Some((group, offsets)) => bind(index, group.as_ref(), offsets),
                None => bind(index, None, &[]),
            }
        }
    }

    /// The pass has lost its bindings, as it does when it executes bundles.
    pub fn clear(&mut self) {
        *self = Self::default();
    }
}
