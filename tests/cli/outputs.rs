//! What the program writes, and what it must not.

use std::fs;

use png::{BitDepth, ColorType};

use crate::support::{assert_holds, compute, finish, shader};

const COUNTER: &str = "@group(0) @binding(0) var<storage, read_write> o: array<u32, 2>;
    @group(0) @binding(1) var t: texture_storage_2d<r32float, read_write>;";

#[test]
fn no_spelling_of_a_path_lets_an_output_replace_an_input() {
    let folder = compute(COUNTER, "o[0] += 1u; textureStore(t, vec2(0), vec4(1.0));");
    folder.write("in.json", "[1,2]");
    folder.write_png("in.png", 1, ColorType::Grayscale, BitDepth::Eight, &[7]);
    fs::create_dir(folder.path("sub")).unwrap();
    fs::hard_link(folder.path("in.json"), folder.path("hard.json")).unwrap();
    let mut spellings = ["in.json", "./in.json", "sub/../in.json", "hard.json"].map(String::from).to_vec();
    spellings.push(folder.path("in.json").display().to_string());
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("in.json", folder.path("soft.json")).unwrap();
        spellings.push("soft.json".into());
    }
    for path in spellings {
        for output in [format!("--set report={path} --set report=b.txt"), format!("--save o={path}")] {
            folder.refuses(&[(&format!("--buffer o=@in.json {output}"), "would replace the input in.json")]);
        }
    }
    folder.refuses(&[
        ("--texture t=@in.png --save in.png", "would replace the input in.png"),
        ("--save o=new.json --set report=sub/../new.json", "two outputs"),
    ]);
    assert_eq!(fs::read_to_string(folder.path("in.json")).unwrap(), "[1,2]");

    fs::copy(folder.path("s.wgsl"), folder.path("s.txt")).unwrap();
    finish(folder.program("run s.txt").env("WGSL_DBG", "report=s.txt")).with_status(2);
    finish(folder.program("run - --set report=s.txt").stdin(fs::File::open(folder.path("s.txt")).unwrap()))
        .with_status(2);
    assert_eq!(fs::read(folder.path("s.txt")).unwrap(), fs::read(folder.path("s.wgsl")).unwrap());
    folder.run("--set report=c.jsonl").with_status(0);
    assert_holds(&finish(&mut folder.program("view c.jsonl -o ./c.jsonl")).with_status(2).stderr, "would replace");
}

#[test]
fn a_failure_is_told_whatever_the_format() {
    let folder = compute("", r#"console.assert(false, "boom");"#);
    for format in ["lcov", "counts", "html", "trace", "table"] {
        assert_holds(&folder.run(&format!("--set counts --format {format}")).with_status(1).stderr, "boom");
    }
    assert!(!folder.run("--set report=a.jsonl --set report=b.json").with_status(1).stderr.contains("boom"));
    assert_holds(&fs::read_to_string(folder.path("b.json")).unwrap(), "boom");
    assert_holds(&finish(&mut folder.program("view a.jsonl -o a.html")).with_status(1).stderr, "boom");
}

#[test]
fn a_capture_opens_in_utf_16() {
    let folder = compute("", r#"console.log("é", 1);"#);
    let capture = folder.run("--format capture").with_status(0).stdout;
    for encode in [u16::to_le_bytes, u16::to_be_bytes] {
        folder.write("c.jsonl", format!("\u{feff}{capture}").encode_utf16().flat_map(encode).collect::<Vec<_>>());
        assert_holds(&finish(&mut folder.program("view c.jsonl")).with_status(0).stdout, "[0,0,0] é 1\n");
    }
}

#[test]
fn a_drawn_image_counts_the_values_that_do_not_fit() {
    let folder = shader(
        "@fragment fn main(@builtin(position) p: vec4f) -> @location(1) vec4f { return vec4(2.0, -1.0, sqrt(-p.x), 1.0); }",
    );
    for save in ["out.png", "1=out.png"] {
        assert_holds(&folder.run(&format!("--size 2x1 --save {save}")).with_status(0).stderr, "6 values did not fit");
        assert_eq!(folder.read_png("out.png").1, [[255, 0, 0, 255]; 2]);
    }
}

#[test]
fn an_integer_texture_gets_the_samples_of_a_shallow_png() {
    let folder =
        compute("@group(0) @binding(0) var t: texture_2d<u32>;", "console.log(textureLoad(t, vec2(1, 0), 0).x);");
    for (depth, width, byte, sample) in
        [(BitDepth::Four, 2, 0x03, "3"), (BitDepth::Two, 4, 0b0010_0000, "2"), (BitDepth::One, 8, 0b0100_0000, "1")]
    {
        folder.write_png("in.png", width, ColorType::Grayscale, depth, &[byte]);
        assert_eq!(folder.messages("--texture t=@in.png"), [sample]);
    }
}
