//! Where logs go that the program has not asked for.

use crate::engine::for_each_line;
use crate::record::{Level, Log};

/// A terminal or a browser would freeze on a flood. Failures are always shown.
const MOST_PRINTS: usize = 1000;

#[cfg(not(target_family = "wasm"))]
pub(crate) fn show(log: &Log) {
    use std::io::IsTerminal;

    let stderr = std::io::stderr();
    let terminal = stderr.is_terminal();
    let color = terminal && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
    // With stderr closed there is nowhere left to complain.
    _ = log.write_text(stderr, crate::record::TextStyle { color, max_prints: terminal.then_some(MOST_PRINTS) });
}

#[cfg(target_family = "wasm")]
pub(crate) fn show(log: &Log) {
    use web_sys::console;

    for_each_line(log, MOST_PRINTS, |level, line| {
        let write = match level {
            Level::Debug => console::debug_1,
            Level::Info => console::info_1,
            Level::Warn => console::warn_1,
            Level::Error => console::error_1,
        };
        write(&line.to_string().into());
    });
}

/// Sends a log to the `log` crate, each line at its level, with the target `wgsl_dbg`.
pub(crate) fn forward(log: &Log) {
    for_each_line(log, usize::MAX, |level, line| {
        let level = match level {
            Level::Debug => log::Level::Debug,
            Level::Info => log::Level::Info,
            Level::Warn => log::Level::Warn,
            Level::Error => log::Level::Error,
        };
        log::log!(target: "wgsl_dbg", level, "{line}");
    });
}

/// Says at once something that cannot wait for a log.
pub(crate) fn complain(message: String) {
    show(&Log { notes: vec![message], ..Log::default() });
}
