//! A long run: hot reloads, a flooding log, and eight threads encoding.
//!
//! `WGSL_DBG_SOAK_FRAMES=100000` runs it at full size.

use std::sync::{Barrier, RwLock};

use wgsl_dbg::{Log, wgpu};

use super::rig::*;

const THREADS: u64 = 8;
/// Enough for each dispatch to overflow the log.
const INVOCATIONS: u64 = 64;
const RELOAD_EVERY: u64 = 20;
const READ_EVERY: u64 = 50;

fn reload(rig: &Rig, version: u64, layout: Option<&wgpu::PipelineLayout>) -> wgpu::ComputePipeline {
    let source = format!(
        "@compute @workgroup_size({INVOCATIONS}) fn main(@builtin(local_invocation_index) i: u32) {{
             console.log('flood {version}', i, i, i);
             if i == 0u {{ console.log('once', {version}u); }}
         }}"
    );
    rig.compute("reloaded.wgsl", &source, layout)
}

/// What the reads have accounted for.
#[derive(Debug, Default)]
struct Tally {
    passes: u64,
    /// Records kept and dropped, for the shader's lines 2 and 3.
    calls: [u64; 2],
    dropped: u64,
}

impl Tally {
    fn add(&mut self, log: &Log) {
        self.passes += log.passes().len() as u64;
        for record in log.records() {
            self.calls[record.line() as usize - 2] += 1;
            if record.line() == 3 {
                assert_eq!(record.get::<u32>(0), Some((record.pass().frame / RELOAD_EVERY) as u32));
            }
        }
        for dropped in log.dropped() {
            self.calls[dropped.site().line as usize - 2] += dropped.count;
            self.dropped += dropped.count;
        }
    }
}

fn resident_kib() -> u64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).unwrap();
    line.trim().trim_end_matches(" kB").parse().unwrap()
}

fn soak(frames: u64) {
    // After a panic in one thread, the others would wait at the barrier for ever.
    std::panic::set_hook(Box::new(|panic| {
        eprintln!("{panic}");
        std::process::exit(1);
    }));
    let rig = Rig::with("log_size=1KiB", |_, _| {});
    let layout = rig.layout(&[]);
    let pipeline = RwLock::new(reload(&rig, 0, None));
    let barrier = Barrier::new(THREADS as usize + 1);
    let (mut tally, mut samples) = (Tally::default(), Vec::new());
    // The first read ends the echo to stderr.
    tally.add(&rig.read());
    std::thread::scope(|scope| {
        for _ in 0..THREADS {
            scope.spawn(|| {
                for frame in 0..frames {
                    barrier.wait();
                    let pipeline = pipeline.read().unwrap().clone();
                    let _scratch = rig.buffer(&[0; 16]);
                    if frame % 7 == 0 {
                        drop(rig.encode("never submitted", |pass| dispatch(pass, &pipeline)));
                    }
                    rig.run("work", |pass| dispatch(pass, &pipeline));
                    barrier.wait();
                }
            });
        }
        for frame in 1..=frames {
            barrier.wait();
            // This read races with the threads' submissions.
            if frame % READ_EVERY == 0 {
                tally.add(&rig.read());
            }
            barrier.wait();
            rig.dbg.end_frame();
            if frame % RELOAD_EVERY == 0 {
                let version = frame / RELOAD_EVERY;
                *pipeline.write().unwrap() = reload(&rig, version, Some(&layout).filter(|_| version % 2 == 1));
            }
            if frame % (frames / 10) == 0 {
                samples.push((resident_kib(), rig.dbg.memory().totals.debugger_bytes / 1024));
            }
        }
    });
    let last = rig.read();
    tally.add(&last);
    eprintln!("{frames} frames: {tally:?}\nKiB resident, and in our GPU buffers, at each tenth: {samples:?}");

    let passes = frames * THREADS;
    assert_eq!((tally.passes, tally.calls), (passes, [passes * INVOCATIONS, passes]));
    assert!(tally.dropped > 0, "the log never flooded");
    assert_eq!(last.profile.memory.totals.buffer_bytes, 0);
    assert!(last.profile.memory.leaks.is_empty());
    // Pools and bounded histories fill in the first half.
    let (early, late) = samples.split_at(5);
    let most = |samples: &[(u64, u64)]| samples.iter().fold((0, 0), |(a, b), &(c, d)| (c.max(a), d.max(b)));
    let (early, late) = (most(early), most(late));
    assert!(late.0 <= early.0 + 16 * 1024 && late.1 <= early.1 + 4 * 1024, "{samples:?}");
}

#[test]
fn memory_stays_flat_and_every_call_is_counted_once() {
    let frames = std::env::var("WGSL_DBG_SOAK_FRAMES").map_or(400, |frames| frames.parse().unwrap());
    // Alone in a process, since other tests would add to its memory.
    eprint!("{}", stderr_of("", || soak(frames)).unwrap_or_default());
}
