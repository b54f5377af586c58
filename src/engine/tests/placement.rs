use super::world::LIMITS;
use crate::engine::{Addressing, NoRoom, Placement, Policy, Preference, Usage, place};
use crate::options::Binding;
use crate::record::Stage;

fn placed(groups: &[u32], preference: Preference, may_share: bool) -> Result<(u32, u32), NoRoom> {
    let bindings = groups.iter().flat_map(|&group| [0, 5].map(|binding| Binding { group, binding })).collect();
    let policy = Policy { groups: 0..4, preference, may_share, may_use_immediates: false };
    let Placement { binding, is_shared, .. } =
        place(&Usage { bindings, ..Usage::default() }, &[Stage::Compute], &LIMITS, &policy)?;
    assert_eq!(is_shared, groups.contains(&binding.group));
    Ok((binding.group, binding.binding))
}

#[test]
fn the_log_takes_a_free_group_and_shares_one_only_as_a_last_resort() {
    assert_eq!(placed(&[0], Preference::Highest, true), Ok((3, 0)));
    assert_eq!(placed(&[0], Preference::AfterLast, true), Ok((1, 0)));
    assert_eq!(placed(&[0, 3], Preference::AfterLast, true), Ok((1, 0)));
    assert_eq!(placed(&[0, 1, 2, 3], Preference::AfterLast, true), Ok((0, 6)));
    assert_eq!(placed(&[0, 1, 2, 3], Preference::Highest, false), Err(NoRoom::Groups));
    assert_eq!(placed(&[0], Preference::Exactly(Binding { group: 0, binding: 7 }), false), Ok((0, 7)));
    assert_eq!(placed(&[0], Preference::Exactly(Binding { group: 4, binding: 0 }), false), Err(NoRoom::Groups));
}

#[test]
fn only_the_stages_that_log_need_a_storage_buffer_and_an_offset_is_optional() {
    let usage = Usage { storage_buffers: [0, 8, 7], dynamic_storage_buffers: 4, ..Usage::default() };
    let policy = Policy { groups: 0..4, preference: Preference::Highest, may_share: false, may_use_immediates: true };
    assert_eq!(place(&usage, &[Stage::Vertex], &LIMITS, &policy), Err(NoRoom::StorageBuffers(8)));
    assert_eq!(place(&usage, &[Stage::Fragment], &LIMITS, &policy).unwrap().addressing, Addressing::BindGroup);
}
