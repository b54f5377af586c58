use proptest::prelude::*;

use super::world::{Dispatch, Step, World};

fn step() -> impl Strategy<Value = Step> {
    let choice = || 0..6usize;
    let dispatch = (0..3usize, prop_oneof![8 => 0..4u32, 1 => 900..2000u32], 0..3u32, prop::bool::weighted(0.1))
        .prop_map(|(pipeline, prints, failures, hangs)| Dispatch { pipeline, prints, failures, hangs });
    // A flood runs once, and anything else up to more often than a first buffer has slots.
    let encode = (choice(), dispatch, prop_oneof![4 => Just(1), 1 => 1..50u32])
        .prop_map(|(pass, dispatch, times)| Step::Encode(pass, dispatch, if dispatch.prints > 4 { 1 } else { times }));
    prop_oneof![
        4 => Just(Step::BeginPass),
        8 => encode,
        1 => choice().prop_map(Step::DropPass),
        3 => (choice(), 0..3usize).prop_map(|(first, count)| Step::Announce(first, count)),
        4 => choice().prop_map(Step::Execute),
        4 => choice().prop_map(Step::ConfirmQueued),
        1 => Just(Step::ChangeSettings),
        2 => Just(Step::WantLogs),
        2 => Just(Step::Request),
        4 => Just(Step::PlanFetch),
        3 => choice().prop_map(Step::SendFetch),
        4 => choice().prop_map(Step::MapFetch),
        4 => Just(Step::Receive),
        4 => Just(Step::Decode),
    ]
}

proptest! {
    #[test]
    fn any_order_of_steps_gives_each_record_exactly_once(
        steps in prop::collection::vec(step(), 0..400),
        is_small in any::<bool>(),
        is_metal in any::<bool>(),
    ) {
        let mut world = World::new(if is_small { "log_size=1KiB" } else { "log_size=8MiB" }, is_metal);
        steps.into_iter().for_each(|step| world.step(step));
        world.settle();
        prop_assert_eq!(&world.reported, &world.done);
        prop_assert!(is_small || world.dropped_records == 0);
    }
}

const PRINT: Dispatch = Dispatch { pipeline: 0, prints: 1, failures: 1, hangs: false };

fn frame(world: &mut World, passes: usize) {
    for pass in 0..passes {
        world.step(Step::BeginPass);
        world.step(Step::Encode(pass, PRINT, 1));
    }
    world.step(Step::Announce(0, passes));
    world.settle();
}

#[test]
fn a_steady_program_stops_allocating_although_it_drops_passes() {
    let mut world = World::new("log_size=1MiB", false);
    let mut bytes_after = |frames| {
        for _ in 0..frames {
            [Step::BeginPass, Step::Encode(0, PRINT, 20), Step::DropPass(0)]
                .into_iter()
                .for_each(|step| world.step(step));
            frame(&mut world, 100);
        }
        world.device.buffer_bytes()
    };
    let settled = bytes_after(10);
    assert_eq!(bytes_after(100), settled);
    assert_eq!(world.reported, world.done);
}

#[test]
fn on_metal_passes_past_the_last_query_set_go_untimed() {
    let mut world = World::new("log_size=1MiB", true);
    (0..9000).for_each(|_| world.step(Step::BeginPass));
    assert_eq!(world.gpu.query_sets.len(), 6);
    world.step(Step::Announce(0, 9000));
    world.settle();
    assert_eq!((world.reported.len(), &world.reported), (9000, &world.done));
}
