//! Spaces out the snapshots that would fetch only timestamps.
//!
//! A snapshot is a submission, which costs as much as timing fifty passes. Logs are never held back.

const FRAMES: u64 = 16;
const LONGEST_NS: u64 = 250_000_000;

#[derive(Default)]
pub(super) struct Pace {
    /// The frame and the time of the last turn.
    last: Option<(u64, u64)>,
    /// The frame of the last poll.
    polled: u64,
    /// Whether timestamps have been left waiting.
    pub owed: bool,
}

impl Pace {
    pub fn is_due(&self, frame: u64, now_ns: u64) -> bool {
        self.last.is_none_or(|(last_frame, last_ns)| frame >= last_frame + FRAMES || now_ns >= last_ns + LONGEST_NS)
    }

    pub fn take_turn(&mut self, frame: u64, now_ns: u64) {
        (self.last, self.owed) = (Some((frame, now_ns)), false);
    }

    /// Notes a poll. With no frame since the last one, the program is not in a frame loop and may be waiting.
    pub fn poll_is_urgent(&mut self, frame: u64) -> bool {
        std::mem::replace(&mut self.polled, frame) == frame
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_turn_comes_after_enough_frames_or_enough_time() {
        let mut pace = Pace::default();
        assert!(pace.is_due(1, 5));
        pace.take_turn(1, 5);
        assert!(!pace.is_due(16, 250_000_004));
        assert!(pace.is_due(17, 6) && pace.is_due(1, 250_000_005));
    }

    #[test]
    fn only_the_first_poll_of_a_frame_can_wait() {
        let mut pace = Pace::default();
        assert_eq!([0, 0, 1, 2, 2, 3].map(|frame| pace.poll_is_urgent(frame)), [true, true, false, false, true, false]);
    }
}
