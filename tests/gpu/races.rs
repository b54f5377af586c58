//! `check=races` at its edges. `tests/generated` holds it to a model of the rules.

use wgsl_dbg::{Kind, Level, Log, wgpu};

use crate::attach::rig::Rig;
use crate::support::{Gpu, messages, pipeline};

const DATA: &str = "@group(0) @binding(0) var<storage, read_write> data: array<u32>;";

/// All of the workgroup memory that a device has by default.
const FULL: &str = "var<workgroup> tile: array<u32, 4096>;";

/// A kernel whose body starts on line 2.
fn kernel(declarations: &str, size: u32, body: &str) -> String {
    format!(
        "{DATA} {declarations} @compute @workgroup_size({size}) fn main(@builtin(local_invocation_index) i: u32, \
        @builtin(workgroup_id) group: vec3u) {{ _ = &data;\n{body} }}"
    )
}

fn rig(settings: &str) -> Rig {
    let features = wgpu::Features::SUBGROUP | wgpu::Features::SUBGROUP_BARRIER;
    Rig::with(&format!("check=races log_size=1MiB {settings}"), |adapter, device| {
        device.required_features = adapter.features() & features;
    })
}

/// Dispatches a kernel with a buffer of zeros, and gives its log and that buffer.
fn run(rig: &Rig, source: &str, words: usize, dispatch: impl FnOnce(&mut wgpu::ComputePass)) -> (Log, Vec<u32>) {
    let (pipeline, data) = (rig.compute("test.wgsl", source, None), rig.buffer(&vec![0; words]));
    rig.run("test", |pass| {
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &rig.bind(&pipeline.get_bind_group_layout(0), &[&data]), &[]);
        dispatch(pass);
    });
    (rig.read(), rig.download(&data))
}

fn log(rig: &Rig, source: &str, workgroups: u32) -> Log {
    run(rig, source, 4096, |pass| pass.dispatch_workgroups(workgroups, 1, 1)).0
}

/// The pairs of lines that race, each in order.
fn pairs(log: &Log) -> Vec<[u32; 2]> {
    let pair = |record: wgsl_dbg::Record| {
        let other = record.other().unwrap().location.line;
        [record.line().min(other), record.line().max(other)]
    };
    let mut pairs: Vec<_> = log.records().map(pair).collect();
    pairs.sort();
    pairs.dedup();
    pairs
}

fn assert_silent(log: &Log) {
    assert!(log.record_count() == 0 && log.notes().is_empty(), "{log}");
}

#[test]
fn a_record_names_both_ends_and_the_mend() {
    let rig = rig("");
    let declarations = "struct Cell { flux: array<f32, 3> } var<workgroup> cells: array<Cell, 4>;";
    let body = "if i == 0u { cells[2].flux[i + 1u] = 1.0; }\nif i == 1u { data[0] = u32(cells[i + 1u].flux[1]); }";
    let either = [
        "test.wgsl:2 [0,0,0] error (race): cells[2].flux[1] is written here and read by [1,0,0] at line 3",
        "test.wgsl:3 [1,0,0] error (race): cells[2].flux[1] is read here and written by [0,0,0] at line 2",
    ]
    .map(|start| format!("{start}, with no workgroupBarrier between; add one, or make it an atomic"));
    let found = log(&rig, &kernel(declarations, 2, body), 1);
    assert!(found.record_count() > 0 && found.records().all(|record| either.contains(&record.to_string())), "{found}");

    let found = log(&rig, &kernel("", 1, "data[7] = group.x;"), 2);
    let ending = "in another workgroup, which no barrier orders; make it an atomic, or use a second dispatch";
    assert!(messages(&found)[0].ends_with(ending), "{found}");
}

#[test]
fn equal_writes_only_warn_unless_the_location_is_also_read() {
    let rig = rig("");
    let found = log(&rig, &kernel("", 8, "data[0] = 1u;"), 3);
    assert!(found.record_count() > 0 && found.records().all(|record| record.level() == Level::Warn), "{found}");
    found.ensure_ok().unwrap();
    // In lockstep these write equal values too.
    for body in ["data[0] += 1u;", "data[0] = data[0] | 1u;", "data[0] = 1u; if i == 0u { data[1] = data[0]; }"] {
        assert!(log(&rig, &kernel("", 8, body), 1).ensure_ok().is_err(), "{body}");
    }
}

#[test]
fn workgroups_take_turns_in_a_small_pool_when_their_memory_is_full() {
    // The pool has room for one workgroup's shadow.
    let rig = rig("shadow_size=256KiB");
    let source = |barrier| {
        let body = format!(
            "tile[4095u - i] = i;\nif group.x != 299u {{ workgroupBarrier(); }} {barrier}\n\
            data[group.x * 4u + i] = tile[4092u + i];"
        );
        kernel(FULL, 4, &body)
    };
    let (found, data) = run(&rig, &source("workgroupBarrier();"), 1200, |pass| pass.dispatch_workgroups(300, 1, 1));
    assert_silent(&found);
    assert_eq!(data, [3, 2, 1, 0].repeat(300));

    let found = log(&rig, &source(""), 300);
    assert_eq!(pairs(&found), [[2, 4]]);
    assert!(found.records().all(|record| record.invocation().id[0] / 4 == 299), "{found}");
}

#[test]
fn a_race_is_found_after_more_barriers_than_the_keys_can_count() {
    let rig = rig("");
    // The keys start again after 262,000 barriers.
    let rounds =
        "for (var n = 0u; n < 140000u; n++) { tile[i] = n; workgroupBarrier(); _ = tile[1u - i]; workgroupBarrier(); }";
    for tile in ["var<workgroup> tile: array<u32, 2>;", "var<workgroup> tile: array<vec4u, 1024>;"] {
        let rounds = if tile.contains("vec4u") { rounds.replace("= n;", "= vec4(n);") } else { rounds.to_owned() };
        assert_eq!(pairs(&log(&rig, &kernel(tile, 2, &format!("{rounds}\ntile[i] = tile[1u - i];")), 1)), [[3, 3]]);
    }
}

#[test]
fn later_dispatches_and_frames_do_not_race_with_earlier_ones() {
    let rig = rig("shadow_size=1MiB");
    let (shift, spread) = ("data[(i + data[64]) % 64u] += 1u; storageBarrier(); if i == 0u { data[64]++; }", 100);
    let (pipeline, data) = (rig.compute("test.wgsl", &kernel("", 64, shift), None), rig.buffer(&[0; 65]));
    let group = rig.bind(&pipeline.get_bind_group_layout(0), &[&data]);
    for _ in 0..8 {
        rig.run("frame", |pass| {
            pass.set_pipeline(&pipeline);
            pass.set_bind_group(0, &group, &[]);
            (0..spread).for_each(|_| pass.dispatch_workgroups(1, 1, 1));
        });
        assert_silent(&rig.read());
    }
    assert_eq!(rig.download(&data), [8 * spread; 65]);
}

#[test]
fn a_buffer_whose_keys_are_spent_is_replaced() {
    // With 2^11 sites and 2^17 invocations, five dispatches spend all keys.
    let rig = rig("shadow_size=1MiB");
    let unused = format!("@compute @workgroup_size(1) fn other() {{ {} }}", "_ = data[0];".repeat(1100));
    let module = rig.module("test.wgsl", &kernel(&unused, 256, "if group.x == 0u && i < 2u { data[0] = i; }"));
    let descriptor = crate::attach::rig::compute_desc(&module, None);
    let pipeline = rig
        .device
        .create_compute_pipeline(&wgpu::ComputePipelineDescriptor { entry_point: Some("main"), ..descriptor });
    let group = rig.bind(&pipeline.get_bind_group_layout(0), &[&rig.buffer(&[0])]);
    let frame = |dispatches| {
        rig.run("frame", |pass| {
            pass.set_pipeline(&pipeline);
            pass.set_bind_group(0, &group, &[]);
            (0..dispatches).for_each(|_| pass.dispatch_workgroups(512, 1, 1));
        });
        rig.read()
    };
    for _ in 0..8 {
        let found = frame(1);
        assert!(pairs(&found) == [[2, 2]] && found.notes().is_empty(), "{found}");
    }
    assert!(frame(6).notes()[0].contains("some accesses to storage buffers were not checked"));
}

#[test]
fn an_indirect_dispatch_is_checked() {
    let rig = rig("");
    let counts = rig.buffer(&[2, 3, 2]);
    let source =
        kernel("", 1, "if group.x + group.y + group.z == 0u || all(group == vec3(1, 2, 1)) { data[0] = group.y; }");
    let (found, _) = run(&rig, &source, 1, |pass| pass.dispatch_workgroups_indirect(&counts, 0));
    let record = found.records().next().unwrap();
    let mut ends = [record.invocation().id, record.other().unwrap().invocation.id];
    ends.sort();
    assert_eq!(ends, [[0, 0, 0], [1, 2, 1]]);
}

/// Invocation 0 writes `data[67]`, and invocation 1 reads a vector of the other binding.
fn twice_bound(vector: u32) -> String {
    let body = format!("if i == 0u {{ data[67] = 1u; }}\nif i == 1u {{ data[0] = view[{vector}].x; }}");
    kernel("@group(0) @binding(1) var<storage, read_write> view: array<vec4u>;", 2, &body)
}

fn entries<'a>(first: &'a wgpu::Buffer, second: &'a wgpu::Buffer, offset: u64) -> [wgpu::BindGroupEntry<'a>; 2] {
    let second = wgpu::BufferBinding { buffer: second, offset, size: wgpu::BufferSize::new(256) };
    [(0, first.as_entire_binding()), (1, wgpu::BindingResource::Buffer(second))]
        .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource })
}

#[test]
fn one_buffer_bound_twice_is_one_buffer() {
    let rig = rig("");
    let (data, another, layout) = (rig.buffer(&[0; 256]), rig.buffer(&[0; 256]), rig.group_layout(2, true));
    let races = |vector, second, offset, dynamic_offset| {
        let pipeline = rig.compute("test.wgsl", &twice_bound(vector), Some(&rig.layout_of(&[Some(&layout)])));
        let entries = &entries(&data, second, offset);
        let group = rig.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout: &layout, entries });
        rig.run("test", |pass| {
            pass.set_pipeline(&pipeline);
            pass.set_bind_group(0, &group, &[0, dynamic_offset]);
            pass.dispatch_workgroups(1, 1, 1);
        });
        let found = rig.read();
        assert!(found.notes().is_empty(), "{found}");
        pairs(&found)
    };
    assert_eq!([races(0, &data, 256, 0), races(0, &data, 0, 256)], [[[2, 3]]; 2]);
    assert!([races(1, &data, 256, 0), races(0, &data, 256, 256), races(0, &another, 256, 0)].concat().is_empty());
}

#[test]
fn the_explicit_runtime_sees_a_buffer_bound_twice_or_says_that_it_cannot() {
    let gpu = Gpu::new();
    let (dbg, data) = (gpu.debugger("check=races"), gpu.storage(&[0; 256]));
    let pipeline = pipeline(&dbg, &twice_bound(0));
    let (layout, entries) = (&pipeline.get_bind_group_layout(0), &entries(&data, &data, 256));
    let descriptor = wgpu::BindGroupDescriptor { label: None, layout, entries };
    let read = |group: &wgpu::BindGroup| {
        gpu.queue.submit([gpu.compute(&dbg, "test", |pass| {
            pass.set_pipeline(&pipeline);
            pass.set_bind_group(0, group, &[]);
            pass.dispatch_workgroups(1, 1, 1);
        })]);
        dbg.read().unwrap()
    };
    assert_eq!(pairs(&read(&dbg.create_bind_group(&descriptor))), [[2, 3]]);
    assert!(read(&gpu.device.create_bind_group(&descriptor)).notes()[0].contains("Debugger::create_bind_group"));
}

#[test]
fn what_has_no_shadow_is_named() {
    let rig = rig("shadow_size=64KiB");
    let (found, _) =
        run(&rig, &kernel("", 2, "data[1] = i;\ndata[99999] = i;"), 100_000, |pass| pass.dispatch_workgroups(1, 1, 1));
    assert_eq!(pairs(&found), [[2, 2]]);
    let note =
        "test.wgsl:1: check=races had no room to shadow all of `data`, whose end was not checked; raise shadow_size";
    assert_eq!(found.notes(), [note]);

    let found = log(&rig, &kernel(FULL, 2, "tile[0] = i;"), 1);
    assert!(found.notes()[0].contains("no room to shadow the memory of some workgroups"), "{found}");

    let source = format!(
        "{DATA} @group(0) @binding(1) var image: texture_storage_2d<r32uint, write>;
        @compute @workgroup_size(1) fn paint() {{ textureStore(image, vec2(0), vec4(1u)); }}
        @fragment fn shade() {{ data[0] = 1u; }}"
    );
    let warnings = wgsl_dbg::instrument_wgsl_with("s", &source, &"check=races".parse().unwrap()).unwrap().warnings();
    let expected = [
        "2: check=races does not check `image`, which is a storage texture",
        "3: check=races does not check `data`, in `shade`, which is no compute shader",
    ];
    assert_eq!(warnings, expected.map(|what| format!("s:{what}")));
}

#[test]
fn the_shadow_counts_as_the_debuggers_memory() {
    let [small, large] = ["shadow_size=1MiB", "shadow_size=9MiB"].map(|settings| {
        let rig = rig(settings);
        log(&rig, &kernel("", 1, "data[0] = 1u;"), 1);
        rig.dbg.summary().memory.debugger_bytes
    });
    assert_eq!(large - small, 8 << 20);
}

#[test]
fn a_comment_allows_a_race_and_a_subgroup_barrier_orders_one() {
    let rig = rig("");
    assert_silent(&log(&rig, &kernel("", 4, "data[0] = i; // dbg: allow(races)\n"), 1));
    let exchange = |barrier| {
        kernel("var<workgroup> tile: array<u32, 2>;", 2, &format!("tile[i] = i; {barrier} data[i] = tile[1u - i];"))
    };
    assert_eq!(pairs(&log(&rig, &exchange(""), 1)), [[2, 2]]);
    let found = log(&rig, &exchange("subgroupBarrier();"), 1);
    assert!(found.record_count() == 0 && found.notes()[0].contains("subgroupBarrier"), "{found}");
}

#[test]
fn a_barrier_that_only_some_reach_is_a_failure() {
    let rig = rig("");
    if rig.device.adapter_info().device_type != wgpu::DeviceType::Cpu {
        // Not `eprintln!`, which the test harness would swallow.
        _ = std::io::Write::write_all(&mut std::io::stderr(), b"NOT RUN: a divergent barrier can hang a GPU\n");
        return;
    }
    let cases = [
        ("", "if i >= 50u { return; }\nworkgroupBarrier();"),
        ("", "if i < 14u { return; }\nworkgroupBarrier();"),
        (FULL, "tile[i] = 1u; if i < 3u {\nstorageBarrier(); }"),
        ("var<workgroup> n: u32;", "if i != 9u {\n_ = workgroupUniformLoad(&n); }"),
        ("", "for (var n = 0u; n <= i / 48u; n++) {\nworkgroupBarrier(); }"),
    ];
    for (declarations, body) in cases {
        let found = log(&rig, &kernel(declarations, 64, body), 2);
        let is_right = |record: wgsl_dbg::Record| (record.kind(), record.line()) == (Kind::Barrier, 3);
        assert!(found.record_count() > 0 && found.records().all(is_right), "{body}\n{found}");
    }
}
