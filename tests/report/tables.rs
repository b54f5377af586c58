//! The table and the summary, against answers worked out by hand.

use insta::assert_snapshot;
use serde_json::json;
use wgsl_dbg::report::Format;

use crate::builder::Builder;
use crate::view;

fn dispatch(body: &str) -> Builder {
    let source = format!(
        "enable wgpu_f64; struct Hit {{ id: u32, at: vec2f }} @compute @workgroup_size(1) fn main() {{\n{body}\n}}"
    );
    let mut builder = Builder::new();
    builder.shader("a.wgsl", &source, "").pass("work", json!({})).command();
    builder
}

#[test]
fn only_equal_neighbours_of_one_dispatch_fold() {
    let mut builder = dispatch("let n = 1u; console.log(\"n\", n);\nconsole.log(\"odd\");");
    for (x, n) in (0..).zip([5, 5, 5, 6, 5, 5]) {
        builder.record("\"n\"", &[x, 0, 0], &[n]);
    }
    builder.record("odd", &[5, 0, 0], &[]).command().record("\"n\"", &[0, 0, 0], &[5]).record("odd", &[0, 0, 0], &[]);
    assert_snapshot!(view(&builder.log(), Format::Table), @r#"
    -- pass 0 "work"
                                        a.wgsl:2  a.wgsl:3
    dispatch  invocation          rows  n         message
    0         [0,0,0] to [2,0,0]  3     5
    0         [3,0,0]                   6
    0         [4,0,0]                   5
    0         [5,0,0]                   5         odd
    1         [0,0,0]                   5         odd
    "#);
}

#[test]
fn a_loop_reads_downwards_and_each_pass_has_a_table() {
    let mut builder = dispatch("let i = 1u; console.log(\"i\", i);\nconsole.log(\"sum=%u of %u\", i, i);");
    for x in 0..2 {
        for i in 0..3 {
            builder.record("\"i\"", &[x, 0, 0], &[i]);
        }
        builder.record("sum", &[x, 0, 0], &[3, 3]);
    }
    builder.pass("silent", json!({})).pass("again", json!({})).command().record("\"i\"", &[9, 1, 0], &[4]);
    assert_snapshot!(view(&builder.dropped("sum", 2).log(), Format::Table), @r#"
    -- pass 0 "work"
                              a.wgsl:2  a.wgsl:3
    invocation          rows  i         i, i
    [0,0,0] to [1,0,0]  2     0         sum=3 of 3
                              1
                              2

    -- pass 2 "again"
                a.wgsl:2
    invocation  i
    [9,1,0]     4
    a.wgsl:3 dropped: 2 records not kept: the log was full; log_size=3MiB would have been enough
    "#);
}

#[test]
fn units_go_down_and_a_mark_has_one_column_for_all_its_sites() {
    let mut builder = dispatch("dbg_init(0);\ndbg_u32m(1, 10u); // speed\ndbg_u32m(1, 20u);\ndbg_u32m(0, 30u);");
    builder.marked("10u", &[0, 0, 0], Some(7), Some(1), &[70]).marked("30u", &[0, 0, 0], Some(7), Some(0), &[1]);
    builder.marked("20u", &[1, 0, 0], Some(-2), Some(1), &[20]).marked("20u", &[2, 0, 0], Some(7), Some(1), &[71]);
    assert_snapshot!(view(&builder.log(), Format::Table), @r#"
    -- pass 0 "work"
          a.wgsl:5  2 sites
    unit  mark 0    speed
    -2              20
    7     1         70
                    71
    "#);
}

#[test]
fn endless_marks_share_a_column_and_none_is_lost() {
    let mut builder = dispatch("var m = 0u; dbg_u32m(m, 1u);");
    for mark in 0..500 {
        builder.marked("dbg_", &[mark, 0, 0], None, Some(mark.into()), &[1]);
    }
    let table = view(&builder.log(), Format::Table);
    let titles = table.lines().nth(2).unwrap();
    assert!(titles.ends_with("mark 63   other marks"), "{titles}");
    assert_eq!(table.lines().count(), 3 + 500);
    assert!(table.ends_with(" mark 499 = 1\n"));
}

#[test]
fn the_summary_splits_members_pools_elements_and_leaves_nans_out() {
    let mut builder = dispatch(
        "var hit: Hit; console.log(hit);\nvar a: array<i32, 4>; console.log(a[1:]);\nconsole.log(\"here\");\n\
         console.assert(hit.id > 0u);",
    );
    for (x, (u, v)) in (0..).zip([(1.0, f32::NAN), (f32::NAN, f32::NAN), (-0.5, f32::NAN)]) {
        builder.record("log(hit)", &[x, 0, 0], &[x * x, f32::to_bits(u), v.to_bits()]).record("here", &[x, 0, 0], &[]);
    }
    builder.record("a[1:]", &[3, 0, 0], &[3, -4i32 as u32, 1, 9]).record("assert", &[3, 0, 0], &[]);
    assert_snapshot!(view(&builder.dropped("assert", 40).log(), Format::Summary), @r"
    site      value                        count   min  max      mean  NaNs
    a.wgsl:5  error (assert): hit.id > 0u     41     -    -         -     -
    a.wgsl:2  hit.id                           3     0    4  1.666667     0
    a.wgsl:2  hit.at.x                         3  -0.5  1.0      0.25     1
    a.wgsl:2  hit.at.y                         3     -    -         -     3
    a.wgsl:3  a[1:][*]                         3    -4    9       2.0     0
    a.wgsl:4  here                             3     -    -         -     -
    a.wgsl:5 dropped: 40 more assert failures here
    ");
}

#[test]
fn the_summary_is_exact_at_the_ends_of_wide_types() {
    let mut builder = dispatch("var n: u64; var x: f64; var y: f32; console.log(n, x, y);");
    let words = |n: u64, x: f64, y: f32| {
        [n as u32, (n >> 32) as u32, x.to_bits() as u32, (x.to_bits() >> 32) as u32, y.to_bits()]
    };
    builder.record("log", &[0, 0, 0], &words(u64::MAX, 1.5e308, 1.0));
    builder.record("log", &[1, 0, 0], &words(u64::MAX - 1, 1.7e308, f32::INFINITY));
    assert_snapshot!(view(&builder.log(), Format::Summary), @r"
    site      value  count                   min                   max                  mean  NaNs
    a.wgsl:2  n          2  18446744073709551614  18446744073709551615  18446744073709551615     0
    a.wgsl:2  x          2              1.5e+308              1.7e+308              1.6e+308     0
    a.wgsl:2  y          2                   1.0                   inf                   inf     0
    ");
}

#[test]
fn a_mean_lies_between_its_minimum_and_maximum() {
    let mut builder = dispatch("var n: u32; var x: f32; console.log(n, n, x, x, x);");
    for i in 0..3 {
        let floats = [0.1, 1.0 + f32::EPSILON * (1 + i) as f32, 16_777_216.0 + 2.0 * i as f32].map(f32::to_bits);
        builder.record("log", &[i, 0, 0], &[[u32::MAX - i, 16_777_217 + i].as_slice(), &floats].concat());
    }
    let summary = view(&builder.log(), Format::Summary);
    let means: Vec<_> = summary.lines().skip(1).map(|row| row.split_whitespace().nth(5).unwrap()).collect();
    assert_eq!(means, ["4294967294.0", "16777218.0", "0.1", "1.0000002", "16777218.0"]);
}

#[test]
fn every_view_for_people_says_that_a_dispatch_hung() {
    let mut builder = dispatch("console.log(1u);");
    let log = builder.line("command", json!({ "index": 1, "pipeline": 0, "hung": true })).log();
    for format in ["text", "table", "summary", "counts", "report", "markdown", "json", "trace"] {
        assert!(view(&log, format.parse().unwrap()).contains("not to be trusted"), "{format}");
    }
}
