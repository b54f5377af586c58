//! Each record finds its pass and dispatch, however the program encodes and submits.

use wgsl_dbg::wgpu;

use super::rig::*;

#[test]
fn records_carry_their_labels_with_either_kind_of_layout() {
    let rig = Rig::new();
    for layout in [None, Some(&rig.layout(&[1]))] {
        let counter = rig.counter(10, layout);
        let silent = rig.compute("silent", "@compute @workgroup_size(1) fn main() {}", None);
        rig.run("first", |pass| {
            counter.dispatch(pass);
            dispatch(pass, &silent);
            counter.dispatch(pass);
        });
        rig.run("second", |pass| counter.dispatch(pass));

        let log = rig.read();
        assert_eq!(placed(&log), ["first/0/10", "first/2/11", "second/0/12"]);
        let record = log.records().next().unwrap();
        assert_eq!((record.shader().name(), record.line()), ("counter.wgsl", 4));
        assert_eq!(record.command().pipeline.label.as_deref(), Some("compute pipeline"));
        assert_eq!(rig.download(&counter.data), [13]);
    }
}

#[test]
fn an_unlabelled_shader_is_named_by_its_entry_point_and_text() {
    let rig = Rig::new();
    let source = |n: u32| format!("@compute @workgroup_size(1) fn blur() {{ console.log({n}); }}");
    for n in [1, 2, 1] {
        rig.run_shader("", &source(n));
    }
    let log = rig.read();
    let names: Vec<_> = log.records().map(|record| record.shader().name()).collect();
    assert!(names[0].starts_with("blur-"), "{names:?}");
    assert_ne!(names[0], names[1]);
    assert_eq!(names[0], names[2]);
}

#[test]
fn only_the_chosen_entry_point_decides_whether_the_log_is_bound() {
    let rig = Rig::new();
    let module = rig.module(
        "two",
        "@compute @workgroup_size(1) fn quiet() {}
         @compute @workgroup_size(1) fn loud() { console.log('loud'); }",
    );
    for entry in ["quiet", "loud"] {
        let desc = wgpu::ComputePipelineDescriptor { entry_point: Some(entry), ..compute_desc(&module, None) };
        let pipeline = rig.device.create_compute_pipeline(&desc);
        rig.run(entry, |pass| dispatch(pass, &pipeline));
    }
    let log = rig.read();
    assert_eq!(placed(&log), ["loud/0/loud"]);
    assert_eq!(log.passes().iter().map(|pass| pass.instrumented).collect::<Vec<_>>(), [false, true]);
}

#[test]
fn overrides_immediates_caches_and_indirect_dispatches_work() {
    let rig = Rig::with("", |adapter, desc| {
        desc.required_features = wgpu::Features::IMMEDIATES | (adapter.features() & wgpu::Features::PIPELINE_CACHE);
        desc.required_limits.max_immediate_size = 4;
    });
    let module = rig.module(
        "all",
        "override width: u32 = 1; var<immediate> given: u32;
         @compute @workgroup_size(width) fn main(@builtin(global_invocation_id) id: vec3u) {
             console.log(id.x, width, given);
         }",
    );
    let cache = rig.device.features().contains(wgpu::Features::PIPELINE_CACHE).then(|| {
        let desc = wgpu::PipelineCacheDescriptor { label: None, data: None, fallback: true };
        // SAFETY: there is no data to trust.
        unsafe { rig.device.create_pipeline_cache(&desc) }
    });
    let layout = wgpu::PipelineLayoutDescriptor { immediate_size: 4, ..Default::default() };
    let layout = rig.device.create_pipeline_layout(&layout);
    for layout in [None, Some(&layout)] {
        let mut desc = compute_desc(&module, layout);
        desc.compilation_options.constants = &[("width", 2.0)];
        desc.cache = cache.as_ref();
        let pipeline = rig.device.create_compute_pipeline(&desc);
        let workgroups = rig.buffer(&[2, 1, 1]);
        rig.run("", |pass| {
            pass.set_pipeline(&pipeline);
            pass.set_immediates(0, &7u32.to_le_bytes());
            pass.dispatch_workgroups_indirect(&workgroups, 0);
            pass.set_immediates(0, &8u32.to_le_bytes());
            pass.dispatch_workgroups(1, 1, 1);
        });
        let expected = ["/0/0 2 7", "/0/1 2 7", "/0/2 2 7", "/0/3 2 7", "/1/0 2 8", "/1/1 2 8"];
        assert_eq!(placed(&rig.read()), expected);
    }
}

#[test]
fn command_buffers_may_be_reordered_dropped_or_held_over_a_read() {
    let rig = Rig::new();
    let counter = rig.counter(0, None);
    let [a, b, dropped, late] =
        ["a", "b", "dropped", "late"].map(|label| rig.encode(label, |pass| counter.dispatch(pass)));
    drop(dropped);
    rig.queue.submit([b, a]);
    assert_eq!(placed(&rig.read()), ["b/0/0", "a/0/1"]);
    rig.run("fresh", |pass| counter.dispatch(pass));
    rig.queue.submit([late]);
    assert_eq!(placed(&rig.read()), ["fresh/0/2", "late/0/3"]);
}

#[test]
fn a_program_may_encode_inside_submit_and_submit_inside_a_callback() {
    let rig = std::sync::Arc::new(Rig::new());
    let counter = rig.counter(0, None);
    rig.queue.submit(["a", "b"].into_iter().map(|label| rig.encode(label, |pass| counter.dispatch(pass))));
    let (inner, (done, wait)) = (rig.clone(), std::sync::mpsc::channel());
    rig.queue.on_submitted_work_done(move || {
        inner.run("callback", |pass| counter.dispatch(pass));
        done.send(()).unwrap();
    });
    rig.wait();
    wait.recv().unwrap();
    assert_eq!(placed(&rig.read()), ["a/0/0", "b/0/1", "callback/0/2"]);
}

#[test]
fn threads_encode_and_submit_at_once() {
    // The first use of a log buffer is the likeliest to race, so each round has a new one.
    (0..8).for_each(|_| encode_on_eight_threads());
}

fn encode_on_eight_threads() {
    let rig = Rig::with("log_size=1MiB", |_, _| {});
    let layout = rig.layout(&[1]);
    std::thread::scope(|scope| {
        for thread in 0..8 {
            let (rig, layout) = (&rig, Some(&layout).filter(|_| thread % 2 == 0));
            scope.spawn(move || {
                let counter = rig.counter(thread * 100, layout);
                for _ in 0..10 {
                    rig.run(&thread.to_string(), |pass| (0..5).for_each(|_| counter.dispatch(pass)));
                }
            });
        }
    });
    let all = placed(&rig.read());
    assert_eq!(all.len(), 400);
    for thread in 0..8 {
        let own: Vec<_> = all.iter().filter(|line| line.starts_with(&format!("{thread}/"))).cloned().collect();
        let expected: Vec<_> = (0..50).map(|n| format!("{thread}/{}/{}", n % 5, thread * 100 + n)).collect();
        assert_eq!(own, expected);
    }
}

/// A command learns its slot from an immediate, a dynamic offset, or a bind group of its own.
fn with_each_addressing(settings: &str, test: impl Fn(&Rig, Option<&wgpu::PipelineLayout>)) {
    let rig = Rig::with(settings, |_, _| {});
    test(&rig, None);
    test(&rig, Some(&rig.layout(&[1])));
    test(&Rig::with(settings, |_, desc| desc.required_features = wgpu::Features::IMMEDIATES), None);
}

#[test]
fn thousands_of_dispatches_in_one_pass_keep_their_numbers() {
    with_each_addressing("", |rig, layout| {
        let counters = [0, 5000].map(|first| rig.counter(first, layout));
        rig.run("", |pass| (0..5000).for_each(|n| counters[n % 2].dispatch(pass)));
        let expected: Vec<_> = (0..5000).map(|n| format!("/{n}/{}", n % 2 * 5000 + n / 2)).collect();
        assert_eq!(placed(&rig.read()), expected);
    });
}

#[test]
fn a_shader_may_have_a_name_that_hides_the_immediate_address_space() {
    let rig = Rig::new();
    rig.run_shader("", "override immediate = 7; @compute @workgroup_size(1) fn main() { console.log(immediate); }");
    assert_eq!(messages(&rig.read()), ["7"]);
}

#[test]
fn a_hang_stops_no_loop_in_another_dispatch() {
    let source = "@group(0) @binding(0) var<storage, read_write> trips: u32;
        @compute @workgroup_size(1) fn main() {
            var made = 0u;
            while made * made != trips * trips { made++; }
            trips = made;
        }";
    with_each_addressing("loop_budget=3000", |rig, layout| {
        let pipeline = rig.compute("count", source, layout);
        let buffers = [9000, 2000, 2000, 9000, 2000, 2000, 9000, 2000].map(|trips| rig.buffer(&[trips]));
        rig.run("", |pass| {
            for buffer in &buffers {
                pass.set_bind_group(0, &rig.bind(&pipeline.get_bind_group_layout(0), &[buffer]), &[]);
                dispatch(pass, &pipeline);
            }
        });
        let log = rig.read();
        let commands = log.passes().iter().flat_map(|pass| &pass.commands);
        assert_eq!(commands.filter(|command| command.hung).map(|command| command.index).collect::<Vec<_>>(), [0, 3, 6]);
        assert_eq!(log.record_count(), 3);
        assert_eq!(buffers.map(|buffer| rig.download(&buffer)[0]), [3000, 2000, 2000, 3000, 2000, 2000, 3000, 2000]);
    });
}

#[test]
fn one_read_covers_every_device_even_a_dropped_one() {
    let (instance, dbg) = wgsl_dbg::attach(plain_instance());
    let [kept, dropped] = [(); 2].map(|()| Rig::on(&instance, dbg.clone(), |_, _| {}));
    assert!(dbg.read().unwrap().is_empty());
    for (rig, first) in [(&kept, 1), (&dropped, 2)] {
        let counter = rig.counter(first, None);
        rig.run("", |pass| counter.dispatch(pass));
    }
    drop(dropped);
    let mut seen = messages(&dbg.read().unwrap());
    seen.sort();
    assert_eq!(seen, ["1", "2"]);
}
