//! Every record is read once, in order, however the program submits and reads.

use std::sync::{Arc, Mutex};

use wgsl_dbg::record::Region;
use wgsl_dbg::{Filter, Log};

use crate::support::{Gpu, kernel, messages, pipeline};

fn labels(log: &Log) -> Vec<&str> {
    log.passes().iter().map(|pass| pass.label.as_deref().unwrap()).collect()
}

fn calls(log: &Log) -> u64 {
    log.record_count() as u64 + log.dropped().iter().map(|dropped| dropped.count).sum::<u64>()
}

#[test]
fn a_read_has_typed_records_and_nothing_repeats() {
    let gpu = Gpu::new();
    let dbg = gpu.debugger("");
    let pipeline = pipeline(&dbg, &kernel("console.log('at', id.x, vec3f(id) + 0.5);"));
    for workgroups in [3, 1, 0, 2] {
        gpu.queue.submit([gpu.dispatch(&dbg, "pass", &pipeline, workgroups)]);
        let log = dbg.read().unwrap();
        let values: Vec<(u32, [f32; 3])> = log.records().map(|r| (r.get(0).unwrap(), r.get(1).unwrap())).collect();
        assert_eq!(values, (0..workgroups).map(|x| (x, [x as f32 + 0.5, 0.5, 0.5])).collect::<Vec<_>>());
        assert_eq!(labels(&log), ["pass"]);
        assert!(dbg.read().unwrap().passes().is_empty());
    }
}

#[test]
fn order_is_that_of_submission_not_of_encoding() {
    let gpu = Gpu::new();
    let dbg = gpu.debugger("");
    let [a, b, c] = ["a", "b", "c"]
        .map(|name| gpu.dispatch(&dbg, name, &pipeline(&dbg, &kernel(&format!("console.log('{name}');"))), 1));
    dbg.submit([c, a]);
    dbg.submit([b]);
    let log = dbg.read().unwrap();
    assert_eq!(messages(&log), ["c", "a", "b"]);
    let places: Vec<_> = log.passes().iter().map(|pass| (pass.number, pass.submission)).collect();
    assert_eq!(places, [(0, Some(0)), (1, Some(0)), (2, Some(1))]);
}

#[test]
fn a_pass_is_read_after_it_is_submitted_and_never_if_it_is_dropped() {
    let gpu = Gpu::new();
    let dbg = gpu.debugger("");
    let pipeline = pipeline(&dbg, &kernel("console.log(id.x);"));
    let held = gpu.dispatch(&dbg, "held", &pipeline, 2);
    for _ in 0..10 {
        drop(gpu.dispatch(&dbg, "dropped", &pipeline, 5));
        gpu.queue.submit([gpu.dispatch(&dbg, "now", &pipeline, 1)]);
        let log = dbg.read().unwrap();
        assert_eq!((labels(&log), messages(&log)), (vec!["now"], vec!["0".to_owned()]));
    }
    gpu.queue.submit([held]);
    let log = dbg.read().unwrap();
    assert_eq!((labels(&log), log.record_count()), (vec!["held"], 2));
}

#[test]
fn each_of_many_dispatches_knows_its_place() {
    let gpu = Gpu::new();
    let dbg = gpu.debugger("");
    let pipelines = ["console.log('a');", "console.log('b');", ""].map(|body| pipeline(&dbg, &kernel(body)));
    // More than the first page has slots for, and twice, so that the second time reuses them.
    for _ in 0..2 {
        gpu.queue.submit([gpu.compute(&dbg, "many", |pass| {
            for index in 0..1500 {
                pass.set_pipeline(&pipelines[index % 3]);
                pass.dispatch_workgroups(1, 1, 1);
            }
        })]);
        let log = dbg.read().unwrap();
        let found: Vec<_> = log.records().map(|record| (record.command().index, record.message())).collect();
        let expected = (0..1500).filter_map(|index| Some((index, ["a", "b"].get(index as usize % 3)?.to_string())));
        assert_eq!(found, expected.collect::<Vec<_>>());
        assert_eq!(log.passes()[0].pipelines.len(), 3);
    }
}

#[test]
fn a_log_larger_than_the_first_copy_arrives_whole() {
    let gpu = Gpu::new();
    let dbg = gpu.debugger("log_size=64MiB");
    let pipeline = pipeline(&dbg, &kernel("console.log(id.x * 3u);"));
    for workgroups in [20_000, 10, 30_000, 30_001] {
        gpu.queue.submit([gpu.dispatch(&dbg, "large", &pipeline, workgroups)]);
        let log = dbg.read().unwrap();
        assert!(log.records().map(|record| record.get::<u32>(0).unwrap()).eq((0..workgroups).map(|x| x * 3)));
        assert!(log.notes().is_empty(), "{:?}", log.notes());
    }
}

#[test]
fn a_log_size_past_the_limits_is_cut_with_a_note() {
    let log = Gpu::new().run("log_size=1GiB", &kernel("console.log(1);"), 1);
    assert_eq!(messages(&log), ["1"]);
    assert!(log.notes()[0].contains("max_storage_buffer_binding_size"), "{:?}", log.notes());
}

#[test]
fn many_shaders_with_many_sites_share_a_read() {
    let gpu = Gpu::new();
    let dbg = gpu.debugger("");
    // Sites in a function that nobody calls take counters and spare room, and no time to compile.
    let padding = format!("fn unused() {{ {} }}", "console.assert(false, 1);".repeat(400));
    let source = |n: u32| format!("{padding} {}", kernel(&format!("console.log({n});")));
    let commands: Vec<_> = (0..8).map(|n| gpu.dispatch(&dbg, "pass", &pipeline(&dbg, &source(n)), 1)).collect();
    gpu.queue.submit(commands);
    assert_eq!(messages(&dbg.read().unwrap()), ["0", "1", "2", "3", "4", "5", "6", "7"]);
}

#[test]
fn a_frame_loop_that_floods_loses_no_count() {
    let gpu = Gpu::new();
    let dbg = gpu.debugger("log_size=4KiB");
    let pipeline = pipeline(&dbg, &kernel("console.log(id.x);"));
    let (mut total, mut frames) = (0, Vec::new());
    let mut tally = |log: Log| {
        total += calls(&log);
        frames.extend(log.passes().iter().map(|pass| pass.frame));
    };
    for frame in 0..200 {
        let commands = gpu.dispatch(&dbg, "frame", &pipeline, 500);
        if frame % 3 == 0 {
            tally(dbg.poll().unwrap());
        }
        gpu.queue.submit([commands]);
        dbg.end_frame();
        tally(dbg.poll().unwrap());
    }
    tally(dbg.read().unwrap());
    assert_eq!(total, 200 * 500);
    assert_eq!(frames, (0..200).collect::<Vec<_>>());
}

#[test]
fn polling_alone_brings_the_records() {
    let gpu = Gpu::new();
    let dbg = gpu.debugger("");
    let commands = gpu.dispatch(&dbg, "pass", &pipeline(&dbg, &kernel("console.log(7);")), 1);
    let mut log = dbg.poll().unwrap();
    gpu.queue.submit([commands]);
    for _ in 0..3 {
        gpu.wait();
        log.append(dbg.poll().unwrap());
    }
    assert_eq!(messages(&log), ["7"]);
}

#[test]
fn polling_brings_records_although_the_gpu_is_never_idle() {
    let gpu = Gpu::new();
    let dbg = gpu.debugger("");
    let pipeline =
        pipeline(&dbg, &kernel("var x = id.x; for (var i = 0; i < 2000000; i++) { x = x * x + 1u; } console.log(x);"));
    let (mut records, mut finishing) = (0, None);
    for _ in 0..12 {
        let submitted = gpu.queue.submit([gpu.dispatch(&dbg, "frame", &pipeline, 1)]);
        // One frame runs ahead, as under a swap chain.
        if let Some(submission) = finishing.replace(submitted) {
            gpu.wait_for(submission);
        }
        records += dbg.poll().unwrap().record_count();
    }
    assert!(records >= 6, "{records}");
    assert_eq!(records + dbg.read().unwrap().record_count(), 12);
}

#[test]
fn an_async_read_needs_nobody_to_poll() {
    fn sendable<T: Send>(future: T) -> T {
        future
    }
    let gpu = Gpu::new();
    let dbg = gpu.debugger("");
    gpu.queue.submit([gpu.dispatch(&dbg, "pass", &pipeline(&dbg, &kernel("console.log(id.x);")), 2)]);
    assert_eq!(messages(&pollster::block_on(sendable(dbg.read_async())).unwrap()), ["0", "1"]);
}

#[test]
fn threads_that_submit_and_read_lose_and_repeat_nothing() {
    let gpu = Gpu::new();
    let dbg = gpu.debugger("log_size=16KiB");
    let pipeline = pipeline(&dbg, &kernel("console.log(id.x);"));
    let all = Mutex::new(Vec::new());
    std::thread::scope(|scope| {
        for thread in 0..6 {
            let (gpu, dbg, pipeline, all) = (&gpu, &dbg, &pipeline, &all);
            scope.spawn(move || {
                for round in 0..60 {
                    gpu.queue.submit([gpu.dispatch(dbg, &format!("{thread} {round}"), pipeline, 300)]);
                    let log = if (thread + round) % 4 == 0 { dbg.read() } else { dbg.poll() };
                    all.lock().unwrap().push(log.unwrap());
                }
            });
        }
    });
    let mut all = all.into_inner().unwrap();
    all.push(dbg.read().unwrap());
    assert_eq!(all.iter().map(calls).sum::<u64>(), 6 * 60 * 300);
    assert!(all.iter().all(|log| log.notes().is_empty()));
    let mut seen: Vec<_> = all.iter().flat_map(labels).collect();
    assert_eq!(seen.len(), 6 * 60);
    seen.sort_unstable();
    seen.dedup();
    assert_eq!(seen.len(), 6 * 60);
}

#[test]
fn filters_change_between_passes_with_no_new_pipeline() {
    let gpu = Gpu::new();
    let dbg = gpu.debugger("invocation=1");
    let pipeline = pipeline(&dbg, &kernel("console.log(id.x); if id.x == 0u { console.warn('w'); }"));
    let submit = || gpu.queue.submit([gpu.dispatch(&dbg, "pass", &pipeline, 3)]);
    submit();
    dbg.set_filter(Filter { invocation: Some(Region::at([2])), ..Filter::default() });
    submit();
    assert_eq!(messages(&dbg.read().unwrap()), ["1", "2"]);

    dbg.set_filter(Filter::default());
    dbg.set("level", "warn").unwrap();
    submit();
    assert_eq!(messages(&dbg.read().unwrap()), ["w"]);

    dbg.set("shader", "^other").unwrap();
    assert!(dbg.set("level", "loud").is_err());
    submit();
    assert_eq!(dbg.read().unwrap().record_count(), 0);
}

#[test]
fn a_callback_sees_each_record_once_and_the_history_is_bounded() {
    let gpu = Gpu::new();
    let dbg = gpu.debugger("");
    let seen = Arc::new(Mutex::new(Vec::new()));
    let for_callback = seen.clone();
    dbg.on_log(move |log| for_callback.lock().unwrap().push(log.record_count()));
    dbg.keep_history(2);
    let pipeline = pipeline(&dbg, &kernel("console.log(id.x);"));
    for workgroups in 1..=3 {
        gpu.queue.submit([gpu.dispatch(&dbg, "pass", &pipeline, workgroups)]);
        assert_eq!(dbg.read().unwrap().record_count(), workgroups as usize);
        dbg.read().unwrap();
    }
    assert_eq!(dbg.history().iter().map(Log::record_count).collect::<Vec<_>>(), [2, 3]);

    gpu.queue.submit([gpu.dispatch(&dbg, "unread", &pipeline, 4)]);
    drop(dbg);
    assert_eq!(*seen.lock().unwrap(), [1, 2, 3, 4]);
}

#[test]
fn a_read_of_several_submissions_keeps_the_failures_of_each() {
    let gpu = Gpu::new();
    let dbg = gpu.debugger("");
    let pipeline = pipeline(&dbg, &kernel("console.assert(id.x > 99u);"));
    for _ in 0..5 {
        dbg.submit([gpu.dispatch(&dbg, "pass", &pipeline, 10)]);
    }
    let log = dbg.read().unwrap();
    assert_eq!((log.record_count(), log.ensure_ok().unwrap_err().count), (50, 50));
}

#[test]
fn every_dispatch_that_hung_is_marked_and_its_slot_is_clean_afterwards() {
    let gpu = Gpu::new();
    let dbg = gpu.debugger("loop_budget=100");
    let pipeline = pipeline(&dbg, &kernel("var n = 0u; while n < 5u + id.x * 1000u { n++; } console.log(n);"));
    // More dispatches hang than there are examples, so most are known only by their flag.
    let run = |hangs: fn(u32) -> bool| {
        gpu.queue.submit([gpu.compute(&dbg, "pass", |pass| {
            pass.set_pipeline(&pipeline);
            (0..60).for_each(|index| pass.dispatch_workgroups(1 + u32::from(hangs(index)), 1, 1));
        })]);
        let log = dbg.read().unwrap();
        let hung = log.passes()[0].commands.iter().filter(|command| command.hung).map(|command| command.index);
        assert_eq!(hung.collect::<Vec<_>>(), (0..60).filter(|&index| hangs(index)).collect::<Vec<_>>());
        log
    };
    run(|index| index % 2 == 1);
    assert_eq!(messages(&run(|_| false)), ["5"; 60]);
}

#[test]
fn a_watch_is_warned_of_only_if_no_shader_has_it() {
    let gpu = Gpu::new();
    let dbg = gpu.debugger("watch=main.total,main.totl");
    let pipelines = ["", "let total = 3;", ""].map(|body| pipeline(&dbg, &kernel(body)));
    gpu.queue.submit([gpu.dispatch(&dbg, "pass", &pipelines[1], 1)]);
    let log = dbg.read().unwrap();
    assert_eq!(log.record_count(), 1);
    assert!(matches!(log.notes(), [note] if note.starts_with("watch=main.totl ")), "{:?}", log.notes());
}

#[test]
fn a_callback_may_read() {
    let gpu = Arc::new(Gpu::new());
    let dbg = gpu.debugger("deadline=20s");
    let [outer, inner] = ["outer", "inner"].map(|word| pipeline(&dbg, &kernel(&format!("console.log('{word}');"))));
    let seen = Arc::new(Mutex::new(Vec::new()));
    let (for_callback, once) = (seen.clone(), Mutex::new(Some((gpu.clone(), dbg.clone(), inner))));
    dbg.on_log(move |_| {
        let Some((gpu, dbg, inner)) = once.lock().unwrap().take() else { return };
        gpu.queue.submit([gpu.dispatch(&dbg, "", &inner, 1)]);
        *for_callback.lock().unwrap() = messages(&dbg.read().unwrap());
    });
    dbg.submit([gpu.dispatch(&dbg, "", &outer, 1)]);
    while seen.lock().unwrap().is_empty() {
        gpu.wait();
        dbg.end_frame();
    }
    assert_eq!(*seen.lock().unwrap(), ["inner"]);
}

#[test]
fn a_callback_of_wgpus_may_read() {
    let gpu = Gpu::new();
    let dbg = gpu.debugger("deadline=20s");
    let (inside, (sender, receiver)) = (dbg.clone(), std::sync::mpsc::channel());
    dbg.submit([gpu.dispatch(&dbg, "", &pipeline(&dbg, &kernel("console.log(7);")), 1)]);
    // It runs inside one of the outer read's polls or submissions.
    gpu.queue.on_submitted_work_done(move || sender.send(inside.read().unwrap()).unwrap());
    let mut log = dbg.read().unwrap();
    gpu.wait();
    log.append(receiver.recv().unwrap());
    assert_eq!(messages(&log), ["7"]);
}
