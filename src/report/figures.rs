//! The wording that the views share: units, titles, and what is known about a time.

use crate::profile::{Adapter, Elapsed, Leak, Span};
use crate::record::{Command, Log, Pass, hang_warning, printable};

/// A quantity in the largest of `units`, each `step` times the one before, that keeps it above 1.
fn scaled(value: u64, step: f64, units: &[&str]) -> String {
    let (mut scaled, mut unit) = (value as f64, 0);
    while scaled >= step && unit + 1 < units.len() {
        (scaled, unit) = (scaled / step, unit + 1);
    }
    format!("{scaled:.*} {}", if unit == 0 { 0 } else { 2 }, units[unit])
}

pub fn bytes(bytes: u64) -> String {
    scaled(bytes, 1024.0, &["B", "KiB", "MiB", "GiB", "TiB"])
}

pub fn duration(ns: u64) -> String {
    scaled(ns, 1000.0, &["ns", "µs", "ms", "s"])
}

pub fn counted(count: u64, noun: &str) -> String {
    let plural = if noun.ends_with('s') { "es" } else { "s" };
    format!("{count} {noun}{}", if count == 1 { "" } else { plural })
}

pub fn label(label: &str) -> String {
    if label.is_empty() { "(no label)".to_owned() } else { printable(label).into_owned() }
}

fn labelled(what: String, label: Option<&str>) -> String {
    what + &label.map_or(String::new(), |label| format!(" \"{}\"", printable(label)))
}

pub fn pass_title(pass: &Pass) -> String {
    labelled(format!("pass {}", pass.number), pass.label.as_deref())
}

/// Several passes that have the label of `first`.
pub fn passes_title(count: u64, first: &Pass) -> String {
    labelled(counted(count, "pass"), first.label.as_deref()) + &format!(", from pass {}", first.number)
}

pub fn command_title(pass: &Pass, command: &Command) -> String {
    labelled(format!("{} {}", pass.kind.command_name(), command.index), command.pipeline.label.as_deref())
}

pub fn adapter(adapter: &Adapter) -> String {
    format!("{} ({}, {})", adapter.name, adapter.backend, adapter.device_type)
}

pub fn leak(leak: &Leak) -> String {
    format!("grew by {} over {}", bytes(leak.grown_bytes), counted(leak.frames, "frame"))
}

/// The log's notes, after one for each dispatch or draw that hung.
pub fn warnings(log: &Log) -> Vec<String> {
    let hung = log.passes().iter().flat_map(|pass| {
        pass.commands.iter().filter(|command| command.hung).map(move |command| {
            format!("{}, {}: {}", pass_title(pass), command_title(pass, command), hang_warning(pass))
        })
    });
    hung.chain(log.notes().iter().cloned()).collect()
}

/// What is known of a pass's time, and how.
pub fn timing(pass: &Pass) -> (Option<Span>, &'static str) {
    match pass.timing.elapsed {
        Elapsed::Gpu(span) => (Some(span), "measured on the GPU"),
        Elapsed::SubmissionWall(span) => (Some(span), "wall time of its whole submission"),
        Elapsed::Invalid => (None, "invalid timestamps"),
        Elapsed::OwnTimestamps => (None, "unavailable: has its own timestamps"),
        Elapsed::Multiview => (None, "unavailable: a multiview pass"),
        Elapsed::Unavailable => (None, "unavailable"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantities_take_the_unit_that_suits_them() {
        assert_eq!([0, 1023, 1536, 3 << 30].map(bytes), ["0 B", "1023 B", "1.50 KiB", "3.00 GiB"]);
        assert_eq!([999, 1_250, 90_000_000_000_000].map(duration), ["999 ns", "1.25 µs", "90000.00 s"]);
    }
}
