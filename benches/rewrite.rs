//! The time to rewrite a shader, beside naga's time to parse and validate it.

mod support;
#[path = "../tests/shared/vello.rs"]
mod vello;

use naga::valid::{Capabilities, ValidationFlags, Validator};
use support::{Group, size, time};
use wgsl_dbg::{Options, instrument_wgsl_with};

fn compare(title: &str, plain: &str, printing: &str, rounds: usize) {
    let naga = || {
        let module = naga::front::wgsl::parse_str(plain).unwrap();
        (Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module).unwrap(), module)
    };
    let rewrite = |source: &str, options: &Options| time(|| instrument_wgsl_with("bench", source, options).unwrap());
    let (default, checked) = (Options::default(), "check=all".parse().unwrap());
    let main = plain.find("fn main").unwrap();
    let one_print = plain[..main].to_owned() + &plain[main..].replacen('{', "{ console.log('start', 1u);", 1);
    Group::new(format!("{title}, {} bytes", plain.len()))
        .case("naga", || time(naga))
        .case("as it is, guarded", || rewrite(plain, &default))
        .case("one print", || rewrite(&one_print, &default))
        .case("a print in every function", || rewrite(printing, &default))
        .case("check=all", || rewrite(plain, &checked))
        .run(rounds);
}

/// One module of `copies` of a shader, each with its own names.
fn repeated(shader: &str, copies: usize) -> String {
    let declaration = regex::Regex::new(r"(?m)^(?:fn|const|struct|alias|var(?:<.*?>)?) (\w+)").unwrap();
    let names: Vec<_> = declaration.captures_iter(shader).map(|found| found[1].to_owned()).collect();
    // Members are renamed with them, which is harmless.
    let name = regex::Regex::new(&format!(r"\b({})\b", names.join("|"))).unwrap();
    (0..copies).map(|copy| name.replace_all(shader, format!("${{1}}_{copy}")).into_owned()).collect()
}

fn main() {
    let small = "@group(0) @binding(0) var<storage, read_write> values: array<u32>;
        var<workgroup> sums: array<u32, 256>;
        @compute @workgroup_size(256)
        fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
            var sum = 0u;
            if id.x < arrayLength(&values) { sum = values[id.x]; }
            sums[lane] = sum;
            for (var reach = 1u; reach < 256u; reach *= 2u) {
                workgroupBarrier();
                if lane >= reach { sum += sums[lane - reach]; }
                workgroupBarrier();
                sums[lane] = sum;
            }
            // PRINT
            if id.x < arrayLength(&values) { values[id.x] = sum; }
        }";
    compare("a prefix sum", small, &small.replace("// PRINT", "console.log(lane, sum);"), 201);

    let shaders = vello::shaders();
    for (name, plain, printing) in &shaders {
        if matches!(*name, "bbox_clear" | "backdrop_dyn" | "coarse" | "fine_area") {
            compare(&format!("vello's {name}"), plain, printing, 101);
        }
    }
    let (_, plain, printing) = shaders.iter().find(|(name, ..)| *name == "flatten").unwrap();
    for copies in size([2, 20], [1, 2]) {
        compare(
            &format!("{copies} copies of vello's flatten"),
            &repeated(plain, copies),
            &repeated(printing, copies),
            11,
        );
    }
}
