//! Where a pipeline takes the log, and how each dispatch or draw is told its slot.

use std::ops::Range;

use super::facts::Limits;
use crate::options::Binding;
use crate::record::Stage;

/// WebGPU's least `maxBindingsPerBindGroup`.
const BINDINGS_PER_GROUP: u32 = 1000;

/// What a pipeline takes of the device's limits, without the log.
#[derive(Clone, Debug, Default)]
pub struct Usage {
    /// Whether the layout is automatic, and so can have no dynamic offset.
    pub automatic: bool,
    pub bindings: Vec<Binding>,
    /// The storage buffers that each stage sees, in the order of [`Stage`].
    pub storage_buffers: [u32; 3],
    pub dynamic_storage_buffers: u32,
    pub vertex_buffers: u32,
}

impl Usage {
    /// Counts a storage buffer of an explicit layout.
    pub fn add_storage_buffer(&mut self, is_seen_by: impl Fn(Stage) -> bool, has_dynamic_offset: bool) {
        for &stage in Stage::ALL.iter().filter(|&&stage| is_seen_by(stage)) {
            self.storage_buffers[stage as usize] += 1;
        }
        if has_dynamic_offset {
            self.dynamic_storage_buffers += 1;
        }
    }
}

/// What a front end is able and willing to do to make room.
#[derive(Clone, Debug)]
pub struct Policy {
    /// The groups that the log may take.
    pub groups: Range<u32>,
    pub preference: Preference,
    /// Whether, with no group free, the log may join one of the program's.
    pub may_share: bool,
    /// Whether the slot's number may come as an immediate.
    pub may_use_immediates: bool,
}

/// Which of the free groups the log takes.
#[derive(Clone, Copy, Debug)]
pub enum Preference {
    /// The one that the program's other pipelines are least likely to use.
    Highest,
    /// The one that leaves no gap in the layout.
    AfterLast,
    /// The `binding` setting's, whether its group is free or not.
    Exactly(Binding),
}

/// How a dispatch or draw is told its slot, from the cheapest way to the dearest.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Addressing {
    /// By a dynamic offset.
    Offset,
    Immediate,
    /// By a bind group for each slot.
    BindGroup,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placement {
    pub binding: Binding,
    pub addressing: Addressing,
    /// Whether the program has resources of its own in that group.
    pub is_shared: bool,
}

/// Why a pipeline cannot take the log.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum NoRoom {
    #[error("the pipeline uses every bind group that the device has")]
    Groups,
    #[error("the pipeline uses all {0} storage buffers that the device allows a stage")]
    StorageBuffers(u32),
    #[error("the pipeline's layout was not made through the debugger")]
    ForeignLayout,
    #[error(
        "the pipeline has an automatic layout and a stage that we could not read, so no bind group is known to be free"
    )]
    UnknownStage,
}

/// Finds the log a place that the `logging` stages can see.
pub fn place(usage: &Usage, logging: &[Stage], limits: &Limits, policy: &Policy) -> Result<Placement, NoRoom> {
    for &stage in logging {
        let most = limits.storage_buffers[stage as usize];
        if usage.storage_buffers[stage as usize] >= most {
            return Err(NoRoom::StorageBuffers(most));
        }
    }
    let last_binding = |group| usage.bindings.iter().filter(|at| at.group == group).map(|at| at.binding).max();
    let is_free = |&group: &u32| {
        last_binding(group).is_none() && group + usage.vertex_buffers < limits.bind_groups_plus_vertex_buffers
    };
    let alone = |group| Binding { group, binding: 0 };
    let groups = policy.groups.clone();
    let preferred = match policy.preference {
        Preference::Highest => groups.clone().rev().find(is_free).map(alone),
        Preference::AfterLast => {
            let after_last = usage.bindings.iter().map(|at| at.group.saturating_add(1)).max().unwrap_or(0);
            (after_last.max(groups.start)..groups.end).chain(groups.clone()).find(is_free).map(alone)
        }
        Preference::Exactly(binding) => groups.contains(&binding.group).then_some(binding),
    };
    // The lowest group changes least often. As its last binding, the log has the last dynamic offset too.
    let beside = |group| {
        let binding = last_binding(group)?.saturating_add(1);
        (policy.may_share && binding < BINDINGS_PER_GROUP).then_some(Binding { group, binding })
    };
    let binding = preferred.or_else(|| groups.clone().find_map(beside)).ok_or(NoRoom::Groups)?;

    let addressing = if !usage.automatic && usage.dynamic_storage_buffers < limits.dynamic_storage_buffers {
        Addressing::Offset
    } else if usage.automatic && policy.may_use_immediates {
        Addressing::Immediate
    } else {
        Addressing::BindGroup
    };
    Ok(Placement { binding, addressing, is_shared: last_binding(binding.group).is_some() })
}
