//! Random programs give the same results with the checks on, and a planted fault is found at its line.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use wgsl_dbg::Kind;

use super::fixture::Fixture;
use super::rig::Rig;
use super::seeded::seeded;

/// In a template, `F` stands for a float, `U` for a `u32`, `B` for a bool and `S` for a statement.
/// No template can fail, and `tick()` shows any change in the order or number of evaluations.
fn templates(kind: char) -> [&'static [&'static str]; 2] {
    match kind {
        'F' => [
            &["x", "v.y", "1.5", "2.0", "f32(tick() % 4u)", "(*p)[1]"],
            &[
                "(F + F)",
                "(F - F * F)",
                "(F / (abs(F) + 1.0))",
                "(F % 3)",
                "sqrt(abs(F))",
                "floats[U % 4u]",
                "v[U % 3u]",
                "(v * F + 1).x",
                "(2.0 / (v * v + 1.0) - F).z",
                "dot(v, vec3(F))",
                "select(F, F, B)",
                "(m * vec2(F))[U & 1u]",
                "mix(v, vec3(F), 0.25).y",
                "pow(abs(F) + 0.5, 0.5)",
            ],
        ],
        'U' => [
            &["n", "3u", "tick()", "data[5]"],
            &["(U + U)", "(U / (U | 1u))", "(U % (U | 2u))", "data[U % 64u]", "(vec2(U, 7u) / (U | 1u)).x", "u32(B)"],
        ],
        'B' => {
            [&["(n > 2u)", "(tick() % 2u == 0u)"], &["(B && B)", "(B || B)", "(F < F)", "(n < 4u && floats[n] > F)"]]
        }
        _ => [
            &[
                "n = U;",
                "x = clamp(F, -4.0, 4.0);",
                "n /= U | 1u;",
                "floats[tick() % 4u] *= sin(F);",
                "v.z -= sin(F) * 0.125;",
            ],
            &[
                "if B { S } else { S }",
                "for (var i = 0u; i < U % 3u; i++) { S }",
                "{ S S }",
                "v /= abs(F) + 1.0;",
                "for (var t = 0.0; t < 1.0; t += 0.5 + sin(F) * 0.125) { S }",
                "data[8u + U % 8u] %= U | 8u;",
                "switch U % 2u { case 0u { S } default { S } }",
                "v[tick() % 3u] += sin(F) * 0.125;",
            ],
        ],
    }
}

fn expand(kind: char, depth: u32, choices: &mut impl Iterator<Item = Index>) -> String {
    let template = *choices.next().unwrap().get(templates(kind)[usize::from(depth > 0)]);
    let part = |c: char| match c {
        'F' | 'U' | 'B' if kind == 'S' => expand(c, 2, choices),
        'F' | 'U' | 'B' | 'S' => expand(c, depth.saturating_sub(1), choices),
        _ => c.to_string(),
    };
    template.chars().map(part).collect()
}

fn program(statements: &[String]) -> String {
    format!(
        "@group(0) @binding(0) var<storage, read_write> data: array<u32>; var<private> ticks: u32; \
        fn tick() -> u32 {{ ticks++; return ticks; }} \
        @compute @workgroup_size(1) fn main() {{ \
        var n = data[2]; var x = f32(data[1]); var v = vec3(x, -2.0, 0.5); var floats = array(x, 0.0, 3.0, -x); \
        let m = mat2x2(x, 2.0, 0.0, 1.0); let p = &floats;
        {}
        let results = array(x, v.x, v.y, v.z, floats[0], floats[1], floats[2], floats[3]);
        for (var i = 0; i < 8; i++) {{ data[20 + i] = bitcast<u32>(results[i]); }}
        data[30] = n; data[31] = ticks; }}",
        statements.join("\n")
    )
}

#[test]
fn checks_only_observe_and_find_a_planted_fault() {
    let rig = Rig::new();
    let faults = vec![
        (Kind::Bounds, "_ = floats[data[4]];"),
        (Kind::Bounds, "_ = 1.0 + m[1][data[2]];"),
        (Kind::Division, "n += 5u / data[0];"),
        (Kind::Division, "n %= data[0];"),
        (Kind::Nan, "_ = v * log(f32(data[0])) + 1.0;"),
        (Kind::Nan, "_ = x + exp(f32(data[60]) * 9.0);"),
    ];
    proptest!(seeded(10), |(choices in vec(any::<Index>(), 199), (kind, fault) in select(faults), at in 0..6usize)| {
        let mut choices = choices.iter().copied().cycle();
        let mut statements: Vec<_> = (0..5).map(|index| expand('S', index % 3, &mut choices)).collect();
        statements.insert(at, fault.to_owned());
        let fixture = Fixture::new("generated", &program(&statements));
        let checked = rig.run(&fixture.clone().with("check=all"));
        prop_assert_eq!(checked.results, rig.run(&fixture.clone().with("off")).results, "{}", fixture.source);
        let found: Vec<_> = checked.log.records().map(|record| (record.kind(), record.line())).collect();
        prop_assert_eq!(found, [(kind, at as u32 + 2)], "{}\n{}", checked.log, fixture.source);
    });
}
