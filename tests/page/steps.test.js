// Uses the page's stepper as a person would. tests/cli/steps.rs runs this, with the program in $WGSL_DBG_PROGRAM.
// With $SCREENSHOTS set to a folder, each scenario leaves a picture of its end there.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { after, test } from "node:test";
import { launch, open } from "./browser.js";

const browser = await launch();
const folder = mkdtempSync(join(tmpdir(), "wgsl-dbg-"));
after(() => browser.close().then(() => rmSync(folder, { recursive: true })));

function scenario(title, shader, flags, steps) {
  test(title, async () => {
    const file = join(folder, `${title}.html`);
    const args = ["run", basename(shader), "--set", "steps", "--set", `report=${file}`, ...flags.split(" ")];
    const run = spawnSync(process.env.WGSL_DBG_PROGRAM, args, { cwd: join("fixtures", dirname(shader)) });
    assert.ok(run.status < 2, String(run.stderr));
    const { page, problems } = await open(browser, file);
    await steps(page);
    if (process.env.SCREENSHOTS) await page.locator("#steps").screenshot({ path: join(process.env.SCREENSHOTS, `${title}.png`) });
    assert.deepEqual(problems, []);
    await page.close();
  });
}

const rows = (page, list, which = "[role=option]") => page.locator(`#step-${list} ${which}`).evaluateAll((all) =>
  all.map((row) => Array.from(row.children, (cell) => cell.textContent.trim()).join(" ")));
const pick = (page, list, text) => page.locator(`#step-${list} [role=option]`).filter({ hasText: text }).first().click();

/** Presses some keys, and gives the step that they lead to. */
async function press(page, keys) {
  for (const key of keys) await page.keyboard.press(key);
  return (await rows(page, "list", "[aria-selected=true]"))[0];
}

scenario("keys step in, over, out and back", "steps/statements.wgsl", "--set invocation=2", async (page) => {
  assert.equal(await press(page, ""), "17 tile[2] = 12");
  assert.equal(await press(page, "nnnnn"), "21 sum += twice(tile[k])");
  assert.equal(await press(page, "ii"), "10 return 20");
  assert.deepEqual(await rows(page, "stack"), ["twice statements.wgsl:10", "main statements.wgsl:21"]);
  assert.deepEqual(await rows(page, "source", "[aria-selected=true]"), ["10 return result;"]);
  assert.deepEqual(await rows(page, "variables"), ["v 10", "result 20", "seed 7", "tile [2: 12, ?] as this invocation wrote it",
    "total ? as this invocation wrote it", "data ? as this invocation wrote it"]);
  await pick(page, "stack", "main");
  assert.deepEqual((await rows(page, "variables")).slice(0, 3), ["i 2", "sum 0", "k 0"]);
  assert.equal(await press(page, "o"), "21 sum = 20");
  assert.equal(await press(page, "nn"), "22 continue");
  await pick(page, "variables", "sum");
  assert.equal(await press(page, "w"), "21 sum = 20");
  assert.equal(await press(page, "w"), "19 sum = 0");
  assert.equal(await press(page, "b"), "18 workgroupBarrier()");
});

scenario("failures and NaNs are a key away", "steps/failures.wgsl", "--set check=nan --set loop_budget=2", async (page) => {
  assert.match(await press(page, "f"), /^4 nan: a \/ b with 0\.0 and 0\.0/);
  assert.deepEqual((await rows(page, "variables")).slice(0, 2), ["a 0.0", "b 0.0"]);
  assert.equal(await press(page, "ff"), "10 lost = NaN");
  await page.locator("#failure-list button", { hasText: "assert" }).click();
  assert.match(await press(page, ""), /^11 assert: zero > 0\.0/);
});

scenario("a reduction across invocations", "hunts/reduce.wgsl", "--set invocation=0..4", async (page) => {
  await page.click("#step-values");
  assert.equal(await press(page, ""), "10 tile[0] = 1");
  await page.click("#step-ways");
  assert.equal(await press(page, ""), "13 i < stride is true");
  assert.ok((await rows(page, "variables")).includes("stride 1"));
  await pick(page, "source", "total = tile[0]");
  assert.equal(await press(page, "n"), "15 total = 32896");
  await press(page, "b");
  await pick(page, "variables", "tile");
  assert.deepEqual(await rows(page, "across"),
    ["[0,0,0] [32896, ?]", "[1,0,0] [1: 16512, ?]", "[2,0,0] [2: 8256, ?]", "[3,0,0] [3: 8320, ?]"].map((row) => `reduce ${row}`));
});
