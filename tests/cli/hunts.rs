//! The commands in `docs/hunts.md` print what that page shows.

use crate::support::shader;

#[test]
fn the_manual_shows_real_output() {
    let manual = include_str!("../../docs/hunts.md").replace("\r\n", "\n");
    let sessions: Vec<_> = manual.split("```").filter_map(|block| block.strip_prefix("console\n$ wgsl-dbg ")).collect();
    assert_eq!(sessions.len(), 5);
    for session in sessions {
        let (arguments, shown) = session.split_once('\n').unwrap();
        let mut command = shader("").program(&arguments.replace('\'', ""));
        let output = command.current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/hunts")).output().unwrap();
        assert_eq!(String::from_utf8_lossy(&output.stdout), shown, "{arguments}");
    }
}
