//! The debugger leaves a correct shader alone: browsers still accept it, and it computes the same.

use wgpu::util::DeviceExt;
use wgsl_dbg::{Debugger, Log, wgpu};

use crate::program::{LANES, Program};
use crate::support::{self, Gpu};
use crate::{Failures, seeds, tint};

/// The settings, and whether the shader has its prints.
const FORMS: [(&str, bool); 4] = [("", false), ("", true), ("check=all", false), ("check=all loop_budget=99", true)];

/// Tint starts once for this many shaders.
pub const BATCH: usize = 250;

fn source(program: &Program, prints: bool) -> String {
    if prints { program.printing() } else { program.plain.clone() }
}

/// The shaders of these seeds that Tint accepts. Only in those is every barrier sure to be reached by all.
pub fn valid(seeds: &[u64]) -> Vec<(u64, Program)> {
    let programs: Vec<_> = seeds.iter().map(|&seed| (seed, Program::new(seed))).collect();
    let errors = tint::errors(&programs.iter().map(|(_, program)| program.plain.clone()).collect::<Vec<_>>());
    let (valid, invalid): (Vec<_>, Vec<_>) =
        programs.into_iter().zip(errors).partition(|(_, errors)| errors.is_empty());
    if let Some(((seed, program), errors)) = invalid.get(seeds.len() / 20 + 2) {
        panic!(
            "Tint refuses {} plain shaders, such as that of seed {seed}: {errors}\n{}",
            invalid.len(),
            program.plain
        );
    }
    valid.into_iter().map(|(program, _)| program).collect()
}

#[test]
fn tint_accepts_every_output() {
    let mut failures = Failures::default();
    for programs in seeds(200).chunks(BATCH).map(valid) {
        let (mut cases, mut outputs) = (Vec::new(), Vec::new());
        for (seed, program) in &programs {
            failures.cases += 1;
            for (settings, prints) in FORMS.into_iter().chain([("steps check=all", true)]) {
                let source = source(program, prints);
                match wgsl_dbg::instrument_wgsl_with("generated", &source, &settings.parse().unwrap()) {
                    Ok(shader) => {
                        outputs.push(shader.wgsl().to_owned());
                        cases.push((*seed, settings, source));
                    }
                    Err(error) => failures.add(*seed, &source, format!("with `{settings}`: {error}")),
                }
            }
        }
        for ((seed, settings, source), errors) in cases.into_iter().zip(tint::errors(&outputs)) {
            if !errors.is_empty() {
                failures.add(seed, &source, format!("with `{settings}`, Tint says: {errors}"));
            }
        }
    }
    failures.assert_none();
}

#[test]
fn results_equal_those_with_off() {
    let gpu = Gpu::with(|_, descriptor| descriptor.required_features = wgpu::Features::SUBGROUP);
    let (off, debuggers) = (gpu.debugger("off"), FORMS.map(|(settings, _)| gpu.debugger(settings)));
    let mut failures = Failures::default();
    for (seed, program) in seeds(24).chunks(BATCH).flat_map(valid) {
        failures.cases += 1;
        // The driver's compiler takes nearly all of the time, so each shader is run in one form.
        let form = seed as usize % FORMS.len();
        let (settings, source) = (FORMS[form].0, source(&program, FORMS[form].1));
        let (expected, _) = run(&gpu, &off, &program.plain, program.draws);
        let (results, log) = run(&gpu, &debuggers[form], &source, program.draws);
        if let Err(error) = log.ensure_ok() {
            failures.add(seed, &source, format!("with `{settings}`, a false alarm: {error}"));
        } else if results != expected {
            failures.add(seed, &source, format!("with `{settings}`: {results:?}\nwith `off`: {expected:?}"));
        }
    }
    failures.assert_none();
}

pub fn run(gpu: &Gpu, dbg: &Debugger, source: &str, draws: bool) -> (Vec<u32>, Log) {
    // Browsers need this directive, and wgpu rejects it.
    let source = &source.replace("enable subgroups;", "");
    let module = dbg.create_shader_module("generated", source).unwrap_or_else(|error| panic!("{error}\n{source}"));
    let results = gpu.storage(&[0; 4 * LANES as usize]);
    let given = gpu.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
        label: None,
        contents: bytemuck::bytes_of(&[7u32, 3, 1, 2]),
        usage: wgpu::BufferUsages::UNIFORM,
    });
    let commands = if draws {
        let pipeline = support::render_pipeline(dbg, [&module; 2], None);
        gpu.render(dbg, [LANES.isqrt(); 2], |pass| {
            pass.set_pipeline(&pipeline);
            pass.set_bind_group(0, &gpu.bind(&pipeline.get_bind_group_layout(0), &[&results, &given]), &[]);
            pass.draw(0..3, 0..1);
        })
    } else {
        let pipeline = dbg.create_compute_pipeline(&module.compute_descriptor(None)).unwrap();
        gpu.compute(dbg, "generated", |pass| {
            pass.set_pipeline(&pipeline);
            pass.set_bind_group(0, &gpu.bind(&pipeline.get_bind_group_layout(0), &[&results, &given]), &[]);
            pass.dispatch_workgroups(2, 1, 1);
        })
    };
    gpu.queue.submit([commands]);
    (gpu.download(&results), dbg.read().unwrap())
}

/// In these, a helper's loop passes on a pointer whose contents later decide a barrier or a derivative.
#[test]
fn a_pointer_that_a_loop_passes_on_stays_uniform() {
    let rewrite = |seed| wgsl_dbg::instrument_wgsl(&Program::new(seed).plain).unwrap().wgsl().to_owned();
    assert_eq!(tint::errors(&[7006, 21279, 23076].map(rewrite)), ["", "", ""]);
}
