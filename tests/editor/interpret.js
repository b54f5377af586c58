// The peer of `cargo bench --bench steps`: prints the seconds that wgsl_reflect takes to step through a shader.

import { readFileSync } from "node:fs";
import { WgslDebug } from "wgsl_reflect/wgsl_reflect.module.js";

const [file, trips] = process.argv.slice(2);
const data = new Float32Array([Number(trips), 0]);
const debug = new WgslDebug(readFileSync(file, "utf8"));
const start = performance.now();
debug.debugWorkgroup("main", [0, 0, 0], 1, { 0: { 0: data } });
while (debug.stepNext(true));
if (!data[1]) throw new Error("the shader did not run");
console.log((performance.now() - start) / 1000);
