//! Errors and settings go by the user's own files and names.

use wgsl_dbg::{Instrumented, Kind, ShaderError, instrument_wgsl_with};

const LINKED: &str = "// dbg: line 40 lib/noise.wgsl
struct lib_noise_Cell { id: u32 }
fn lib_noise_hash(i: u32) -> u32 {
    let cell = lib_noise_Cell(100u / i);
    return cell.id;
}
// dbg: line 7 main.wgsl
@compute @workgroup_size(1) fn main(@builtin(local_invocation_index) i: u32) {
    let sum = lib_noise_hash(i) + 1u; console.log(lib_noise_hash(sum) / i);
}
// dbg: name lib_noise_hash hash
// dbg: name lib_noise_Cell Cell
";

fn rewrite(source: &str, settings: &str) -> Result<Instrumented, ShaderError> {
    instrument_wgsl_with("linked", source, &settings.parse().unwrap())
}

fn sites(settings: &str) -> Vec<(Kind, String)> {
    let rewritten = rewrite(LINKED, settings).unwrap();
    assert_eq!(rewritten.warnings(), [""; 0]);
    let shader = rewritten.shader();
    let mut sites: Vec<_> = shader
        .sites()
        .iter()
        .map(|site| (site.kind, format!("{} in {}", shader.locate(site), site.function)))
        .collect();
    sites.sort();
    sites
}

#[test]
fn shader_chooses_among_the_files() {
    let [noise, main] = ["lib/noise.wgsl:42 in hash", "main.wgsl:8 in main"].map(String::from);
    assert_eq!(sites("check=division shader=noise"), [(Kind::Division, noise)]);
    assert_eq!(sites("check=division shader=^main"), [(Kind::Log, main.clone()), (Kind::Division, main)]);
}

#[test]
fn a_watch_and_a_print_use_the_names_as_written() {
    let rewritten = rewrite(LINKED, "watch=hash.cell").unwrap();
    let [watch, print] = rewritten.shader().sites() else { panic!("{:?}", rewritten.shader().sites()) };
    assert!(matches!(&watch.shapes[0], wgsl_dbg::record::Shape::Struct { name, .. } if name == "Cell"));
    let at = rewritten.shader().locate(print);
    assert_eq!((print.names[0].as_str(), at.column, at.end_column), ("hash(sum) / i", 29, 55));
    let warnings = rewrite(LINKED, "watch=hash.cel").unwrap().warnings();
    assert!(warnings[0].contains("did you mean hash.cell"), "{warnings:?}");
}

#[test]
fn an_error_shows_the_users_file_line_and_names() {
    let error = rewrite(&LINKED.replace("+ 1u;", "+ nowhere;"), "").unwrap_err();
    assert_eq!((error.place(), error.line()), ("main.wgsl:8", 9));
    let shown = error.to_string();
    assert!(shown.contains("main.wgsl:8:25\n") && shown.contains("8 │     let sum = hash(i) + nowhere;"), "{shown}");
    assert!(shown.contains(&format!("│ {}^^^^^^^", " ".repeat(24))), "{shown}");
}

#[test]
fn a_malformed_marker_gets_a_warning() {
    let warnings = rewrite(&LINKED.replace("line 7 main", "line seven main"), "").unwrap().warnings();
    assert_eq!(warnings, ["lib/noise.wgsl:45: this comment is ignored; write `// dbg: line N FILE`"]);
}
