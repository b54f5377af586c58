//! Logs that several tests share.

use std::sync::Arc;

use serde_json::json;
use wgsl_dbg::Log;
use wgsl_dbg::profile::*;
use wgsl_dbg::record::{Buffer, Scalar, Shape};

use crate::builder::{Builder, timed};

const STEP: &str = r#"@compute @workgroup_size(4)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let speed = f32(id.x) / 2.0;
    console.log("speed", speed);
    console.warn("bits=%04x", id.x);
    console.assert(speed < 9.0, speed);
}
"#;

const SHADE: &str = r#"@fragment
fn main(@builtin(position) at: vec4f) -> @location(0) vec4f {
    let uv = at.xy / 4.0;
    console.debug("uv", uv);
    return vec4f(uv, 0.0, 1.0);
}
"#;

/// Two frames, each a dispatch of 4 and then a draw of 4 × 4 pixels, with a failure, a NaN and a leak.
///
/// `speed` is `x / 2 + 10 * frame`. `uv` is `(x + 10 * frame, y)`, but for a NaN at pixel 3,0.
pub fn frames() -> Log {
    let mut builder = Builder::new();
    builder.shader("step.wgsl", STEP, "").shader("shade.wgsl", SHADE, "");
    for frame in 0..2 {
        let start = 1_000_000 + 16_000_000 * u64::from(frame);
        builder.using(0).pass("simulate", json!({ "frame": frame, "timing": timed(start, 250_000) })).command();
        for x in 0..4 {
            let speed = (x as f32 / 2.0 + 10.0 * frame as f32).to_bits();
            builder.record("\"speed\"", &[x, 0, 0], &[speed]).record("bits=", &[x, 0, 0], &[250 + x]);
            if (frame, x) == (1, 3) {
                builder.record("assert", &[x, 0, 0], &[speed]);
            }
        }
        let fields = json!({ "frame": frame, "type": "render", "timing": timed(start + 200_000, 1_500_000) });
        builder.using(1).pass("draw", fields).command();
        for (y, x) in (0..16).map(|pixel| (pixel / 4, pixel % 4)) {
            let u = if (x, y) == (3, 0) { f32::NAN } else { (x + 10 * frame) as f32 };
            builder.record("debug", &[x, y], &[u.to_bits(), (y as f32).to_bits()]);
        }
    }
    let mut log = builder.dropped("debug", 7).using(0).dropped("assert", 99).log();
    log.profile = profile("particles");
    log
}

/// 40 × 1 × 2 invocations that each log `x + 100 * trip + 1000 * z` three times, but for one NaN on a second trip.
pub fn loops() -> Log {
    let source = "@compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) {
        dbg_init(-i32(id.x));
        for (var trip = 0u; trip < 3u; trip++) {
            dbg_f32m(1, f32(id.x + 100u * trip + 1000u * id.z)); // depth
        }
    }";
    let mut builder = Builder::new();
    builder.shader("loop.wgsl", source, "").pass("loop", json!({})).command();
    for (z, x, trip) in (0..240).map(|call| (call / 120, call / 3 % 40, call % 3)) {
        let depth = if (z, x, trip) == (0, 5, 1) { f32::NAN } else { (x + 100 * trip + 1000 * z) as f32 };
        builder.marked("depth", &[x, 0, z], Some(-i64::from(x)), Some(1), &[depth.to_bits()]);
    }
    builder.log()
}

pub const LONG_PATH: &str = "some/very/long/path/to/the/shaders/of/a/project/line.wgsl";

/// Passes that are each hard for the page in one way. A value is its invocation's x, or its call's number.
pub fn awkward() -> Log {
    let source = "@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {
        console.log(\"x\", f32(id.x));
        console.warn(\"same\");
        console.assert(id.x < 200u, id.x);
    }";
    let mut builder = Builder::new();
    builder.shader(LONG_PATH, source, "").shader("plane.wgsl", &source.replace("(64)", "(8, 8)"), "").using(0);
    let log = |builder: &mut Builder, id: [u32; 3], value: f32| _ = builder.record("log", &id, &[value.to_bits()]);
    builder.pass("wide", json!({})).command();
    for x in 0..1024 {
        log(&mut builder, [x, 0, 0], x as f32);
        if (200..203).contains(&x) {
            builder.record("assert", &[x, 0, 0], &[x]);
        }
    }
    builder.pass("narrow", json!({})).command();
    (0..256).for_each(|x| log(&mut builder, [x, 0, 0], x as f32));
    builder.pass("sparse", json!({})).command();
    for id in [[0, 0, 0], [1000, 500, 0], [1999, 999, 0], [5, 5, 3]] {
        log(&mut builder, id, if id[2] == 3 { f32::NAN } else { id[0] as f32 });
    }
    builder.pass("folded", json!({})).command();
    for (x, y) in [(16, 5), (17, 5), (0, 6)] {
        builder.record("warn", &[x, y, 0], &[]);
    }
    log(&mut builder, [1, 6, 0], 1.0);
    builder.pass("counted", json!({}));
    builder.pass("loop", json!({})).command();
    (1..=300).for_each(|call| log(&mut builder, [0, 0, 0], call as f32));
    builder.using(1).pass("row", json!({})).command();
    (0..64).for_each(|x| log(&mut builder, [x, 0, 0], x as f32));
    builder.line("dropped", json!({ "shader_index": 0, "site": 2, "pass": 4, "count": 934 })).log()
}

const INCLUDED: &str = r#"// dbg: line 40 lib/tile.wgsl
fn store(i: u32) {
    console.log("store", i);
}
// dbg: line 7 main.wgsl
@compute @workgroup_size(2)
fn main(@builtin(local_invocation_index) i: u32) {
    console.log("load", i);
    store(i);
}
"#;

/// A shader made of two files. Its load races with its store, and its store warns of a race with itself.
pub fn places() -> Log {
    let mut builder = Builder::new();
    builder.edited_shader("linked", INCLUDED, "counts", |shader| {
        for site in shader["sites"].as_array_mut().unwrap().iter_mut().filter(|site| site["kind"] == "log") {
            let (level, access) = if site["function"] == "store" { ("warn", "written") } else { ("error", "read") };
            let here = format!("] is {access} here and ");
            let pieces = json!([
                { "text": "tile[" }, { "value": null }, { "text": here },
                "otheraccess", { "text": " by " }, "otherinvocation", { "text": " at " }, "otherplace",
            ]);
            let race = json!({ "kind": "race", "level": level, "access": access, "has_other": true, "pieces": pieces });
            site.as_object_mut().unwrap().extend(race.as_object().unwrap().clone());
        }
    });
    let store = builder.site("\"store") as u32;
    builder.pass("reduce", json!({})).command();
    builder.record("\"load", &[0, 0, 0], &[5, store, 1, 0, 0]).record("\"store", &[1, 0, 0], &[6, store, 0, 0, 0]);
    for block in ["\"load", "\"store"].map(|text| builder.site(text) - 1) {
        builder.line("count", json!({ "shader_index": 0, "site": block, "count": 2 }));
    }
    builder.line("dropped", json!({ "shader_index": 0, "site": store, "pass": 0, "count": 3 })).log()
}

pub const HOSTILE: &str =
    "</script><img src=x onerror=\"document.title='run'\"> a|b `c` \"d\" \\\n\r\x1b[2J\u{9b}\u{202e}";

/// A log with [`HOSTILE`] wherever a user's text can stand.
pub fn hostile() -> Log {
    let source = "// </script><!-- <script> \x1b[2J\n\
        @compute @workgroup_size(1) fn main() {\n\
            console.log(\"</script><img src=x> ``` \x01\x04\x1b[2J\\n| second line\", 7u);\n\
            console.assert(false, \"<b>|\");\n\
        }";
    let mut builder = Builder::new();
    builder.shader(HOSTILE, source, "").pass(HOSTILE, json!({ "timing": timed(0, 5) })).command();
    builder.record("log", &[0, 0, 0], &[7]).record("assert", &[0, 0, 0], &[]).dropped("log", 1);
    let mut log = builder.line("note", json!({ "message": HOSTILE })).log();
    log.push_buffer(Buffer::new(HOSTILE, Shape::Scalar(Scalar::U32), &[1, 0, 0, 0]).unwrap());
    log.profile = profile(HOSTILE);
    Arc::make_mut(log.profile.adapter.as_mut().unwrap()).name = HOSTILE.into();
    log
}

fn profile(label: &str) -> Profile {
    let stats = |ns| Stats { count: 2, min_ns: ns, mean_ns: ns, max_ns: ns, p50_ns: ns, p95_ns: ns, p99_ns: ns };
    let buffer = Allocation {
        label: label.into(),
        category: Category::Buffer,
        bytes: 2048,
        usage: "COPY_DST | STORAGE".into(),
        frame: 0,
        texture: None,
    };
    let layout = TextureLayout { format: "Rgba8Unorm".into(), size: [4, 4, 1], dimensions: 2, mips: 1, samples: 4 };
    let target = Allocation {
        label: "screen".into(),
        category: Category::RenderTarget,
        bytes: 256,
        usage: "RENDER_ATTACHMENT".into(),
        frame: 0,
        texture: Some(layout),
    };
    let sample = |frame: u64| Sample {
        at_ns: 16_000_000 * (frame + 1),
        frame,
        frame_ns: Some(16_000_000),
        buffer_bytes: 2048 * (frame + 1),
        texture_bytes: 256,
    };
    Profile {
        adapter: Some(Arc::new(Adapter {
            name: "Test GPU".into(),
            backend: "vulkan".into(),
            device_type: "DiscreteGpu".into(),
            driver: "test 1.0".into(),
            features: vec!["TIMESTAMP_QUERY".into()],
            limits: [("max_bind_groups".into(), 4)].into(),
        })),
        frames: Some(Frames { last_ns: 16_000_000, fps: 62.5, time: stats(16_000_000) }),
        passes: Arc::new(vec![PassStats { label: "simulate".into(), instrumented: true, gpu: stats(250_000) }]),
        memory: Arc::new(Memory {
            totals: MemoryTotals {
                buffers: 2,
                buffer_bytes: 4096,
                textures: 1,
                texture_bytes: 256,
                peak_bytes: 4352,
                debugger_bytes: 64 << 20,
            },
            allocations: [buffer.clone(), buffer, target].map(Arc::new).into(),
            leaks: vec![Leak { label: label.into(), count: 2, bytes: 4096, grown_bytes: 2048, frames: 2 }],
            allocator: None,
        }),
        timeline: Arc::new(vec![sample(0), sample(1)]),
    }
}

/// `count` invocations that each print an id and two numbers of random bits, which do not compress.
pub fn flood(count: u32) -> Log {
    let source = "@compute @workgroup_size(256) fn main(@builtin(global_invocation_id) id: vec3u) {
        console.log(\"hello\", id.x, i32(id.x), f32(id.x));
    }";
    let mut builder = Builder::new();
    builder.shader("flood.wgsl", source, "").pass("flood", json!({})).command();
    for x in 0..count {
        let [a, b] = [1, 2].map(|round| (0..3).fold(x + round * count, |h, _| (h ^ h >> 15).wrapping_mul(0x2c1b_3c6d)));
        builder.record("hello", &[x, 0, 0], &[x, a, (b as f32 / u32::MAX as f32).to_bits()]);
    }
    builder.log()
}
