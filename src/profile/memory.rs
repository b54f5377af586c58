//! What is allocated.
//!
//! A buffer's size is the size asked for. A texture's is an estimate from its descriptor, without
//! the driver's padding or compression.

use std::{cmp::Reverse, collections::BTreeMap, sync::Arc};

use serde::{Deserialize, Serialize};

/// Every live buffer and texture at one moment.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Memory {
    /// The sums.
    pub totals: MemoryTotals,
    /// The program's own allocations, largest first.
    pub allocations: Vec<Arc<Allocation>>,
    /// Labels that keep growing over frames.
    pub leaks: Vec<Leak>,
    /// What the backend's allocator says, on Vulkan and DX12.
    pub allocator: Option<AllocatorReport>,
}

impl Memory {
    /// The allocations of one category, largest first.
    pub fn of(&self, category: Category) -> impl Iterator<Item = &Allocation> {
        let all = self.allocations.iter().map(Arc::as_ref);
        all.filter(move |allocation| allocation.category == category)
    }

    /// Totals by label, largest first.
    pub fn by_label(&self) -> Vec<LabelTotal> {
        let mut totals: Vec<_> = (self.sums().into_iter())
            .map(|(label, (count, bytes))| LabelTotal { label: label.into(), count, bytes })
            .collect();
        totals.sort_by_key(|total| Reverse(total.bytes));
        totals
    }

    /// This snapshot minus an earlier one: the labels that changed, greatest growth first.
    pub fn since(&self, earlier: &Memory) -> Vec<LabelChange> {
        let mut changes = BTreeMap::<&str, (i64, i64)>::new();
        for (memory, sign) in [(self, 1), (earlier, -1)] {
            for (label, (count, bytes)) in memory.sums() {
                let change = changes.entry(label).or_default();
                change.0 += sign * count as i64;
                change.1 = change.1.saturating_add((bytes as i64).saturating_mul(sign));
            }
        }
        let mut changes: Vec<_> = (changes.into_iter())
            .filter(|&(_, change)| change != (0, 0))
            .map(|(label, (count, bytes))| LabelChange { label: label.into(), count, bytes })
            .collect();
        changes.sort_by_key(|change| Reverse(change.bytes));
        changes
    }

    fn sums(&self) -> BTreeMap<&str, (u64, u64)> {
        let mut sums = BTreeMap::<&str, (u64, u64)>::new();
        for allocation in &self.allocations {
            let sum = sums.entry(&allocation.label).or_default();
            *sum = (sum.0 + 1, sum.1.saturating_add(allocation.bytes));
        }
        sums
    }
}

/// Sums over the live allocations.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct MemoryTotals {
    /// How many buffers the program has.
    pub buffers: u64,
    /// Bytes in them.
    pub buffer_bytes: u64,
    /// How many textures the program has.
    pub textures: u64,
    /// Estimated bytes in them.
    pub texture_bytes: u64,
    /// The most that the program's buffers and textures ever held together.
    pub peak_bytes: u64,
    /// Bytes in the debugger's own buffers, which no other figure here includes.
    pub debugger_bytes: u64,
}

impl MemoryTotals {
    /// Bytes in the program's buffers and textures.
    pub fn bytes(&self) -> u64 {
        self.buffer_bytes.saturating_add(self.texture_bytes)
    }
}

/// One live buffer or texture.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Allocation {
    /// Its label; empty if it has none.
    pub label: String,
    /// Its group in a report.
    pub category: Category,
    /// Its size.
    pub bytes: u64,
    /// Its usage flags by wgpu's names, such as `COPY_DST | STORAGE`.
    pub usage: Arc<str>,
    /// The frame in which it was made.
    pub frame: u64,
    /// Its shape, if it is a texture.
    pub texture: Option<TextureLayout>,
}

/// The groups in which allocations are listed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Category {
    /// A texture that cannot be rendered to.
    SampledTexture,
    /// A texture that can be rendered to.
    RenderTarget,
    /// A buffer.
    Buffer,
}

/// The shape of a texture.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TextureLayout {
    /// Its format by wgpu's name, such as `Rgba8Unorm`.
    pub format: String,
    /// Width, height, and depth or array layers.
    pub size: [u32; 3],
    /// 1, 2 or 3.
    pub dimensions: u8,
    /// Mip levels.
    pub mips: u32,
    /// Samples a texel.
    pub samples: u32,
}

/// The live allocations that share a label.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LabelTotal {
    /// The label.
    pub label: String,
    /// How many there are.
    pub count: u64,
    /// Bytes in them.
    pub bytes: u64,
}

/// How the allocations that share a label changed between two snapshots.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LabelChange {
    /// The label.
    pub label: String,
    /// How many more there are.
    pub count: i64,
    /// How many more bytes they hold.
    pub bytes: i64,
}

/// A label whose allocations keep growing over frames: likely, but not surely, a leak.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Leak {
    /// The label.
    pub label: String,
    /// How many allocations have it now.
    pub count: u64,
    /// Bytes in them.
    pub bytes: u64,
    /// By how many bytes they grew.
    pub grown_bytes: u64,
    /// Over how many frames they grew.
    pub frames: u64,
}

/// The backend allocator's own figures. They include wgpu's buffers and the debugger's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct AllocatorReport {
    /// How many allocations it has made.
    pub allocations: u64,
    /// Bytes in them.
    pub allocated_bytes: u64,
    /// Bytes that it has taken from the driver.
    pub reserved_bytes: u64,
}
