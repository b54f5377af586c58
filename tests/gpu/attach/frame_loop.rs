//! What a frame loop that never reads puts on stderr.

use super::rig::*;

const NOISY: &str = "@group(0) @binding(0) var<storage, read_write> frame: u32;
@compute @workgroup_size(250) fn main(@builtin(global_invocation_id) id: vec3u) {
    console.log('flood', id.x, frame);
    if id.x == 0u { console.log('steady', frame / 15u); }
    if id.x == 0u { console.log('moving', frame); }
    console.assert(id.x >= 100u);
}";

/// The numbers that stand before `noun` in the notes on a line of the shader.
fn told(stderr: &str, line: u32, noun: &str) -> Vec<u64> {
    let notes = stderr.lines().filter_map(|text| text.strip_prefix(&format!("note: noisy.wgsl:{line}: ")));
    notes.filter_map(|note| note.split_once(noun)?.0.parse().ok()).collect()
}

#[test]
fn each_site_is_bounded_repeats_are_folded_and_all_is_accounted_for() {
    let stderr = stderr_of("", || {
        let rig = attached_from_env();
        let pipeline = rig.compute("noisy.wgsl", NOISY, None);
        for frame in 0..20 {
            let group = rig.bind(&pipeline.get_bind_group_layout(0), &[&rig.buffer(&[frame])]);
            rig.run("", |pass| {
                pass.set_pipeline(&pipeline);
                pass.set_bind_group(0, &group, &[]);
                pass.dispatch_workgroups(20, 1, 1);
            });
            rig.dbg.end_frame();
        }
    });
    let Some(stderr) = stderr else { return };
    assert_eq!(stderr.matches("] flood ").count(), 1000);
    let left_out = told(&stderr, 3, " more records not echoed; choose some with pixel=");
    assert_eq!((left_out.iter().sum::<u64>(), left_out.len()), (20 * 5000 - 1000, 6));

    assert_eq!([stderr.matches("] steady 0").count(), stderr.matches("] steady 1").count()], [1, 1]);
    assert_eq!(told(&stderr, 4, " more records repeated the frame before"), [14, 4]);
    assert_eq!(stderr.matches("] moving ").count(), 20);

    assert_eq!(stderr.matches("error (assert)").count(), 16);
    assert_eq!(told(&stderr, 6, " more assert findings repeated"), [1900]);
    assert!(stderr.len() < 60_000, "{} bytes", stderr.len());
}
