//! WGSL that browsers take and naga does not.

use wgsl_dbg::{Binding, Instrumented, Kind, Options, instrument_wgsl_with};

use crate::fixture::Fixture;
use crate::tint;

fn rewrite(fixture: &Fixture, settings: &str) -> Instrumented {
    instrument_wgsl_with(&fixture.name, &fixture.source, &format!("browser {settings}").parse().unwrap()).unwrap()
}

#[test]
fn for_a_browser_it_is_rewritten_and_tint_takes_the_output() {
    let mut texts = Vec::new();
    for fixture in Fixture::all("beyond_naga") {
        assert!(instrument_wgsl_with(&fixture.name, &fixture.source, &Options::default()).is_err());
        let checked = rewrite(&fixture, "check=all,overflow counts");
        let has = |kind| checked.shader().sites().iter().any(|site| site.kind == kind);
        let warnings = checked.warnings();
        assert!(has(Kind::Log) && has(Kind::Bounds));
        assert!(warnings.iter().all(|warning| warning.contains("muted in the vertex stage")), "{warnings:?}");
        texts.extend([rewrite(&fixture, "off"), rewrite(&fixture, ""), checked].map(|shader| shader.wgsl().to_owned()));
    }
    for (text, errors) in texts.iter().zip(tint::errors(&texts)) {
        assert_eq!(errors, "", "{text}");
    }
}

#[test]
fn its_constants_and_its_resources_are_known() {
    let [constants, pointers, _] = &Fixture::all("beyond_naga")[..] else { panic!() };
    let shader = rewrite(constants, "");
    let print = shader.shader().sites().iter().find(|site| site.kind == Kind::Log).unwrap();
    assert!(matches!(print.shapes[1], wgsl_dbg::record::Shape::Array { len: Some(3), .. }));

    let shader = rewrite(pointers, "");
    let (module, info) = shader.module();
    let used = module.global_variables.iter().filter(|(handle, _)| !info.get_entry_point(0)[*handle].is_empty());
    assert_eq!(used.filter_map(|(_, global)| global.name.as_deref()).collect::<Vec<_>>(), ["data", "strides", "tile"]);
    assert_eq!(shader.binding(), Some(Binding { group: 2, binding: 0 }));
}

#[test]
fn a_call_that_lacks_an_argument_is_refused() {
    let source = "fn twice(x: u32) -> u32 { return 2u * x; }
        @compute @workgroup_size(1) fn main() { while twice() > 0u {} }";
    let error = instrument_wgsl_with("short", source, &"browser".parse().unwrap()).unwrap_err();
    assert_eq!((error.line(), error.message()), (2, "this call has 0 arguments, and its function takes 1"));
}
