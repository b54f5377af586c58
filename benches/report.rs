//! The main views of a million records, and the page of them in headless Chromium. It needs no GPU.
//!
//! The page's part needs the repository, Node and Chromium; `scripts/setup` installs them.

#[path = "../tests/report/builder.rs"]
mod builder;
#[path = "../tests/report/sample.rs"]
#[allow(dead_code, reason = "the tests use the rest")]
mod sample;
mod support;

use std::io;
use std::process::Command;

use support::{Group, selected, size, time};
use wgsl_dbg::report::{self, Format};

fn main() -> io::Result<()> {
    let count = size(1 << 20, 1 << 10);
    let log = &sample::flood(count);

    let mut capture = Vec::new();
    report::write(log, Format::Capture, &mut capture)?;
    let mut group = Group::new(format!("views of {count} records"));
    for format in [Format::Text, Format::Table, Format::Summary, Format::Json, Format::Html, Format::Capture] {
        group = group.case(format.name(), move || time(|| report::write(log, format, io::sink()).unwrap()));
    }
    group.case("load the capture", || time(|| report::load(&capture[..]).unwrap())).run(3);

    let title = format!("page of {count} records");
    if selected(&title) {
        let folder = tempfile::tempdir()?;
        let page = folder.path().join("page.html");
        report::save(log, &page)?;
        println!("\n{title}\n  {:30}{:.1} MB", "size", page.metadata()?.len() as f64 / 1e6);
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/page/measure.js");
        assert!(Command::new("node").arg(script).arg(&page).status()?.success());
    }
    Ok(())
}
