//! What the rewritten text and the errors look like.

use wgsl_dbg::{Binding, Instrumented, Kind, ShaderErrorKind, instrument_wgsl, instrument_wgsl_with};

use crate::fixture::Fixture;
use crate::{in_main, valid_fixtures};

fn fixture(name: &str) -> Fixture {
    valid_fixtures().find(|fixture| fixture.stem() == name).unwrap()
}

#[test]
fn rewritten_shaders() {
    insta::assert_snapshot!("whole", fixture("formats").rewrite().wgsl());
    for name in ["slices", "muted_vertex", "kinds", "counted", "division"] {
        // The code that all shaders share is in the snapshot above.
        insta::assert_snapshot!(name, fixture(name).rewrite().wgsl().split("const _dbg_SILENT").next().unwrap());
    }
    insta::assert_snapshot!("off", fixture("once").with("off").rewrite().wgsl());
}

#[test]
fn errors() {
    let render =
        |Fixture { name, source, options, .. }| instrument_wgsl_with(&name, &source, &options).unwrap_err().to_string();
    insta::assert_snapshot!(Fixture::all("errors").into_iter().map(render).collect::<Vec<_>>().join("\n\n"));
}

#[test]
fn lines_keep_their_numbers() {
    for fixture in valid_fixtures() {
        let numbered: String =
            (fixture.source.lines().enumerate())
                .map(|(index, line)| {
                    if line.ends_with([';', '{', '}']) { format!("{line} /*{index}*/\n") } else { format!("{line}\n") }
                })
                .collect();
        let shader = Fixture { source: numbered.clone(), ..fixture }.with("check=all counts").rewrite();
        for (before, after) in numbered.lines().zip(shader.wgsl().lines()) {
            let marker = before.rfind(" /*").filter(|_| before.ends_with("*/")).map_or("", |at| &before[at..]);
            assert!(after.ends_with(marker), "{before}\n{after}");
        }
    }
}

#[test]
fn a_byte_order_mark_and_any_line_break_give_the_same_shader() {
    for fixture in valid_fixtures() {
        let clean = fixture.rewrite();
        for line_break in ["\r\n", "\r", "\x0b", "\x0c", "\u{85}", "\u{2028}", "\u{2029}"] {
            let source = format!("\u{feff}{}", fixture.source.replace('\n', line_break));
            let saved = Fixture { source, ..fixture.clone() }.rewrite();
            let lines = |shader: &Instrumented| {
                shader.wgsl().lines().map(|line| line.trim_end().to_owned()).collect::<Vec<_>>()
            };
            assert_eq!(lines(&saved), lines(&clean));
            assert_eq!(saved.shader().sites(), clean.shader().sites());
        }
    }
}

#[test]
fn text_with_nothing_to_add_comes_back_unchanged() {
    let source = in_main(
        "var sum = 0u; // console.log(1);
        for (var i = 0; i < 10; i++) { sum++; }
        for (var s = 128u; s > 0u; s >>= 1u) { workgroupBarrier(); }
        for (var s = 1; s < 256; s = s * 2) { sum++; }
        let n = sum;
        for (var i = n; i < 4096u; i += 256u) { sum++; }",
    );
    let shader = instrument_wgsl(&source).unwrap();
    assert_eq!((shader.wgsl(), shader.binding()), (&*source, None));
}

#[test]
fn an_index_that_is_provably_inside_has_no_check() {
    let fixture = Fixture::all("check").into_iter().find(|fixture| fixture.stem() == "proved").unwrap();
    let lines = |fixture: &Fixture| fixture.rewrite().shader().sites().iter().map(|site| site.line).collect::<Vec<_>>();
    assert!(!lines(&fixture).iter().any(|line| [15, 16].contains(line)));
    // The host may change an override.
    let source =
        fixture.source.replace("@compute @workgroup_size(1, 2)", "override N = 2; @compute @workgroup_size(1, N)");
    assert!(lines(&Fixture::new("proved.wgsl", &source)).contains(&16));
}

#[test]
fn a_counted_loop_has_no_guard_inside() {
    let rewritten = |header: &str, body: &str| {
        let source = format!(
            "@group(0) @binding(0) var<uniform> n: u32; {}",
            in_main(&format!("var m = n; for ({header}) {{ {body} }}"))
        );
        instrument_wgsl(&source).unwrap().wgsl().lines().next().unwrap().to_owned()
    };
    for header in [
        "var i = 0u; i < n; i++",
        "var i = m; n * 2u > i; i += 64u",
        "var i = 1u; i <= n; i = i + 1u",
        "var i = i32(n); i >= 0; i--",
        "var i = n; i != 0u; i--",
    ] {
        assert!(!rewritten(header, "m++;").contains("_dbg_goes_on"), "{header}");
    }
    for (header, body) in
        [("var i = 0u; i < m; i++", "m++;"), ("var i = 0u; i < n; i++", "i--;"), ("var i = 0u; i < n; i += n", "m++;")]
    {
        assert!(rewritten(header, body).contains("_dbg_goes_on"), "{header}");
    }
}

#[test]
fn off_adds_no_binding() {
    for fixture in valid_fixtures() {
        let shader = fixture.with("off").rewrite();
        assert!(shader.binding().is_none() && shader.shader().sites().is_empty() && shader.warnings().is_empty());
    }
}

#[test]
fn the_binding_is_free_and_can_be_chosen() {
    let using = |groups: &[u32]| {
        let declare = |group| format!("@group({group}) @binding(0) var<uniform> u{group}: u32;");
        groups.iter().map(declare).collect::<String>() + &in_main("console.log();")
    };
    for (groups, group, binding) in [(&[][..], 0, 0), (&[1], 2, 0), (&[0, 2, 3], 1, 0), (&[0, 1, 2, 3], 3, 1)] {
        assert_eq!(instrument_wgsl(&using(groups)).unwrap().binding(), Some(Binding { group, binding }));
    }
    let chosen = instrument_wgsl_with("a", &using(&[0]), &"binding=0,7".parse().unwrap()).unwrap();
    let moved = instrument_wgsl(&using(&[0])).unwrap().with_binding(Binding { group: 0, binding: 7 });
    assert!(chosen.wgsl().contains("@group(0) @binding(7)"));
    assert_eq!(chosen.wgsl(), moved.wgsl());
    let taken = instrument_wgsl_with("a", &using(&[0]), &"binding=0,0".parse().unwrap()).unwrap_err();
    assert_eq!(taken.kind(), ShaderErrorKind::Binding);
}

#[test]
fn muted_vertex_prints_give_one_warning() {
    let shader = fixture("muted_vertex").rewrite();
    assert!(matches!(&shader.warnings()[..], [warning] if warning.starts_with("muted_vertex.wgsl:5:")));
    assert_eq!(shader.entry_points().iter().map(|entry| entry.logs).collect::<Vec<_>>(), [false, true]);
    assert!(fixture("stages").rewrite().warnings().is_empty());
}

#[test]
fn a_watch_that_matches_nothing_names_the_near_ones() {
    let warnings = fixture("watch").with("watch=main.totl").rewrite().warnings();
    assert!(
        matches!(&warnings[..], [warning] if warning.contains("main.totl") && warning.contains("mean main.total")),
        "{warnings:?}"
    );
}

#[test]
fn early_depth_is_kept_only_where_it_changes_nothing() {
    let mut options = wgsl_dbg::Options::default();
    options.early_depth = true;
    for (output, body, kept) in [
        ("@location(0)", "", true),
        ("@location(0)", "discard;", false),
        ("@location(0)", "total = 1u;", false),
        ("@builtin(frag_depth)", "", false),
    ] {
        let source = format!(
            "@group(0) @binding(0) var<storage, read_write> total: u32;
            @fragment fn main() -> {output} f32 {{ console.log(); {body} return 1.0; }}"
        );
        assert_eq!(instrument_wgsl_with("a", &source, &options).unwrap().wgsl().contains("@early_depth_test"), kept);
    }
}

#[test]
fn an_error_cannot_steer_a_terminal() {
    let error =
        instrument_wgsl_with("a\x1b[2J", &in_main("/* \x1b[31m */ nowhere();"), &Default::default()).unwrap_err();
    assert!(!error.to_string().contains('\x1b') && error.to_string().contains("nowhere"));
}

#[test]
fn an_error_calls_a_renamed_function_by_its_own_name() {
    let error = wgsl_dbg::instrument_wgsl("fn read() { read(); }").unwrap_err();
    assert_eq!(error.message(), "declaration of `read` is recursive");
}

#[test]
fn a_checked_operation_on_what_is_no_number_is_refused() {
    let data = "@group(0) @binding(0) var<storage> data: array<u32>;";
    for body in ["var a = 4u; _ = a / data;", "var a = 4u; _ = a / &a;", "var a = 4.0; _ = pow(a, data);"] {
        let source = data.to_owned() + &crate::in_main(body);
        let error = wgsl_dbg::instrument_wgsl_with("a", &source, &"check=all".parse().unwrap()).unwrap_err();
        assert_eq!(error.kind(), wgsl_dbg::ShaderErrorKind::Wgsl, "{body}");
    }
}

#[test]
fn muted_guards_and_checks_give_a_warning_too() {
    let source = "@group(0) @binding(0) var<storage> bones: array<vec4f>;
        @vertex fn main(@location(0) count: u32) -> @builtin(position) vec4f {
            var sum = vec4f();
            for (var i = 0u; i < count; i++) { sum = max(sum, bones[i]); }
            return sum;
        }";
    let warnings =
        |settings: &str| instrument_wgsl_with("a", source, &settings.parse().unwrap()).unwrap().warnings().concat();
    assert!(warnings("").starts_with("a:4: loop guards are muted"), "{}", warnings(""));
    assert!(warnings("loop_budget=off check=bounds").starts_with("a:4: checks are muted"));
    assert_eq!([warnings("loop_budget=off"), warnings("vertex_writes check=all")], ["", ""]);
}

#[test]
fn a_host_name_that_hides_a_built_in_of_ours_leaves_the_shader_as_it_is() {
    for (declaration, entry) in [("", "atomicAdd"), ("", "storage"), ("override private = 1u;", "main")] {
        let source = format!(
            "@group(0) @binding(0) var<uniform> n: u32; {declaration}
            @compute @workgroup_size(1) fn {entry}() {{ var i = n; while i > 1u {{ i &= i - 1u; }} }}"
        );
        let shader = instrument_wgsl(&source).unwrap();
        assert_eq!(shader.wgsl(), source);
        assert!(matches!(&shader.warnings()[..], [warning] if warning.contains("hides a name")));
    }
}

#[test]
fn the_shader_setting_limits_checks_and_counts_and_not_guards_or_asserts() {
    let source =
        in_main("var a = array(1, 2); while a[0] != 3 { a[a[1]] *= 2; } console.assert(a[0] == 3); console.log();");
    let kinds = |name: &str| {
        let shader = instrument_wgsl_with(name, &source, &"shader=mine check=all counts".parse().unwrap()).unwrap();
        Vec::from_iter(shader.shader().sites().iter().map(|site| site.kind).collect::<std::collections::BTreeSet<_>>())
    };
    assert_eq!(kinds("mine"), [Kind::Log, Kind::Assert, Kind::Hang, Kind::Bounds, Kind::Count]);
    assert_eq!(kinds("theirs"), [Kind::Assert, Kind::Hang]);
}

#[test]
fn a_misspelt_allow_gives_a_warning() {
    let warnings = instrument_wgsl(&in_main("\n// dbg: allow(nans)\n")).unwrap().warnings();
    assert!(matches!(&warnings[..], [warning] if warning.starts_with("shader.wgsl:2: `allow(nans)` names no check")));
}

#[test]
fn blanking_the_debug_calls_keeps_every_other_column() {
    let source = "enable f16, wgpu_debug_printf;\nfn dbg_f32(v: f32) {}\nfn f() { console.log(\"é)\", g(1),\n 2); dbg_f32(1); dbg_u32(1); x; }";
    let blank = "enable f16,                  ;\nfn dbg_f32(v: f32) {}\nfn f() {                        \n   ; dbg_f32(1);           ; x; }";
    assert_eq!(wgsl_dbg::engine::shader::blank_calls(source), blank);
}
