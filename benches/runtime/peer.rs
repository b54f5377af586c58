//! A peer in a process of its own, which runs the job once for each line that it is sent.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Duration;

pub struct Peer {
    child: Child,
    answers: BufReader<ChildStdout>,
    messages: u32,
}

impl Peer {
    /// Starts the peer, and checks with a first round that every message arrives.
    pub fn start(command: &mut Command, messages: u32) -> io::Result<Self> {
        let mut child = command.arg(messages.to_string()).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let answers = BufReader::new(child.stdout.take().unwrap());
        let mut peer = Self { child, answers, messages };
        peer.round()?;
        Ok(peer)
    }

    /// The peer answers `took NANOSECONDS MESSAGES`.
    pub fn round(&mut self) -> io::Result<Duration> {
        writeln!(self.child.stdin.as_ref().unwrap())?;
        for line in self.answers.by_ref().lines() {
            if let ["took", ns, messages] = line?.split(' ').collect::<Vec<_>>()[..] {
                return match messages == self.messages.to_string() {
                    true => ns.parse().map(Duration::from_nanos).map_err(io::Error::other),
                    false => Err(io::Error::other(format!("{messages} of {} messages arrived", self.messages))),
                };
            }
        }
        Err(io::Error::other("it ended without an answer"))
    }
}

impl Drop for Peer {
    fn drop(&mut self) {
        // `wait` closes its input, at which it ends.
        _ = self.child.wait();
    }
}
