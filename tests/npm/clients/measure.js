// The package's benchmarks. Usage: node measure.js [size | start | frame | million]...

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { builtSite } from "./built.js";

const DIST = "node_modules/wgsl-dbg/dist/";
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
const wanted = (name) => process.argv.length === 2 || process.argv.includes(name);

if (wanted("size")) {
  const kilobytes = (...files) => files.reduce((sum, file) => sum + gzipSync(readFileSync(DIST + file), { level: 9 }).length, 0) / 1000;
  console.log(`download, gzipped: ${kilobytes("index.js", "engine_bg.wasm").toFixed(0)} KB; reports, on demand: ${kilobytes("reports_bg.wasm").toFixed(0)} KB`);
}

const site = await builtSite();
if (wanted("start")) {
  const times = [];
  for (let round = 0; round < 7; round++) {
    // Each page has a profile of its own, so nothing has been cached.
    const { page } = await site.open();
    const sinceDownload = async (folder) => {
      await (await import(`/${folder}index.js`)).attach(navigator.gpu);
      const ready = performance.now();
      return ready - performance.getEntriesByType("resource").find(({ name }) => name.endsWith(".wasm")).responseEnd;
    };
    times.push(await page.evaluate(sinceDownload, DIST));
    await page.close();
  }
  console.log(`attach is ready ${median(times).toFixed(0)} ms after the download (at most ${Math.max(...times).toFixed(0)})`);
}

if (wanted("frame")) {
  const pages = [await site.run("three", "manyMeshes", null), await site.run("three", "manyMeshes", "")].map(({ page }) => page);
  const times = [[], []];
  for (let round = 0; round < 16; round++) {
    for (const [index, page] of pages.entries()) {
      const frames = await page.evaluate(() => window.frames1000(10));
      if (round >= 4) times[index].push(...frames);
    }
  }
  const [plain, attached] = times.map(median);
  console.log(`a three.js frame of 1,000 meshes: ${plain.toFixed(1)} ms plain, ${attached.toFixed(1)} ms attached, ${(attached / plain).toFixed(2)}x`);
}
await site.stop();

if (wanted("million")) execFileSync(process.execPath, ["--expose-gc", "--max-old-space-size=6000", "million.js"], { stdio: "inherit" });
