//! A program's errors, callbacks and data are what they would be without us.

use std::sync::{Arc, Mutex, mpsc};

use wgsl_dbg::{Native, NativeEncoder, wgpu};

use super::rig::*;

#[test]
fn a_mistake_in_plain_wgsl_gives_wgpus_own_error_and_no_warning() {
    let rig = Rig::new();
    let compile =
        |rig: &Rig| rig.error_of(|| drop(rig.module("typo.wgsl", "fn f() {\n  loop { let a = missing; }\n}")));
    assert!(compile(&rig).is_some());
    assert_eq!(compile(&rig), compile(&rig.unattached()));
    assert_eq!(rig.read().notes(), [""; 0]);
}

#[test]
fn a_mistake_beside_a_print_points_at_the_users_text() {
    let rig = Rig::new();
    let source = "@compute @workgroup_size(1) fn main() {\n  console.log('é', 1); let a = missing;\n}";
    let mut module = None;
    let error = rig.error_of(|| module = Some(rig.module("typo.wgsl", source))).unwrap();
    assert!(error.contains("typo.wgsl:2:32") && error.contains("console.log('é', 1); let a = missing;"), "{error}");

    let module = module.unwrap();
    let info = pollster::block_on(module.get_compilation_info());
    let [message] = &info.messages[..] else { panic!("{info:?}") };
    let at = message.location.unwrap();
    assert_eq!(&source[at.offset as usize..][..at.length as usize], "missing");
    assert_eq!((at.line_number, at.line_position), (2, 33));
    assert!(rig.error_of(|| drop(rig.device.create_compute_pipeline(&compute_desc(&module, None)))).is_some());
}

#[test]
fn a_shader_that_the_device_refuses_gives_one_error() {
    let rig = Rig::new();
    let errors = Arc::new(Mutex::new(Vec::new()));
    let seen = errors.clone();
    rig.device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| seen.lock().unwrap().push(error.to_string())));
    rig.module("half", "enable f16;\n@compute @workgroup_size(1) fn main() { let h = 1.0h; console.log(h); }");
    let errors = errors.lock().unwrap();
    assert!(errors.len() == 1 && errors[0].contains("half"), "{errors:?}");
}

#[test]
fn a_mistake_in_a_pipeline_gives_wgpus_own_error_and_no_warning() {
    let rig = Rig::new();
    let create =
        |rig: &Rig, source: &str| rig.error_of(|| drop(rig.compute("counter", source, Some(&rig.layout(&[])))));
    let expected = create(&rig.unattached(), &COUNTER.replace("console.log(data[0]);", ""));
    assert!(expected.is_some());
    assert_eq!(create(&rig, COUNTER), expected);
    assert_eq!(rig.read().notes(), [""; 0]);
}

#[test]
fn a_pass_that_fails_validation_leaves_the_log_usable() {
    let rig = Rig::new();
    let counter = rig.counter(0, None);
    let error = rig.error_of(|| rig.run("no group", |pass| dispatch(pass, &counter.pipeline)));
    assert!(error.unwrap().contains("BindGroup"));
    assert_eq!(rig.error_of(|| rig.run("right", |pass| counter.dispatch(pass))), None);
    assert_eq!(placed(&rig.read()), ["right/0/0"]);
}

#[test]
fn the_device_lost_callback_is_the_programs() {
    let rig = Rig::new();
    let (lost, wait) = mpsc::channel();
    rig.device.set_device_lost_callback(move |reason, _| lost.send(reason).unwrap());
    rig.run_shader("last", "@compute @workgroup_size(1) fn main() { console.log('last words'); }");
    rig.device.destroy();
    rig.wait();
    assert_eq!(wait.recv().unwrap(), wgpu::DeviceLostReason::Destroyed);
}

#[test]
fn data_moves_through_every_kind_of_write_and_copy() {
    let rig = Rig::with("", |_, desc| desc.required_features = wgpu::Features::CLEAR_TEXTURE);
    let words = rig.buffer(&[1, 2, 3, 4, 5, 6]);
    let [first, second] = [(); 2].map(|()| rig.texture("", [1, 1], FORMAT, 1));
    let at = |word: u64| wgpu::TexelCopyBufferInfo {
        buffer: &words,
        layout: wgpu::TexelCopyBufferLayout { offset: word * 4, ..Default::default() },
    };
    rig.queue.write_buffer(&words, 0, &10u32.to_le_bytes());
    rig.queue.write_buffer_with(&words, 4, 4.try_into().unwrap()).unwrap().copy_from_slice(&20u32.to_le_bytes());
    rig.queue.write_texture(first.as_image_copy(), &30u32.to_le_bytes(), Default::default(), first.size());

    let mut encoder = rig.encoder();
    encoder.copy_texture_to_texture(first.as_image_copy(), second.as_image_copy(), first.size());
    encoder.copy_texture_to_buffer(second.as_image_copy(), at(2), first.size());
    encoder.copy_buffer_to_texture(at(0), second.as_image_copy(), first.size());
    encoder.copy_texture_to_buffer(second.as_image_copy(), at(3), first.size());
    encoder.clear_texture(&first, &Default::default());
    encoder.copy_texture_to_buffer(first.as_image_copy(), at(4), first.size());
    encoder.clear_buffer(&words, 20, None);
    encoder.transition_resources(
        [wgpu::BufferTransition { buffer: &words, state: wgpu::BufferUses::COPY_SRC }].into_iter(),
        [wgpu::TextureTransition { texture: &first, selector: None, state: wgpu::TextureUses::COPY_DST }].into_iter(),
    );
    rig.queue.submit([encoder.finish()]);
    assert_eq!(rig.download(&words), [10, 20, 30, 10, 0, 0]);
    assert_eq!((first.width(), first.format(), words.size()), (1, FORMAT, 24));
}

#[test]
fn an_array_of_buffers_can_be_bound() {
    let rig = Rig::with("", |_, desc| {
        desc.required_features = wgpu::Features::BUFFER_BINDING_ARRAY | wgpu::Features::STORAGE_RESOURCE_BINDING_ARRAY;
        desc.required_limits.max_binding_array_elements_per_shader_stage = 2;
    });
    let entry = wgpu::BindGroupLayoutEntry {
        binding: 0,
        visibility: wgpu::ShaderStages::COMPUTE,
        ty: wgpu::BindingType::Buffer {
            ty: wgpu::BufferBindingType::Storage { read_only: true },
            has_dynamic_offset: false,
            min_binding_size: None,
        },
        count: 2.try_into().ok(),
    };
    let layout =
        rig.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &[entry] });
    let source = "enable wgpu_binding_array; struct Cell { value: u32 }
        @group(0) @binding(0) var<storage> cells: binding_array<Cell, 2>;
        @compute @workgroup_size(1) fn main() { console.log(cells[0].value, cells[1].value); }";
    let pipeline = rig.compute("array", source, Some(&rig.layout_of(&[Some(&layout)])));
    let buffers = [rig.buffer(&[3]), rig.buffer(&[4])];
    let bindings = buffers.each_ref().map(wgpu::Buffer::as_entire_buffer_binding);
    let entries = &[wgpu::BindGroupEntry { binding: 0, resource: wgpu::BindingResource::BufferArray(&bindings) }];
    let group = rig.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout: &layout, entries });
    rig.run("", |pass| {
        pass.set_bind_group(0, &group, &[]);
        dispatch(pass, &pipeline);
    });
    assert_eq!(messages(&rig.read()), ["3 4"]);
}

#[test]
fn a_pipelines_group_layouts_can_build_another() {
    let rig = Rig::new();
    let first = rig.counter(0, Some(&rig.layout(&[1])));
    let second = rig.counter(5, Some(&rig.layout_of(&[Some(&first.pipeline.get_bind_group_layout(0))])));
    rig.run("", |pass| second.dispatch(pass));
    assert_eq!(messages(&rig.read()), ["5"]);
}

#[test]
fn a_runaway_loop_in_a_shader_without_prints_is_named() {
    let rig = Rig::with("loop_budget=1000", |_, _| {});
    let source = COUNTER.replace("console.log(data[0]);", "while data[0] < 100000u { data[0] += 1u; }");
    let pipeline = rig.compute("library.wgsl", &source, None);
    let group = rig.bind(&pipeline.get_bind_group_layout(0), &[&rig.buffer(&[0])]);
    rig.run("", |pass| {
        pass.set_bind_group(0, &group, &[]);
        dispatch(pass, &pipeline);
    });
    let log = rig.read();
    let failures: Vec<_> =
        log.failures().map(|record| (record.kind(), record.shader().name(), record.line())).collect();
    assert_eq!(failures, [(wgsl_dbg::Kind::Hang, "library.wgsl", 4)]);
}

#[test]
#[cfg(any(target_os = "linux", windows))]
fn native_objects_reach_the_driver() {
    use wgpu::hal::api::Vulkan;
    let rig = Rig::new();
    let (buffer, texture) = (rig.buffer(&[0]), rig.texture("", [1, 1], FORMAT, 1));
    let mut encoder = rig.encoder();
    // SAFETY: nothing is done with the driver's objects. Each is let go before the next is taken.
    let reached = unsafe {
        let device = rig.device.native().as_hal::<Vulkan>().is_some();
        let queue = rig.queue.native().as_hal::<Vulkan>().is_some();
        let buffer = buffer.native().as_hal::<Vulkan>().is_some();
        let texture = texture.native().as_hal::<Vulkan>().is_some();
        let encoder = encoder.with_native(|native| native.as_hal_mut::<Vulkan, _, _>(|hal| hal.is_some()));
        [device, queue, buffer, texture, encoder]
    };
    assert_eq!(reached, [rig.device.adapter_info().backend == wgpu::Backend::Vulkan; 5]);
}

#[test]
fn what_is_encoded_natively_runs_in_its_encoders_place() {
    let rig = Rig::new();
    let counter = rig.counter(5, None);
    let mut encoder = rig.encoder();
    encoder.with_native(|native| native.clear_buffer(counter.data.native(), 0, None));
    let [before, after] = ["", ""].map(|label| rig.encode(label, |pass| counter.dispatch(pass)));
    rig.queue.submit([before, encoder.finish(), after]);
    assert_eq!(messages(&rig.read()), ["5", "0"]);
}

#[test]
fn a_shader_that_the_program_instrumented_runs_as_it_is() {
    let rig = Rig::new();
    let source = "@compute @workgroup_size(1) fn main() { let answer = 42; }";
    let shader = wgsl_dbg::instrument_wgsl_with("own.wgsl", source, &"watch=main.answer".parse().unwrap()).unwrap();
    let module = rig.dbg.create_instrumented_module(&rig.device, shader);
    let pipeline = rig.device.create_compute_pipeline(&compute_desc(&module, None));
    rig.run("", |pass| dispatch(pass, &pipeline));
    let log = rig.read();
    assert_eq!(
        log.records().map(|record| (record.shader().name(), record.get(0))).collect::<Vec<_>>(),
        [("own.wgsl", Some(42))]
    );
}
