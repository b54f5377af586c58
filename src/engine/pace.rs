//! Spaces out the reads that would fetch only timestamps.
//!
//! A read is a submission, which costs as much as timing fifty passes. Logs are never held back.

const FRAMES: u64 = 16;
const LONGEST_NS: u64 = 250_000_000;

#[derive(Default)]
pub(super) struct Pace {
    /// The frame and the time of the last turn.
    last: Option<(u64, u64)>,
    /// The frame of the last poll.
    polled: u64,
}

impl Pace {
    /// Says whether it is time for one.
    pub fn take_turn(&mut self, frame: u64, now_ns: u64) -> bool {
        let is_due = (self.last)
            .is_none_or(|(last_frame, last_ns)| frame >= last_frame + FRAMES || now_ns >= last_ns + LONGEST_NS);
        if is_due {
            self.last = Some((frame, now_ns));
        }
        is_due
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
        let moments = [(1, 5), (16, 250_000_004), (17, 250_000_004), (18, 500_000_003), (18, 500_000_004)];
        assert_eq!(moments.map(|(frame, now_ns)| pace.take_turn(frame, now_ns)), [true, false, true, false, true]);
    }

    #[test]
    fn only_the_first_poll_of_a_frame_can_wait() {
        let mut pace = Pace::default();
        assert_eq!([0, 0, 1, 2, 2, 3].map(|frame| pace.poll_is_urgent(frame)), [true, true, false, false, true, false]);
    }
}
