//! What the TypeScript side does for us.

use wasm_bindgen::prelude::*;
use wgsl_dbg::engine::{BufferUse, Fetch, Op};

#[wasm_bindgen(typescript_custom_section)]
const GPU: &str = r#"
/** Runs the engine's operations on one device. The numbers are the engine's names for its objects. */
export interface Gpu {
    createBuffer(buffer: number, size: number, usage: number): void;
    destroyBuffer(buffer: number): void;
    createQuerySet(set: number, count: number): void;
    destroyQuerySet(set: number): void;
    write(buffer: number, offset: number, words: Uint32Array): void;
    forgetSlots(buffer: number): void;
    unmap(buffer: number): void;
    resolve(set: number, first: number, count: number, to: number): void;
    copy(from: number, offset: number, size: number, to: number, toOffset: number): void;
    /** Submits the resolves and copies since the last call, and maps `staging`. */
    submitFetch(staging: number, size: number): void;
}"#;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "Gpu")]
    pub type Gpu;
    #[wasm_bindgen(method, js_name = createBuffer)]
    fn create_buffer(this: &Gpu, buffer: u32, size: f64, usage: u32);
    #[wasm_bindgen(method, js_name = destroyBuffer)]
    fn destroy_buffer(this: &Gpu, buffer: u32);
    #[wasm_bindgen(method, js_name = createQuerySet)]
    fn create_query_set(this: &Gpu, set: u32, count: u32);
    #[wasm_bindgen(method, js_name = destroyQuerySet)]
    fn destroy_query_set(this: &Gpu, set: u32);
    #[wasm_bindgen(method)]
    fn write(this: &Gpu, buffer: u32, offset: f64, words: &[u32]);
    #[wasm_bindgen(method, js_name = forgetSlots)]
    fn forget_slots(this: &Gpu, buffer: u32);
    #[wasm_bindgen(method)]
    fn unmap(this: &Gpu, buffer: u32);
    #[wasm_bindgen(method)]
    fn resolve(this: &Gpu, set: u32, first: u32, count: u32, to: u32);
    #[wasm_bindgen(method)]
    fn copy(this: &Gpu, from: u32, offset: f64, size: f64, to: u32, to_offset: f64);
    #[wasm_bindgen(method, js_name = submitFetch)]
    fn submit_fetch(this: &Gpu, staging: u32, size: f64);

    #[wasm_bindgen(js_namespace = performance, js_name = now)]
    fn now_ms() -> f64;
}

/// The time on the page's own clock, `performance.now()`.
pub fn now_ns() -> u64 {
    (now_ms() * 1e6) as u64
}

/// The names of `GPUBufferUsage`'s flags, from the lowest bit.
pub const BUFFER_USAGES: &[&str] = &[
    "MAP_READ",
    "MAP_WRITE",
    "COPY_SRC",
    "COPY_DST",
    "INDEX",
    "VERTEX",
    "UNIFORM",
    "STORAGE",
    "INDIRECT",
    "QUERY_RESOLVE",
];

fn flags(usage: BufferUse) -> u32 {
    let wanted: &[&str] = match usage {
        BufferUse::Log => &["STORAGE", "COPY_SRC", "COPY_DST"],
        BufferUse::Timestamps => &["QUERY_RESOLVE", "COPY_SRC"],
        BufferUse::Staging => &["MAP_READ", "COPY_DST"],
    };
    (0..).zip(BUFFER_USAGES).filter(|(_, name)| wanted.contains(name)).map(|(bit, _)| 1 << bit).sum()
}

impl Gpu {
    pub fn run(&self, op: Op) {
        match op {
            Op::CreateBuffer { buffer, size, usage } => self.create_buffer(buffer.0, size as f64, flags(usage)),
            Op::DestroyBuffer { buffer } => self.destroy_buffer(buffer.0),
            Op::CreateQuerySet { set, count } => self.create_query_set(set.0, count),
            Op::DestroyQuerySet { set } => self.destroy_query_set(set.0),
            Op::Write { buffer, offset, words } => self.write(buffer.0, offset as f64, &words),
            Op::ForgetSlots { buffer } => self.forget_slots(buffer.0),
            Op::Unmap { buffer } => self.unmap(buffer.0),
        }
    }

    pub fn fetch(&self, fetch: Fetch) {
        for resolve in fetch.resolves {
            self.resolve(resolve.set.0, resolve.queries.start, resolve.queries.len() as u32, resolve.to.0);
        }
        for copy in fetch.copies {
            let size = copy.bytes.end - copy.bytes.start;
            self.copy(copy.from.0, copy.bytes.start as f64, size as f64, fetch.staging.0, copy.to as f64);
        }
        self.submit_fetch(fetch.staging.0, fetch.size as f64);
    }
}
