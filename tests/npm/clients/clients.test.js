// Real libraries give the same results under the packed package as without it. scripts/test-npm installs this folder
// outside the checkout.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { after, test } from "node:test";
import { createServer } from "vite";
import { builtSite } from "./built.js";

const site = await builtSite();
after(() => site.stop());

async function run(client, name, settings) {
  const { page, ...outcome } = await site.run(client, name, settings);
  await page.close();
  return outcome;
}

const problems = ({ lines }) => lines.filter(([level]) => level === "exception" || level === "error" || level === "warning");

/** Each site that has findings, as `kind: the start of its first message`. */
function findings({ records }) {
  const sites = new Map(records.toReversed().map((record) => [`${record.shader}:${record.line}`, record]));
  return Array.from(sites.values(), ({ kind, of, message }) => `${of ?? kind}: ${message}`);
}

/** The last column matches what `check=all` is known to find. */
for (const [client, name, known] of [
  ["three", "litMesh", []],
  // Its tiled product loads whole tiles of B, past the last row, and multiplies those by zero.
  ["tfjs", "network", [/^bounds: B\[getIndexFromCoords3D/]],
  ["playcanvas", "litBox", []],
  ["onnx", "embed", []],
]) {
  test(`${client} gives the same results, by default and under check=all`, async (context) => {
    const plain = await run(client, name, null);
    assert.ok(new Set(plain.result).size > 4, "the plain result is blank");
    for (const settings of ["", "check=all"]) {
      const attached = await run(client, name, settings);
      const found = findings(attached);
      context.diagnostic(JSON.stringify({ settings, passes: attached.passes.length, notes: attached.notes, found }));
      assert.deepEqual(problems(attached), problems(plain));
      assert.deepEqual(attached.result, plain.result);
      assert.deepEqual(attached.notes.filter((note) => !note.includes("muted in the vertex stage")), []);
      assert.deepEqual(found.filter((finding) => !settings || !known.some((pattern) => pattern.test(finding))), []);
      assert.ok(attached.memory.peak_bytes > 0 && attached.passes.some((pass) => pass.instrumented || !settings));
    }
  });
}

test("a wgslFn of three.js prints, and draws what it would", async () => {
  const plain = await run("three", "silentFunction", null);
  for (const settings of ["", "check=all"]) {
    const { result, records } = await run("three", "printingFunction", `pixel=32,32 ${settings}`);
    assert.deepEqual([result, records.map(({ message }) => message)], [plain.result, ["uv (0.5, 0.5)"]]);
  }
});

test("under Vite's development server, the engine and the reports load", async (context) => {
  const server = await createServer({ logLevel: "error", server: { host: "127.0.0.1", port: 0 }, optimizeDeps: { noDiscovery: true, include: ["wgsl-dbg"] } });
  context.after(() => server.close());
  const { page } = await site.open((await server.listen()).resolvedUrls.local[0]);
  assert.match(await page.evaluate(async () => (await attach(navigator.gpu)).report()), /^<!doctype html>/i);
});

test("the types compile in strict mode", () => {
  const flags = "--noEmit --strict --module nodenext --target es2022 --lib es2022,dom".split(" ");
  execFileSync("npx", ["tsc", ...flags, "usage.ts"], { stdio: "inherit" });
});
