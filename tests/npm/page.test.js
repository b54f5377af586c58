// The package in Chromium: the ways in, the console, frames, the overlay and the playground.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";
import { start, until } from "../page/site.js";

const HELPERS = `import { COVER, FORMAT, Program, kernel } from "/tests/npm/program.js";`;
const HEAD = '<!doctype html><link rel="icon" href="data:,">';
const site = await start(fileURLToPath(new URL("../../", import.meta.url)), {
  // The page's own script asks for its adapter at once, before any module can have run.
  "/tag.html": `${HEAD}<script src="/js/dist/script.js" data-settings="invocation=1"></script>
    <script>const early = navigator.gpu.requestAdapter();</script>
    <script type="module">${HELPERS}
      const gpu = new Program(await (await early).requestDevice());
      gpu.dispatch(gpu.compute(kernel("console.debug(id.x); console.log(id.xy); console.warn('<b>'); console.error('e');")), [2, 1]);
    </script>`,
  "/import.html": `${HEAD}<script type="module">import "/js/dist/auto.js"; ${HELPERS}
      const gpu = await Program.open(navigator.gpu);
      gpu.dispatch(gpu.compute(kernel("console.log('imported');")));
    </script>`,
  "/frames.html": `${HEAD}<canvas width="8" height="4" style="width: 160px; height: 80px; padding: 10px; border: 5px solid"></canvas>
    <script type="module">import { attach } from "/js/dist/index.js"; ${HELPERS}
      const dbg = await attach(navigator.gpu, "pixel=100,100");
      const gpu = await Program.open(navigator.gpu);
      const context = document.querySelector("canvas").getContext("webgpu");
      context.configure({ device: gpu.device, format: FORMAT });
      const pipeline = gpu.render(COVER + \`@fragment fn paint(@builtin(position) at: vec4f) -> @location(0) vec4f {
        console.log(at.xy); console.assert(at.x + at.y > 1.0, "<i>corner</i>"); return vec4f(1.0); }\`);
      const kept = gpu.buffer(Array(1 << 18).fill(0));
      window.frame = () => new Promise(requestAnimationFrame).then(() => {
        gpu.run(() => {}, "before");
        gpu.draw((pass) => (pass.setPipeline(pipeline), pass.draw(3)), undefined, context.getCurrentTexture());
      });
      Object.assign(window, { dbg, kept });
    </script>`,
});
after(() => site.stop());

function pageTest(name, path, body, prepare = undefined) {
  test(name, { timeout: 300_000 }, async (context) => {
    const { page, lines } = await site.open(path, prepare);
    context.after(() => page.close());
    await body(page, lines).catch((error) => {
      context.diagnostic(JSON.stringify(lines.slice(0, 5)));
      throw error;
    });
  });
}

const ours = (lines) => lines.filter(([, text]) => text.startsWith("test.wgsl"));

pageTest("a script tag attaches, and messages reach the console at their levels, with objects", "tag.html", async (page, lines) => {
  await until(() => ours(lines).length >= 4);
  assert.deepEqual(ours(lines), [
    ["debug", "test.wgsl:1 [1,0,0] debug: 1"],
    ["log", "test.wgsl:1 [1,0,0] (1, 0) [1, 0]"],
    ["warning", "test.wgsl:1 [1,0,0] warn: <b>"],
    ["error", "test.wgsl:1 [1,0,0] error: e"],
  ]);
  assert.equal(await page.evaluate(async () => (await wgslDbg.read()).records.length), 4);
});

pageTest("one import attaches", "import.html", async (_, lines) => {
  await until(() => ours(lines).length >= 1);
  assert.deepEqual(ours(lines), [["log", "test.wgsl:1 [0,0,0] imported"]]);
});

pageTest("a canvas ends frames, and the overlay shows figures and picks a pixel", "frames.html", async (page) => {
  await page.waitForFunction(() => window.dbg);
  const run = (frames) =>
    page.evaluate(async (frames) => {
      dbg.poll();
      while (frames--) await frame();
      const { passes, records } = await dbg.read();
      return { frames: passes.map((pass) => pass.frame), prints: records.filter(({ kind }) => kind === "log").map(({ message }) => message) };
    }, frames);
  assert.deepEqual(await run(3), { frames: [0, 0, 1, 1, 2, 2], prints: [] });
  const overlay = page.getByLabel("wgsl-dbg");
  assert.equal(await overlay.count(), 0);

  await page.evaluate(() => dbg.overlay());
  assert.match(await overlay.innerText(), /frame\s+[\d.]+ ms, \d+ fps.*buffers\s+1, 1.0 MiB.*failures\s+3.*<i>corner<\/i>/s);
  await page.getByText("Pick a pixel").click();
  const { x, y } = await page.locator("canvas").boundingBox();
  await page.mouse.click(x + 15 + 5 * 20 + 2, y + 15 + 2 * 20 + 18);
  await page.getByText("pixel=5,2").waitFor();
  assert.deepEqual((await run(1)).prints, ["(5.5, 2.5)"]);
  await page.getByText("All pixels").click();
  assert.equal((await run(1)).prints.length, 32);
  await page.evaluate(() => dbg.overlay(false));
  assert.equal(await overlay.count(), 0);
});

const PLAYGROUND = "js/playground/index.html";

/** Runs a shader in the playground, whose worker shows that the package runs in one. */
async function play(page, source, settings = "") {
  if (source) await page.fill("textarea", source);
  if (source) await page.fill("[name=settings]", settings);
  await page.click("button");
  await page.getByText(/^(Finished|It did not run)/).waitFor();
  return Promise.all(["[role=status]", "#failures", "#output"].map((name) => page.innerText(name)));
}

pageTest("the playground runs what it is given, and says what came of it", PLAYGROUND, async (page) => {
  const [, failures, output] = await play(page);
  assert.match(output, /page.wgsl:6 \[3,0,0\] hit Hit \{ id: 3/);
  assert.match(failures, /page.wgsl:8 .*bounds/);

  const lone = `@group(0) @binding(0) var<uniform> tint: vec4f; @group(1) @binding(3) var<storage> words: array<u32>;
    @fragment fn main() -> @location(0) vec4f { console.log(tint, arrayLength(&words)); return tint; }`;
  assert.match((await play(page, lone))[2], /\(0.0, 0.0, 0.0, 0.0\) 1024/);
  assert.deepEqual(await play(page, "// not a @fragment\n@compute @workgroup_size(1) fn main() {}"), ["Finished, with no messages.", "", ""]);
  assert.match((await play(page, "@compute @workgroup_size(1) fn main() {\n console.log(nowhere); }"))[1], /page.wgsl:2:14/);
  await page.reload();
  assert.match(await page.inputValue("textarea"), /nowhere/);
});

pageTest("in the playground, a flood hides no hang, and a newer run ends an older", PLAYGROUND, async (page) => {
  const runaway = "@compute @workgroup_size(1) fn main() { var i = 1u; while i != 0u { console.log(i); i = (i * 1664525u + 2u) | 1u; } }";
  const [, failures, output] = await play(page, runaway, "loop_budget=200000");
  assert.match(failures, /\(hang\)/);
  assert.match(output, /^(.*\n){1000}… and \d+ more lines[^\n]*$/);

  await page.click("button");
  assert.equal(await page.innerText("[role=status]"), "Running…");
  assert.match((await play(page, "@compute @workgroup_size(1) fn main() { console.log('newer'); }"))[2], /newer/);
  await until(() => page.workers().length === 1);
});

const withoutWebGpu = (page) => page.addInitScript(() => delete Navigator.prototype.gpu);
pageTest("without WebGPU, the playground says so", PLAYGROUND, (page) => page.getByText("This browser has no WebGPU").waitFor(), withoutWebGpu);
