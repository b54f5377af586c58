//! Every invocation prints a word and three numbers. Time runs from encoding to the last message.

use std::fs::{self, File};

use crate::support::{self, Group, time};
use crate::{Device, heap};

pub const WORKGROUP: u32 = 256;
/// Five words of site and invocation, and three of values.
const RECORD_BYTES: usize = 32;

/// The job, with `call` up to the first value.
pub fn job(call: &str) -> String {
    format!(
        "@compute @workgroup_size({WORKGROUP})
        fn main(@builtin(global_invocation_id) id: vec3u) {{
            {call} id.x, -i32(id.x), f32(id.x) * 0.37);
        }}"
    )
}

pub fn ours() -> String {
    job("console.log('hello', ")
}

pub fn run(gpu: &Device) {
    let messages = support::size(1 << 20, 1 << 11);
    let title = format!("a million messages ({messages})");
    if !support::selected(&title) {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("log.txt");
    let kernel = gpu.kernel("", &ours());
    let read = || {
        let log = kernel.run(1, messages / WORKGROUP);
        assert_eq!(log.record_count(), messages as usize);
        log
    };

    let mut group = Group::new(title)
        .case("wgsl-dbg, ordered text in a file", || {
            // Freeing the last round's file is no part of the job, here or for CUDA; nor is closing this one.
            let file = File::create(&path).unwrap();
            time(|| read().write_text(&file, Default::default()).unwrap())
        })
        .case("wgsl-dbg, ordered typed records", || time(read))
        .case("the same, and every value visited", || {
            time(|| {
                let log = read();
                let values = |r: wgsl_dbg::Record| (r.get::<u32>(0), r.get::<i32>(1), r.get::<f32>(2));
                let expected = |x: u32| (Some(x), Some(-(x as i32)), Some(x as f32 * 0.37));
                assert!(log.records().map(values).eq((0..messages).map(expected)));
                log
            })
        });
    let peers = [
        #[cfg(not(feature = "wgpu-30"))]
        ("wgpu's debugPrintf, to a counting logger", crate::debug_printf::start(messages)),
        ("CUDA's printf, to a file", crate::cuda::start(folder.path(), messages)),
    ];
    for (name, peer) in peers {
        match peer {
            Ok(mut peer) => group = group.case(name, move || peer.round().unwrap()),
            Err(error) => println!("not run: {name}: {error}"),
        }
    }
    group.run(5);
    assert_eq!(fs::read_to_string(&path).unwrap().matches("] hello ").count(), messages as usize);

    let (raw, peak) = (messages as usize * RECORD_BYTES, heap::peak(|| drop(read())));
    println!(
        "  a typed read's peak heap is {:.1} MiB, {:.2}x the raw words; the debugger's log and staging buffers are {:.1} MiB",
        heap::mib(peak),
        peak as f64 / raw as f64,
        heap::mib(kernel.dbg.summary().memory.debugger_bytes as usize),
    );
}
