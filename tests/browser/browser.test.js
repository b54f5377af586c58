// The library in Chromium's WebGPU, beside the native program at $WGSL_DBG_PROGRAM.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { native, parse } from "../page/native.js";
import { start, until } from "../page/site.js";
import { read, run } from "./playground.js";

const site = await start(process.env.WEB_EXAMPLE);
after(() => site.stop());

const messages = (records) => records.map((record) => record.message);

function pageTest(name, body) {
  test(name, { timeout: 180_000 }, async (context) => {
    const { page, lines } = await site.open();
    context.after(() => page.close());
    await body(page, lines).catch((error) => {
      context.diagnostic(JSON.stringify(lines.slice(0, 5)));
      throw error;
    });
  });
}

for (const explicit of [false, true]) {
  const way = explicit ? "explicit runtime" : "attach";

  const records = async (page, job) => {
    await run(page, { ...job, explicit, quiet: true });
    return parse(await read(page, "jsonl"));
  };

  pageTest(`${way}: compute prints match native`, async (page, lines) => {
    const job = { file: "browser/compute.wgsl", x: 2, y: 2 };
    const found = await records(page, job);
    assert.equal(found.length, 16);
    assert.deepEqual(messages(found.slice(2, 4)), [
      "héllo Hit { id: 1, at: (1.1, 0.1), basis: [(1.0, 0.0), (0.0, -1.0)], lit: true } [-1, 2] [0, 0]",
      "(1.10, 0.10) 0100",
    ]);
    assert.deepEqual(found, native(job));
    assert.equal(await read(page, "jsonl"), "");
    assert.deepEqual(lines, []);
  });

  pageTest(`${way}: fragment prints match native, and vertex prints are muted with one warning`, async (page) => {
    const job = { file: "browser/fragment.wgsl", draw: true, x: 3, y: 2 };
    await run(page, { ...job, explicit, quiet: true });
    await page.evaluate(() => again());
    assert.equal((await read(page, "text")).match(/muted in the vertex stage/g).length, 1);
    await page.evaluate(() => again());
    const found = parse(await read(page, "jsonl"));
    assert.equal(found.length, 12);
    assert.equal(found[2].message, "Corner { at: (1.5, 0.5, 0.0, 1.0) } [(1.5, 0.5), (1.0, 0.0)]");
    assert.deepEqual(found, native(job).filter(({ stage }) => stage === "fragment"));
  });

  pageTest(`${way}: a flood is counted exactly, and hides no other site`, async (page) => {
    const job = { file: "browser/flood.wgsl", settings: "log_size=64KiB", x: 64 };
    const found = await records(page, job);
    const calls = (line) => found.reduce((sum, record) => sum + (record.line === line ? (record.count ?? 1) : 0), 0);
    assert.deepEqual([calls(4), calls(6)], [4096 * 50, 1]);
    assert.ok(messages(found).includes("rare"));
    assert.ok(found.some(({ kind }) => kind === "dropped"));
  });

  pageTest(`${way}: a runaway loop with a barrier in it is named`, async (page) => {
    const job = { file: "browser/runaway.wgsl", settings: "loop_budget=1000" };
    const found = await records(page, job);
    assert.deepEqual(found.slice(0, 3).map(({ kind, line }) => [kind, line]), [["log", 5], ["log", 15], ["hang", 8]]);
    assert.equal(found[1].message, "stopped early: true");
    assert.deepEqual(found, native(job));
  });

  pageTest(`${way}: an index out of bounds is found`, async (page) => {
    const job = { file: "browser/bounds.wgsl", settings: "check=bounds" };
    const found = await records(page, job);
    assert.deepEqual(found.map(({ kind, line, invocation }) => [kind, line, invocation]), [["bounds", 5, [3, 0, 0]]]);
    assert.deepEqual(found, native(job));
  });

  for (const [file, settings] of [
    ["print/values.wgsl", ""],
    ["print/formats.wgsl", ""],
    ["check/division.wgsl", "check=division"],
    ["browser/neighbours.wgsl", "check=all"],
    ["check/watch.wgsl", "watch=main.total,main.i,double.value"],
  ]) {
    pageTest(`${way}: ${file} matches native`, async (page) => {
      const found = await records(page, { file, settings });
      assert.notEqual(found.length, 0);
      assert.deepEqual(found, native({ file, settings }));
    });
  }

  pageTest(`${way}: a read has timing and memory`, async (page) => {
    await run(page, { file: "browser/flood.wgsl", x: 64, explicit, quiet: true });
    const { passes, memory } = JSON.parse(await read(page, "json"));
    assert.deepEqual(passes.map(({ records }) => records), [4096 * 50 + 1]);
    assert.ok(passes[0].gpu_ns > 0, JSON.stringify(passes));
    assert.equal(memory.buffer_bytes, 4096);
  });

  pageTest(`${way}: unread messages go to the console at their levels`, async (page, lines) => {
    await run(page, { file: "browser/levels.wgsl", explicit });
    await until(() => lines.length >= 5);
    await page.evaluate(() => again().then(() => playground.free()));
    await until(() => lines.length >= 10);
    const expected = [
      ["debug", "browser/levels.wgsl:3 [0,0,0] debug: one"],
      ["info", "browser/levels.wgsl:4 [0,0,0] two"],
      ["warning", "browser/levels.wgsl:5 [0,0,0] warn: three"],
      ["error", "browser/levels.wgsl:6 [0,0,0] error: 100%c <b>four</b>"],
      ["error", "browser/levels.wgsl:7 [0,0,0] error (assert): false: five"],
    ];
    assert.deepEqual(lines, [...expected, ...expected]);
  });

  pageTest(`${way}: so do those of a draw that goes straight to the queue`, async (page, lines) => {
    await run(page, { file: "browser/fragment.wgsl", draw: true, explicit });
    await until(() => lines.length >= 3);
    assert.deepEqual(lines.map(([level]) => level).sort(), ["info", "info", "warning"]);
  });

  pageTest(`${way}: the longest chain and the deepest nesting fit the stack, and more is refused`, async (page) => {
    const printing = (value) => `@compute @workgroup_size(1) fn main() { var a = 1; let b = ${value}; console.log(b); }`;
    const chain = (terms) => printing(Array(terms).fill("a").join(" + "));
    assert.deepEqual(messages(await records(page, { source: chain(200) })), ["200"]);
    assert.deepEqual(messages(await records(page, { source: printing("abs(".repeat(100) + "a" + ")".repeat(100)) })), ["1"]);
    await assert.rejects(records(page, { source: chain(1900) }), /too many operators|max expression depth/);
  });

  pageTest(`${way}: a mistake is shown in its own line`, async (page) => {
    const kernel = (body) => `@compute @workgroup_size(1) fn main() {\n    ${body}\n}`;
    for (const body of ['console.log("x", nowhere);', 'console.log("x"); let a = nowhere;']) {
      await assert.rejects(records(page, { source: kernel(body) }), ({ message }) => /:2:\d+/.test(message) && !/:1:\d+/.test(message) && message.includes("nowhere"));
    }
  });
}
