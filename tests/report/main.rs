//! The views of a log. The page's tests need Node and Chromium; `scripts/setup` installs them.

mod builder;
mod capture;
mod fuzz;
#[cfg(feature = "host")]
mod live;
#[cfg(feature = "host")]
mod page;
mod passes;
mod places;
mod reports;
mod sample;
mod save;
#[cfg(feature = "host")]
#[path = "../gpu/support.rs"]
#[allow(dead_code, reason = "the GPU tests use the rest")]
mod support;
mod tables;

use wgsl_dbg::Log;
use wgsl_dbg::report::{self, Format};

fn view(log: &Log, format: Format) -> String {
    let mut bytes = Vec::new();
    report::write(log, format, &mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

/// Saves and loads the log, and compares every view and the bits of every number.
fn assert_round_trip(log: &Log) {
    let loaded = report::load(view(log, Format::Capture).as_bytes()).unwrap();
    for &format in Format::ALL {
        assert_eq!(view(&loaded, format), view(log, format), "as {format}");
    }
    assert_eq!(bits(&loaded), bits(log));
}

fn bits(log: &Log) -> Vec<i128> {
    use wgsl_dbg::record::Number;
    let mut bits = Vec::new();
    let buffers = log.buffers().iter().filter_map(|buffer| buffer.value());
    for value in log.records().flat_map(|record| record.values()).chain(buffers) {
        value.for_each_number(&mut |number| {
            bits.push(match number {
                Number::F16(float) | Number::F32(float) => float.to_bits().into(),
                Number::F64(float) => float.to_bits().into(),
                integer => integer.as_integer().unwrap(),
            });
        });
    }
    bits
}
