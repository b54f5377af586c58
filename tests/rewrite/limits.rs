//! Input at the stated limits works, and input past them is refused, on a small stack.

use wgsl_dbg::{ShaderErrorKind, instrument_wgsl, instrument_wgsl_with};

use crate::in_main;

/// Checks a shader of each size, on a thread with less stack than any platform gives.
fn check(within: usize, past: usize, shader: fn(usize) -> String) {
    let work = move || {
        let options = "check=all counts".parse().unwrap();
        instrument_wgsl_with("within", &shader(within), &options).unwrap();
        instrument_wgsl(&shader(within)).unwrap();
        let error = instrument_wgsl_with("past", &shader(past), &options).unwrap_err();
        assert_eq!(error.kind(), ShaderErrorKind::Limit, "{error}");
        assert!(error.to_string().len() < 2000);
    };
    std::thread::Builder::new().stack_size(512 << 10).spawn(work).unwrap().join().unwrap();
}

#[test]
fn source_size() {
    check(16 << 20, (16 << 20) + 1, |bytes| " ".repeat(bytes));
}

#[test]
fn nesting() {
    check(110, 100_000, |depth| {
        in_main(&format!("var a = 1; console.log({}a{});", "(".repeat(depth), ")".repeat(depth)))
    });
    check(110, 100_000, |depth| in_main(&format!("{}{}", "{".repeat(depth), "}".repeat(depth))));
    check(50, 100_000, |depth| in_main(&format!("var a = 1; {}{}", "while a < 2 {".repeat(depth), "}".repeat(depth))));
}

#[test]
fn chains() {
    check(1990, 100_000, |links| in_main(&format!("var a = 1u; console.log(a{});", " ^ a".repeat(links))));
    check(1990, 100_000, |links| in_main(&format!("var a = true; console.log({}a);", "!".repeat(links))));
    check(1990, 100_000, |links| in_main(&format!("var a = true; console.log(a{});", " && a".repeat(links))));
    check(1990, 100_000, |links| in_main(&format!("var a = vec2(1); console.log(a{});", ".yx".repeat(links))));
    check(1990, 100_000, |links| {
        in_main(&format!("var a = true; if a {{}}{}", " else if a { console.log(); }".repeat(links)))
    });
    check(1990, 100_000, |links| format!("const A = 1{};", " + 1".repeat(links)));
}

#[test]
fn a_chain_of_checked_operators_is_refused_past_what_can_nest() {
    check(100, 1000, |links| in_main(&format!("var a = 1.0; a = a{};", " + a".repeat(links))));
}

#[test]
fn call_depth() {
    check(255, 5000, |depth| {
        let calls: String = (0..depth).map(|index| format!("fn f{index}() {{ f{}(); }}\n", index + 1)).collect();
        format!("{} {calls} fn f{depth}() {{ console.log(); }}", in_main("f0();"))
    });
}

#[test]
fn declarations() {
    check(20_000, 100_001, |count| {
        (0..count).map(|index| format!("const c{index} = c{};\n", index + 1)).collect::<String>()
            + &format!("const c{count} = 1;")
    });
}

#[test]
fn one_logged_value() {
    fn nested(depth: usize, members: &str) -> String {
        let structs: String = (0..depth)
            .map(|index| format!("struct S{} {{ {} }}\n", index + 1, members.replace('T', &format!("S{index}"))))
            .collect();
        format!("alias S0 = u32; {structs} var<private> value: S{depth}; {}", in_main("console.log(value);"))
    }
    check(24, 25, |depth| nested(depth, "a: T"));
    check(11, 20, |depth| nested(depth, "a: T, b: T"));
    check(16_000_000, 17_000_000, |len| {
        format!("@group(0) @binding(0) var<storage> all: array<u32, {len}>; {}", in_main("console.log(all);"))
    });
    check(64, 65, |count| in_main(&format!("console.log({});", "1,".repeat(count))));
}

#[test]
fn guards_never_take_an_accepted_shader_past_nagas_nesting() {
    for depth in [38, 39, 60, 70] {
        let loops = "for (var i = 0; i != a; dbg_i32(i)) {".repeat(depth) + &"}".repeat(depth);
        let shader = instrument_wgsl(&in_main(&format!("var a = 1; {loops}")));
        assert!(shader.is_ok() || depth > 40);
        stacker::grow(64 << 20, || shader.iter().for_each(|shader| _ = crate::fixture::compile(shader)));
    }
}
