//! What integrations use: a whole GPU at once, a hook for shaders, and names that last.

use wgsl_dbg::preprocess::{Linked, hide_calls, restore_calls};
use wgsl_dbg::{AttachedGpu, Native, Options, wgpu};

use super::rig::*;

const HELLO: &str = "@compute @workgroup_size(1) fn main() {\n    console.log('hello', 7);\n}";

fn rig(AttachedGpu { device, queue, dbg, .. }: AttachedGpu) -> Rig {
    Rig { gpu: Gpu { device, queue }, dbg }
}

#[test]
fn an_opened_gpu_has_all_that_its_adapter_offers() {
    let gpu = AttachedGpu::open().unwrap();
    assert_eq!(gpu.device.limits(), gpu.adapter.limits());
    assert_eq!(gpu.device.features() & wgpu::Features::SUBGROUP, gpu.adapter.features() & wgpu::Features::SUBGROUP);
    let rig = rig(gpu);
    rig.run_shader("hello.wgsl", HELLO);
    assert_eq!(messages(&rig.read()), ["hello 7"]);
}

#[test]
fn an_adopted_gpu_is_the_same_device_and_is_adopted_only_once() {
    let instance = plain_instance();
    let adapter = adapter(&instance);
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default())).unwrap();
    let once = AttachedGpu::adopt(instance, adapter.clone(), device.clone(), queue, Options::default());
    let twice = AttachedGpu::adopt(once.instance, once.adapter, once.device, once.queue, Options::default());
    assert_eq!((twice.device.native(), twice.adapter.native()), (&device, &adapter));
    let rig = rig(twice);
    rig.run_shader("hello.wgsl", HELLO);
    assert_eq!(messages(&rig.read()), ["hello 7"]);
}

#[test]
fn a_hook_undoes_a_preprocessor() {
    let rig = Rig::new();
    rig.dbg.on_shader(|text| {
        let mut linked = Linked::default();
        linked.move_to("lib/hello.wesl", 10);
        linked.push(&restore_calls(text));
        Some(("root.wesl".to_owned(), linked.finish()))
    });
    rig.run_shader("", &hide_calls(HELLO));
    let log = rig.read();
    let record = log.records().next().unwrap();
    assert_eq!(
        (record.to_string().as_str(), record.shader().name()),
        ("lib/hello.wesl:11 [0,0,0] hello 7", "root.wesl")
    );
}

#[test]
fn an_unlabelled_modules_name_does_not_depend_on_the_order_of_its_declarations() {
    let rig = Rig::new();
    let other = "fn helper() {}\n@fragment fn shade() {}";
    for source in [format!("{HELLO}\n{other}"), format!("{other}\n{HELLO}"), HELLO.to_owned()] {
        rig.run_shader("", &source);
    }
    let names: Vec<_> = rig.read().records().map(|record| record.shader().name().to_owned()).collect();
    assert!(names[0].starts_with("main-") && names[0] == names[1] && names[0] != names[2], "{names:?}");
}

#[test]
fn pipelines_that_share_a_pass_are_timed_apart_and_keep_its_state() {
    for (settings, labels) in [("", &["all"][..]), ("time=pipeline", &["all / add", "all / double", "all / add"])] {
        let rig = Rig::with(settings, |adapter, desc| {
            desc.required_features = adapter.features() & wgpu::Features::IMMEDIATES;
            desc.required_limits.max_immediate_size = 4;
        });
        let group_layout = rig.group_layout(1, false);
        let layout = rig.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label: None,
            bind_group_layouts: &[Some(&group_layout)],
            immediate_size: 4,
        });
        let [add, double] = [("add", "+"), ("double", "*")].map(|(label, sign)| {
            let source = format!(
                "@group(0) @binding(0) var<storage, read_write> x: u32; var<immediate> two: u32;
                 @compute @workgroup_size(1) fn main() {{ x {sign}= two; console.log(x); }}"
            );
            let module = rig.module("", &source);
            let desc = wgpu::ComputePipelineDescriptor { label: Some(label), ..compute_desc(&module, Some(&layout)) };
            rig.device.create_compute_pipeline(&desc)
        });
        let group = rig.bind(&group_layout, &[&rig.buffer(&[1])]);
        rig.run("all", |pass| {
            pass.push_debug_group("kernels");
            pass.set_bind_group(0, &group, &[]);
            pass.set_pipeline(&add);
            pass.set_immediates(0, &2u32.to_le_bytes());
            [&add, &double, &double, &add].into_iter().for_each(|pipeline| dispatch(pass, pipeline));
            pass.pop_debug_group();
        });
        let log = rig.read();
        assert_eq!(messages(&log), ["3", "6", "12", "14"]);
        assert_eq!(log.passes().iter().map(|pass| pass.label.as_deref().unwrap()).collect::<Vec<_>>(), labels);
        assert!(log.passes().iter().all(|pass| pass.timing.gpu_ns().is_some()));
    }
}

#[test]
fn a_mistake_in_plain_wgsl_is_shown_in_the_users_file() {
    let rig = Rig::new();
    let error = rig.error_of(|| _ = rig.module("root", "// dbg: line 40 lib/a.wgsl\nfn f() { let x: u32 = 1.5; }"));
    assert!(error.as_ref().is_some_and(|error| error.contains("lib/a.wgsl:40:")), "{error:?}");
}

/// Bevy and burn turn the clearing off, so each workgroup finds what the one before it left.
#[test]
fn races_are_judged_rightly_where_workgroup_memory_is_not_cleared() {
    let rig = Rig::with("check=races", |_, _| {});
    let module = rig.module(
        "scan.wgsl",
        "var<workgroup> sums: array<u32, 64>;
         @compute @workgroup_size(64) fn main(@builtin(local_invocation_index) i: u32) {
             sums[i] = i;
             workgroupBarrier();
             for (var offset = 1u; offset < 64u; offset *= 2u) {
                 let term = sums[(i + offset) % 64u];
                 workgroupBarrier();
                 sums[i] += term;
                 workgroupBarrier();
             }
         }",
    );
    let mut desc = compute_desc(&module, None);
    desc.compilation_options.zero_initialize_workgroup_memory = false;
    let pipeline = rig.device.create_compute_pipeline(&desc);
    rig.run("", |pass| {
        pass.set_pipeline(&pipeline);
        pass.dispatch_workgroups(16, 1, 1);
    });
    assert_eq!(rig.read().to_string(), "");
}

#[test]
fn steps_follow_the_filter_with_no_new_pipeline() {
    let rig = Rig::with("steps", |_, _| {});
    let source = "@compute @workgroup_size(8) fn main(@builtin(local_invocation_index) i: u32) { let square = i * i; }";
    let pipeline = rig.compute("squares.wgsl", source, None);
    let run = || rig.run("squares", |pass| (0..2).for_each(|_| dispatch(pass, &pipeline)));
    run();
    let first = messages(&rig.read());
    assert!(first.len() == 3 && first[0].contains("the first to run"), "{first:?}");
    for i in [5, 7] {
        rig.dbg.set("invocation", &i.to_string()).unwrap();
        run();
        let once = [format!("main(i = {i})"), format!("square = {}", i * i), "return".into()];
        assert_eq!(messages(&rig.read()), [once.clone(), once].concat());
    }
    rig.dbg.set("pass", "other").unwrap();
    run();
    assert!(rig.read().is_empty());
}
