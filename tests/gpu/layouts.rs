//! The log finds a place in any pipeline, and takes none from the program.

use wgsl_dbg::{Binding, Debugger, PipelineError, Stage, wgpu};

use crate::support::{Gpu, kernel, messages, pipeline, render_pipeline};

const TRIANGLE: &str = "return vec4f(f32(i & 1u) * 4.0 - 1.0, f32(i & 2u) * 2.0 - 1.0, 0.0, 1.0);";

fn input(group: u32, name: &str) -> String {
    format!("@group({group}) @binding(0) var<storage> {name}: u32;")
}

fn vertex(body: &str) -> String {
    format!("@vertex fn vs(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {{ {body} {TRIANGLE} }}")
}

fn fragment(body: &str) -> String {
    format!("@fragment fn fs() -> @location(0) vec4f {{ {body} return vec4f(); }}")
}

/// A group with a read-only buffer at binding 0, and any other entries.
fn group_layout(gpu: &Gpu, others: &[wgpu::BindGroupLayoutEntry]) -> wgpu::BindGroupLayout {
    let ty = wgpu::BufferBindingType::Storage { read_only: true };
    let ty = wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
    let visibility = wgpu::ShaderStages::COMPUTE | wgpu::ShaderStages::VERTEX_FRAGMENT;
    let entries = &[&[wgpu::BindGroupLayoutEntry { binding: 0, visibility, ty, count: None }], others].concat();
    gpu.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries })
}

fn groups<'a>(bind_group_layouts: &'a [Option<&'a wgpu::BindGroupLayout>]) -> wgpu::PipelineLayoutDescriptor<'a> {
    wgpu::PipelineLayoutDescriptor { bind_group_layouts, ..Default::default() }
}

fn laid_out(
    dbg: &Debugger,
    source: &str,
    layout: &wgpu::PipelineLayout,
) -> Result<wgsl_dbg::ComputePipeline, PipelineError> {
    let module = dbg.create_shader_module("test.wgsl", source).unwrap();
    dbg.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        layout: Some(layout),
        ..module.compute_descriptor(None)
    })
}

#[test]
fn a_group_that_the_log_displaced_is_put_back() {
    let gpu = Gpu::new();
    let dbg = gpu.debugger("");
    let group = group_layout(&gpu, &[]);
    let [one, two] = [1, 2].map(|count| dbg.create_pipeline_layout(&groups(&vec![Some(&group); count])));
    let narrow = laid_out(&dbg, &(input(0, "a") + &kernel("console.log(a);")), &one).unwrap();
    let wide = laid_out(&dbg, &(input(1, "b") + &kernel("console.log(b);")), &two).unwrap();
    // Its first choice, group 1, is in the layout although the shader does not use it.
    let moved = laid_out(&dbg, &(input(0, "a") + &kernel("console.log(a + 1u);")), &two).unwrap();
    gpu.queue.submit([gpu.compute(&dbg, "pass", |pass| {
        pass.set_bind_group(0, &gpu.bind(&group, &[&gpu.storage(&[10])]), &[]);
        pass.set_bind_group(1, &gpu.bind(&group, &[&gpu.storage(&[20])]), &[]);
        for pipeline in [&narrow, &wide, &narrow, &narrow, &moved, &wide] {
            pass.set_pipeline(pipeline);
            pass.dispatch_workgroups(1, 1, 1);
        }
    })]);
    let log = dbg.read().unwrap();
    assert_eq!(messages(&log), ["10", "20", "10", "10", "11", "20"]);
    assert!(log.records().map(|record| record.command().index).eq(0..6));
}

#[test]
fn an_automatic_layout_serves_entry_points_that_log_and_that_do_not() {
    let gpu = Gpu::new();
    let dbg = gpu.debugger("");
    let source = "@group(0) @binding(0) var<storage, read_write> out: u32;
        @group(2) @binding(0) var<storage> unused: u32;
        @compute @workgroup_size(1) fn quiet() { out += 1u; }
        @compute @workgroup_size(1) fn loud() { console.log(out); }";
    let module = dbg.create_shader_module("test.wgsl", source).unwrap();
    let (out, counts) = (gpu.storage(&[4]), gpu.storage(&[2, 1, 1]));
    gpu.queue.submit(["quiet", "loud"].map(|entry| {
        let pipeline = dbg.create_compute_pipeline(&module.compute_descriptor(Some(entry))).unwrap();
        gpu.compute(&dbg, entry, |pass| {
            pass.set_pipeline(&pipeline);
            pass.set_bind_group(0, &gpu.bind(&pipeline.get_bind_group_layout(0), &[&out]), &[]);
            match entry {
                "quiet" => pass.dispatch_workgroups(1, 1, 1),
                _ => pass.dispatch_workgroups_indirect(&counts, 0),
            }
        })
    }));
    let log = dbg.read().unwrap();
    assert_eq!((messages(&log), gpu.download(&out)), (vec!["5".to_owned(); 2], vec![5]));
    assert_eq!(log.passes().iter().map(|pass| pass.instrumented).collect::<Vec<_>>(), [false, true]);
}

#[test]
fn the_stages_of_a_pipeline_may_be_in_different_modules() {
    let gpu = Gpu::new();
    let dbg = gpu.debugger("");
    // Alone, the fragment shader would put its log in the group that the vertex shader reads.
    let vs = input(0, "a") + &vertex("if i == 1u { console.log('vertex', a); }");
    let vs = dbg.create_shader_module("vs.wgsl", &vs).unwrap();
    let fs = dbg.create_shader_module("fs.wgsl", &fragment("console.log('fragment');")).unwrap();
    let explicit = dbg.create_pipeline_layout(&groups(&[Some(&group_layout(&gpu, &[]))]));
    for layout in [None, Some(&*explicit)] {
        let pipeline = render_pipeline(&dbg, [&vs, &fs], layout);
        gpu.queue.submit([gpu.render(&dbg, [2, 1], |pass| {
            pass.set_pipeline(&pipeline);
            pass.set_bind_group(0, &gpu.bind(&pipeline.get_bind_group_layout(0), &[&gpu.storage(&[9])]), &[]);
            pass.draw(0..3, 0..1);
        })]);
        let log = dbg.read().unwrap();
        let lines: Vec<_> = log.records().map(|record| record.to_string()).collect();
        assert_eq!(lines, ["vs.wgsl:1 [1,0] vertex 9", "fs.wgsl:1 [0,0] fragment", "fs.wgsl:1 [1,0] fragment"]);
    }
}

#[test]
fn a_plain_vertex_module_keeps_its_groups() {
    let gpu = Gpu::with(|_, _| {});
    let dbg = gpu.debugger("");
    let source = wgpu::ShaderSource::Wgsl((input(0, "a") + &vertex("if a == 0u { return vec4f(); }")).into());
    let vs = gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
    let fs = dbg.create_shader_module("fs.wgsl", &fragment("console.log('fragment');")).unwrap();
    let pipeline = render_pipeline(&dbg, [&vs, &fs], None);
    gpu.queue.submit([gpu.render(&dbg, [1, 1], |pass| {
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &gpu.bind(&pipeline.get_bind_group_layout(0), &[&gpu.storage(&[1])]), &[]);
        pass.draw(0..3, 0..1);
    })]);
    assert_eq!(messages(&dbg.read().unwrap()), ["fragment"]);
}

#[test]
fn without_vertex_writes_the_vertex_stage_is_muted_with_one_note() {
    let gpu = Gpu::with(|_, _| {});
    let dbg = gpu.debugger("");
    let source = format!(
        "fn shared_helper() {{ console.log(1); }} {} {}",
        vertex("shared_helper();"),
        fragment("shared_helper();")
    );
    for notes in [1, 0] {
        let module = dbg.create_shader_module("test.wgsl", &source).unwrap();
        let pipeline = render_pipeline(&dbg, [&module, &module], None);
        gpu.queue.submit([gpu.render(&dbg, [1, 1], |pass| {
            pass.set_pipeline(&pipeline);
            pass.draw(0..3, 0..1);
        })]);
        let log = dbg.read().unwrap();
        assert_eq!(log.records().map(|record| record.invocation().stage).collect::<Vec<_>>(), [Stage::Fragment]);
        assert_eq!(log.notes().len(), notes, "{:?}", log.notes());
    }
}

#[test]
fn the_log_can_share_a_group_of_the_programs() {
    let gpu = Gpu::new();
    let group = group_layout(&gpu, &[Debugger::layout_entry(7, wgpu::ShaderStages::COMPUTE)]);
    let layout = gpu.device.create_pipeline_layout(&groups(&[Some(&group)]));
    for (settings, expected) in [("binding=0,7", &["3", "3"][..]), ("binding=0,7 off", &[])] {
        let dbg = gpu.debugger(settings);
        let pipeline = laid_out(&dbg, &(input(0, "a") + &kernel("console.log(a);")), &layout).unwrap();
        let (device, group, buffer) = (gpu.device.clone(), group.clone(), gpu.storage(&[3]));
        gpu.queue.submit([gpu.compute(&dbg, "pass", |pass| {
            pass.set_pipeline(&pipeline);
            pass.bind_log_with(Binding { group: 0, binding: 7 }, &[], move |log| {
                let entries = &[wgpu::BindGroupEntry { binding: 0, resource: buffer.as_entire_binding() }, log];
                device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout: &group, entries })
            });
            pass.dispatch_workgroups(1, 1, 1);
            pass.dispatch_workgroups(1, 1, 1);
        })]);
        assert_eq!(messages(&dbg.read().unwrap()), expected);
    }
}

#[test]
fn a_pipeline_with_no_place_for_the_log_is_an_error_that_names_the_fix() {
    let gpu = Gpu::new();
    let dbg = gpu.debugger("");
    let (group, source) = (group_layout(&gpu, &[]), kernel("console.log(1);"));
    let full = dbg.create_pipeline_layout(&groups(&[Some(&group); 4]));
    let error = laid_out(&dbg, &source, &full).unwrap_err();
    assert_eq!(error, PipelineError::NoFreeGroup { shader: "test.wgsl".into(), group: 4, limit: 4 });

    let foreign = gpu.device.create_pipeline_layout(&groups(&[]));
    assert!(laid_out(&dbg, &source, &foreign).unwrap_err().to_string().contains("Debugger::create_pipeline_layout"));
    // A shader with nothing to log needs no place.
    assert!(laid_out(&dbg, &kernel(""), &foreign).is_ok() && laid_out(&dbg, &kernel(""), &full).is_ok());
}

#[test]
fn the_log_takes_a_gap_when_the_last_group_is_used() {
    let gpu = Gpu::new();
    let dbg = gpu.debugger("");
    let (group, source) = (group_layout(&gpu, &[]), input(3, "a") + &kernel("console.log(a);"));
    let layout = dbg.create_pipeline_layout(&groups(&[None, None, None, Some(&group)]));
    for pipeline in [pipeline(&dbg, &source), laid_out(&dbg, &source, &layout).unwrap()] {
        gpu.queue.submit([gpu.compute(&dbg, "pass", |pass| {
            pass.set_pipeline(&pipeline);
            pass.set_bind_group(3, &gpu.bind(&pipeline.get_bind_group_layout(3), &[&gpu.storage(&[8])]), &[]);
            pass.dispatch_workgroups(1, 1, 1);
        })]);
        assert_eq!(messages(&dbg.read().unwrap()), ["8"]);
    }
}
