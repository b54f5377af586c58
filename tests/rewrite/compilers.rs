//! Our output in other compilers: Tint, and naga's back ends for Direct3D and Metal.

use naga::back::pipeline_constants::process_overrides;
use naga::back::{hlsl, msl};

use crate::fixture::{Fixture, compile};
use crate::{tint, valid_fixtures};

const SETTINGS: [&str; 4] = ["", "steps", "loop_budget=7", "check=all,overflow counts"];

/// Each shader under each setting, with its plain form.
fn pairs(fixtures: impl Iterator<Item = Fixture>) -> Vec<(String, [String; 2])> {
    let pair = |mut fixture: Fixture, settings: &str| {
        fixture.options.vertex_writes = false;
        let texts = ["off", settings].map(|settings| fixture.clone().with(settings).rewrite().wgsl().to_owned());
        (format!("{} with `{settings}`", fixture.name), texts)
    };
    fixtures.flat_map(|fixture| SETTINGS.map(|settings| pair(fixture.clone(), settings))).collect()
}

#[test]
fn fixtures_pass_tint() {
    // Only `wide.wgsl` has types that WebGPU lacks.
    let pairs = pairs(valid_fixtures().filter(|fixture| fixture.name != "wide.wgsl"));
    let plain: Vec<_> = pairs.iter().map(|(_, [plain, _])| plain.clone()).collect();
    for ((name, _), errors) in pairs.iter().zip(tint::errors(&plain)) {
        assert_eq!(errors, "", "{name}");
    }
    tint::assert_no_worse(&pairs);
}

/// vello's shaders, with a print in every function.
fn vello() -> Vec<Fixture> {
    let fixture = |(name, plain, printing): (&str, String, String)| {
        let fixture = Fixture::new(name, &printing);
        let functions = naga::front::wgsl::parse_str(&plain).map(|module| module.functions.len() + 1).unwrap();
        assert_eq!(fixture.clone().with("loop_budget=off").rewrite().shader().sites().len(), functions, "{name}");
        fixture
    };
    crate::vello::shaders().into_iter().map(fixture).collect()
}

#[test]
fn real_shaders_pass_tint_wherever_they_did() {
    let pairs = pairs(vello().into_iter());
    assert!(tint::assert_no_worse(&pairs) >= 20 * SETTINGS.len());
}

#[test]
fn everything_that_a_guard_or_a_check_needs_is_found_in_nagas_module() {
    for fixture in valid_fixtures().chain(vello()) {
        let mut warnings = fixture.with("check=all,overflow").rewrite().warnings();
        warnings.retain(|warning| !warning.contains("check=races does not"));
        assert!(warnings.iter().all(|warning| warning.contains("muted")), "{warnings:?}");
    }
}

#[test]
fn naga_translates_our_output_to_hlsl_and_msl() {
    for fixture in valid_fixtures().filter(|fixture| fixture.name != "wide.wgsl").chain(vello()) {
        let shader = fixture.with("check=all counts").rewrite();
        let (module, info) = compile(&shader);
        let (module, info) = process_overrides(&module, &info, None, &Default::default()).unwrap();
        let (mut text, options, pipeline) = (String::new(), hlsl::Options::default(), Default::default());
        hlsl::Writer::new(&mut text, &options, &pipeline).write(&module, &info, None).unwrap();
        let options = msl::Options { lang_version: (3, 0), ..Default::default() };
        let (_, translated) = msl::write_string(&module, &info, &options, &Default::default()).unwrap();
        assert!(translated.entry_point_names.iter().all(Result::is_ok), "{}", shader.shader().name());
    }
}
