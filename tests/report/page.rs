//! Writes pages, and has `tests/page/page.test.js` use them in headless Chromium.

use std::process::Command;

use wgsl_dbg::{Log, report};

use crate::sample;

#[test]
fn the_page_works_in_chromium() {
    let folder = tempfile::tempdir().unwrap();
    let logs = [
        ("frames", sample::frames()),
        ("hostile", sample::hostile()),
        ("flood", sample::flood(20_000)),
        ("loops", sample::loops()),
        ("places", sample::places()),
        ("awkward", sample::awkward()),
        ("attached", report::load(crate::live::attached_capture().as_bytes()).unwrap()),
        ("empty", Log::default()),
    ];
    for (name, log) in logs {
        report::save(&log, folder.path().join(format!("{name}.html"))).unwrap();
        let messages: Vec<_> = log.records().map(|record| record.to_string()).collect();
        std::fs::write(folder.path().join(format!("{name}.json")), serde_json::to_string(&messages).unwrap()).unwrap();
    }
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/page/page.test.js");
    let run = Command::new("node").arg(script).env("PAGES", folder.path()).output();
    let run = run.expect("this test needs Node; scripts/setup installs it");
    assert!(run.status.success(), "{}{}", String::from_utf8_lossy(&run.stdout), String::from_utf8_lossy(&run.stderr));
}
