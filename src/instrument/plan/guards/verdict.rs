//! Why a loop is stopped, and the limits on loops.

use crate::instrument::support::appendix::Generated;
use crate::options::{LoopBudget, Options};

/// The trips that a loop may make by default, each time that it is entered.
pub const OWN_TRIPS: u32 = 1 << 28;
/// The same, with those of the loops inside it.
const TOTAL_TRIPS: u32 = 1 << 31;

/// The verdicts of `guards.wgsl`, which count from one.
const VERDICTS: [&str; 7] = ["REPEATS", "ZERO_STEP", "WRONG_SIGN", "WRAPS", "LIMIT", "TOTAL_LIMIT", "WAIT_LIMIT"];

pub fn define(generated: &mut Generated) {
    VERDICTS.into_iter().zip(1..).for_each(|(name, number)| generated.constant(name, format!("{number}u")));
}

/// When a loop is stopped with no proof that it cannot end.
#[derive(Clone, Copy)]
pub struct Limits {
    pub own: u32,
    /// With the trips of the loops inside it.
    pub total: Option<u32>,
    /// While nothing changes but the atomics that it reads.
    pub waiting: Option<u32>,
}

impl Limits {
    /// `waits_in_workgroup` is given for a loop whose exit depends on an atomic.
    pub fn of(options: &Options, waits_in_workgroup: Option<bool>) -> Self {
        if let LoopBudget::Trips(trips) = options.loop_budget {
            return Self { own: trips.clamp(1, u32::MAX - 1), total: None, waiting: None };
        }
        // Each is about two seconds of the tightest such loop; `docs/performance.md` has the times.
        let waiting = waits_in_workgroup.map(|in_workgroup| match in_workgroup {
            _ if options.target.software => 1 << 30,
            true => 1 << 26,
            false => 1 << 24,
        });
        Self { own: OWN_TRIPS.max(waiting.map_or(0, |trips| 2 * trips)), total: Some(TOTAL_TRIPS), waiting }
    }

    /// What a record says for each verdict.
    pub fn causes(self) -> Vec<String> {
        let limit = |what: &str| format!("{what}, which is a limit and no proof of a hang; loop_budget=N sets another");
        vec![
            "it cannot end, since all that decides its exits has repeated".into(),
            "it cannot end, since its step is zero".into(),
            "its step has the wrong sign, so its counter moves away from its bound".into(),
            "its counter would wrap before it passes its bound".into(),
            limit("that is as many as a loop may make"),
            limit(&format!("with the loops inside it, it has made {TOTAL_TRIPS} trips")),
            limit("it has waited on an atomic for about two seconds"),
        ]
    }
}
