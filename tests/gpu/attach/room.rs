//! The log finds room beside programs that use all of theirs, or stays out with one warning.

use wgsl_dbg::{Native, wgpu};

use super::rig::*;

/// A shader with `buffers[g]` buffers in group `g`, which stores their sum in the first.
fn summing(buffers: &[u32]) -> String {
    let places = (0..).zip(buffers).flat_map(|(group, &count)| (0..count).map(move |binding| (group, binding)));
    let (mut source, mut names) = (String::new(), Vec::new());
    for (group, binding) in places {
        source += &format!("@group({group}) @binding({binding}) var<storage, read_write> b{group}_{binding}: u32;\n");
        names.push(format!("b{group}_{binding}"));
    }
    source
        + &format!(
            "@compute @workgroup_size(1) fn main() {{ let sum = {}; console.log(sum); {} = sum; }}",
            names.join(" + "),
            names[0]
        )
}

/// Runs [`summing`] twice over, on buffers that hold 1, with an automatic and an explicit layout.
fn sums(rig: &Rig, buffers: &[u32]) -> [u32; 2] {
    let module = rig.module("sum.wgsl", &summing(buffers));
    [None, Some(&rig.layout(buffers))].map(|layout| {
        let pipeline = rig.device.create_compute_pipeline(&compute_desc(&module, layout));
        let mut all = Vec::new();
        rig.run("", |pass| {
            for (index, &count) in (0..).zip(buffers).filter(|(_, count)| **count > 0) {
                let own: Vec<_> = (0..count).map(|_| rig.buffer(&[1])).collect();
                let group = rig.bind(&pipeline.get_bind_group_layout(index), &own.iter().collect::<Vec<_>>());
                pass.set_bind_group(index, &group, &[]);
                all.extend(own);
            }
            dispatch(pass, &pipeline);
        });
        rig.download(&all[0])[0]
    })
}

/// A device that was made before we attached, so that nothing could be raised.
fn handed_device() -> Rig {
    let Gpu { device, queue } = Gpu::with(|_, _| {});
    let (device, queue, dbg) = wgsl_dbg::attach_device(device, queue);
    Rig { gpu: Gpu { device, queue }, dbg }
}

#[test]
fn all_four_groups_and_all_eight_buffers_leave_room() {
    let rig = Rig::new();
    assert_eq!(sums(&rig, &[2, 2, 2, 2]), [8, 8]);
    let log = rig.read();
    assert_eq!(messages(&log), ["8", "8"]);
    assert_eq!(log.notes(), [""; 0]);
}

#[test]
fn the_program_sees_what_it_asked_for() {
    let asked = wgpu::Limits { max_bind_groups: 2, ..wgpu::Limits::downlevel_defaults() };
    let rig = Rig::with("", |_, desc| desc.required_limits = asked.clone());
    assert_eq!(rig.device.limits(), asked);
    assert_eq!(rig.device.features(), Gpu::with(|_, _| {}).device.features());
    assert_eq!(rig.device.native().limits().max_bind_groups, 3);
    assert_eq!(sums(&rig, &[2, 2]), [4, 4]);
    assert_eq!(messages(&rig.read()), ["4", "4"]);
}

#[test]
fn a_request_beyond_the_adapter_still_fails() {
    let (instance, _dbg) = wgsl_dbg::attach(plain_instance());
    let adapter = adapter(&instance);
    let required_limits = wgpu::Limits { max_bind_groups: adapter.limits().max_bind_groups + 1, ..Default::default() };
    let error =
        pollster::block_on(adapter.request_device(&wgpu::DeviceDescriptor { required_limits, ..Default::default() }));
    assert!(error.unwrap_err().to_string().contains("max_bind_groups"));
}

#[test]
fn a_device_with_the_limits_of_webgl2_still_prints() {
    let rig = Rig::with("", |_, desc| desc.required_limits = wgpu::Limits::downlevel_webgl2_defaults());
    let fragment = "@fragment fn paint() -> @location(0) vec4f { console.log('here'); return vec4f(1.0); }";
    let module = rig.module("flat", &format!("{COVER}{fragment}"));
    let pipeline = rig.render(&module, &module);
    rig.draw("", PIXEL, |pass| {
        pass.set_pipeline(&pipeline);
        pass.draw(0..3, 0..1);
    });
    assert_eq!(messages(&rig.read()), ["here"]);
}

#[test]
fn a_shared_group_gets_the_programs_binding_back() {
    let rig = Rig::with("", |adapter, desc| desc.required_limits = adapter.limits());
    let top = rig.device.limits().max_bind_groups - 1;
    let mut buffers = vec![0; top as usize];
    buffers.push(1);
    let source = format!(
        "@group({top}) @binding(0) var<storage, read_write> total: u32;
         @compute @workgroup_size(1) fn main() {{ total += 1u; PRINT }}"
    );
    let layout = rig.layout(&buffers);
    let silent = rig.compute("silent", &source.replace("PRINT", ""), Some(&layout));
    let loud = rig.compute("loud", &source.replace("PRINT", "console.log('top', total);"), Some(&layout));
    let counter = rig.counter(0, None);
    let total = rig.buffer(&[0]);
    let group = rig.bind(&silent.get_bind_group_layout(top), &[&total]);
    rig.run("", |pass| {
        pass.set_bind_group(top, &group, &[]);
        counter.dispatch(pass);
        dispatch(pass, &silent);
        counter.dispatch(pass);
        dispatch(pass, &loud);
    });
    assert_eq!(placed(&rig.read()), ["/0/0", "/2/1", "/3/top 2"]);
    assert_eq!(rig.download(&total), [2]);
}

#[test]
fn a_handed_device_prints_in_any_free_group() {
    let rig = handed_device();
    assert_eq!(sums(&rig, &[1]), [1, 1]);
    assert_eq!(sums(&rig, &[1, 0, 1, 1]), [3, 3]);
    assert_eq!(messages(&rig.read()), ["1", "1", "3", "3"]);
}

#[test]
fn the_last_dynamic_offset_may_be_the_programs() {
    let rig = handed_device();
    let count = rig.device.limits().max_dynamic_storage_buffers_per_pipeline_layout;
    let group_layout = rig.group_layout(count, true);
    let pipeline = rig.compute("sum", &summing(&[count]), Some(&rig.layout_of(&[Some(&group_layout)])));
    let buffers: Vec<_> = (0..count).map(|_| rig.buffer(&[1])).collect();
    let group = rig.bind(&group_layout, &buffers.iter().collect::<Vec<_>>());
    rig.run("", |pass| {
        pass.set_bind_group(0, &group, &vec![0; count as usize]);
        dispatch(pass, &pipeline);
    });
    assert_eq!(messages(&rig.read()), [count.to_string()]);
}

#[test]
fn without_room_a_shader_runs_as_it_would_with_one_warning() {
    for (buffers, sum, cause) in [(&[1, 1, 1, 1][..], 4, "every bind group"), (&[8], 8, "all 8 storage buffers")] {
        let rig = handed_device();
        assert_eq!(sums(&rig, buffers), [sum; 2]);
        assert!(rig.dbg.ensure_instrumented().unwrap_err().to_string().contains(cause));
        let log = rig.read();
        assert_eq!(log.record_count(), 0);
        let [note] = log.notes() else { panic!("{:?}", log.notes()) };
        assert!(note.contains("sum.wgsl") && note.contains(cause), "{note}");
    }
}

#[test]
fn objects_from_before_attaching_still_work() {
    let rig = handed_device();
    let before = rig.unattached();
    let (data, layout) = (before.buffer(&[5]), before.layout(&[1]));
    let old = before.compute("old", &COUNTER.replace("console.log(data[0]);", ""), Some(&layout));
    let on_old_layout = rig.compute("late.wgsl", COUNTER, Some(&layout));
    let new = rig.compute("new", COUNTER, Some(&rig.layout(&[1])));
    let group = before.bind(&old.get_bind_group_layout(0), &[&data]);
    rig.run("", |pass| {
        pass.set_bind_group(0, &group, &[]);
        [&old, &on_old_layout, &new].into_iter().for_each(|pipeline| dispatch(pass, pipeline));
    });
    let log = rig.read();
    assert_eq!(placed(&log), ["/2/7"]);
    assert!(log.notes()[0].contains("late.wgsl"), "{:?}", log.notes());
    assert_eq!(rig.download(&data), [8]);
}
