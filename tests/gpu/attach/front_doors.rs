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
