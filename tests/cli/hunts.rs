//! The commands in `docs/hunts.md` print what that page shows.

use std::io::Write;

use wgsl_dbg::wgpu;

use crate::support::shader;

/// Whether the program can find no GPU.
fn is_software() -> bool {
    let adapters = pollster::block_on(wgpu::Instance::default().enumerate_adapters(wgpu::Backends::all()));
    adapters.iter().all(|adapter| adapter.get_info().device_type == wgpu::DeviceType::Cpu)
}

#[test]
fn the_manual_shows_real_output() {
    let manual = include_str!("../../docs/hunts.md").replace("\r\n", "\n");
    let sessions: Vec<_> = manual.split("```").filter_map(|block| block.strip_prefix("console\n$ wgsl-dbg ")).collect();
    assert_eq!(sessions.len(), 9);
    for session in sessions {
        let (arguments, shown) = session.split_once('\n').unwrap();
        if shown.contains("(hang)") && !is_software() {
            // Not `eprintln!`, which the test harness would swallow.
            _ = writeln!(std::io::stderr(), "NOT RUN on a GPU, since only its guard ends it: {arguments}");
            continue;
        }
        let mut command = shader("").program(&arguments.replace('\'', ""));
        let output = command.current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/hunts")).output().unwrap();
        assert_eq!(String::from_utf8_lossy(&output.stdout), shown, "{arguments}");
    }
}
