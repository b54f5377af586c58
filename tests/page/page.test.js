// Uses the page as a person would. tests/report/page.rs runs this, with the logs of tests/report/sample.rs in $PAGES.
// With $SCREENSHOTS set to a folder, each scenario leaves a picture of its end there.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { launch, open } from "./browser.js";

const browser = await launch();
after(() => browser.close());

function scenario(title, name, steps, options) {
  test(title, async () => {
    const { page, problems } = await open(browser, join(process.env.PAGES, `${name}.html`), options);
    await steps(page, JSON.parse(readFileSync(join(process.env.PAGES, `${name}.json`))));
    if (process.env.SCREENSHOTS) await page.screenshot({ path: join(process.env.SCREENSHOTS, `${title}.png`) });
    assert.deepEqual(problems, []);
    await page.close();
  });
}

/** The rows in view, each as its cells joined by a space. */
const rows = (page, list) => page.locator(`#${list} [role=option]`).evaluateAll((all) =>
  all.map((row) => Array.from(row.children, (cell) => cell.textContent).filter(Boolean).join(" ")));
const messages = (page) => page.locator("#message-list .message").allTextContents();
const text = (page, id) => page.locator(`#${id}`).textContent();
const frames = (page) => page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));

/** Where a cell of a grid of `across` × `down` is on the canvas: the grid is centred, with square cells. */
async function cellPosition(page, [x, y], [across, down]) {
  const { width, height } = await page.locator("#heat-canvas").boundingBox();
  const room = Math.min(96, (width - 96) / across, (height - 30) / down);
  const size = room < 8 ? room : Math.floor(room);
  return { x: width / 2 + (x + 0.3 - across / 2) * size, y: height / 2 + (y + 0.2 - down / 2) * size };
}

scenario("a failure comes first, and leads to its line and examples", "frames", async (page) => {
  assert.equal(await page.locator("main > :visible").first().getAttribute("id"), "failures");
  assert.match(await text(page, "failure-list"), /^assert100×step\.wgsl:6all passes\[3,0,0\] .*speed < 9\.0.*11\.5$/);
  await page.click("#failure-list button");
  assert.equal(await text(page, "message-count"), "1 of 49 messages");
  assert.match(await page.locator("#source-list [aria-selected=true]").textContent(), /^1006 +console\.assert/);
  assert.match(await text(page, "notes"), /shade\.wgsl:4 dropped: 7 records not kept/);
});

scenario("filters narrow the messages", "frames", async (page) => {
  await page.fill("#search", "SPEED 1");
  assert.deepEqual(await messages(page), ["speed 1.0", "speed 1.5", "speed 10.0", "speed 10.5", "speed 11.0", "speed 11.5"]);
  await page.fill("#invocation", "1..3");
  assert.deepEqual(await messages(page), ["speed 1.0", "speed 10.5", "speed 11.0"]);
  await page.fill("#invocation", "x");
  assert.match(await text(page, "message-count"), /An invocation is/);
  await page.click("#clear");
  await page.selectOption("#level", { label: "warn and up" });
  assert.equal(await text(page, "message-count"), "9 of 49 messages");
  await page.click("#clear");
  await page.selectOption("#file", { label: "shade.wgsl" });
  await page.click("#source-list [role=option]:has-text('console.debug')");
  assert.equal(await text(page, "message-count"), "32 of 49 messages");
  assert.equal((await rows(page, "source-list"))[3], '39 4     console.debug("uv", uv);');
});

scenario("the sliders move the table over passes and frames", "frames", async (page) => {
  await page.fill("#pass", "0");
  assert.deepEqual((await rows(page, "table-list")).slice(0, 2), ["[0,0,0] 0.0 00fa", "[1,0,0] 0.5 00fb"]);
  await page.fill("#pass", "1");
  assert.equal((await rows(page, "table-list"))[1], "[1,0] (1.0, 0.0)");
  await page.fill("#frame", "1");
  assert.equal(await text(page, "pass-name"), 'pass 3 "draw"');
  assert.equal((await rows(page, "table-list"))[1], "[1,0] (11.0, 0.0)");
});

scenario("a click on a pixel gives its value and its messages, and a NaN is marked", "frames", async (page) => {
  await page.fill("#pass", "1");
  await page.click("#heat-canvas", { position: await cellPosition(page, [2, 1], [4, 4]) });
  assert.equal(await text(page, "heat-value"), "[2,1] = 2.0");
  assert.deepEqual(await rows(page, "message-list"), ["pass 1 shade.wgsl:4 [2,1] debug uv (2.0, 1.0)"]);
  assert.match(await page.locator("#table-list [aria-selected=true]").textContent(), /^\[2,1\]/);
  assert.equal(await text(page, "heat-note"), "Incomplete: the log kept 32 of this site's 39 messages.");
  assert.equal(await text(page, "heat-special"), "1 NaN");
  const colour = await page.locator("#heat-canvas").evaluate((canvas, { x, y }) =>
    [...canvas.getContext("2d").getImageData(x, y, 1, 1).data], await cellPosition(page, [3, 0], [4, 4]));
  assert.deepEqual(colour, [255, 0, 170, 255]);

  await page.fill("#frame", "1");
  assert.equal(await text(page, "heat-value"), "[2,1] = 12.0");
  assert.deepEqual(await messages(page), ["uv (12.0, 1.0)"]);
  await page.selectOption("#heat-field", { label: "uv.y · shade.wgsl:4" });
  assert.equal(await text(page, "heat-value"), "[2,1] = 1.0");
});

scenario("the heat map has the value of a number that was printed in hex", "frames", async (page) => {
  await page.selectOption("#heat-field", { label: "id.x · step.wgsl:5" });
  assert.deepEqual([await text(page, "heat-min"), await text(page, "heat-max")], ["250", "253"]);
});

scenario("the heat map steps through a loop's calls and the layers, and hides no NaN", "loops", async (page) => {
  const range = async () => [await text(page, "heat-min"), await text(page, "heat-max"), await text(page, "heat-special")];
  assert.deepEqual(await range(), ["200.0", "239.0", "1 NaN"]);
  await page.selectOption("#heat-repeat", { label: "call 1" });
  assert.deepEqual(await range(), ["0.0", "39.0", ""]);
  await page.fill("#heat-layer", "1");
  assert.deepEqual(await range(), ["1000.0", "1039.0", ""]);
  // 40 invocations wrap into rows of 16.
  await page.click("#heat-canvas", { position: await cellPosition(page, [3, 2], [16, 3]) });
  assert.equal(await text(page, "heat-value"), "[35,0,1] = 1035.0");
  assert.deepEqual(await rows(page, "message-list"),
    ["1035.0", "1135.0", "1235.0"].map((value) => `loop.wgsl:4 [35,0,1] unit -35 depth = ${value}`));
});

scenario("the keyboard is enough", "frames", async (page) => {
  const press = async (...keys) => { for (const key of keys) await page.keyboard.press(key); };
  await press("Tab", "Enter");
  assert.equal(await page.getAttribute("#theme", "aria-pressed"), "true");
  await page.focus("#frame");
  await press("Tab", "ArrowRight");
  assert.equal(await text(page, "pass-name"), 'pass 3 "draw"');
  await page.focus("#zoom-in");
  await press("Tab", "ArrowRight", "ArrowRight", "ArrowDown", "Enter");
  assert.deepEqual(await messages(page), ["uv (11.0, 1.0)"]);
  await press("/", "Tab", "Tab", "Tab", "Tab", "ArrowDown", "Enter");
  assert.match(await text(page, "message-detail"), /^shade\.wgsl:4 in main · fragment \[1,1\] · pass 3 "draw" · draw 0/);
});

scenario("timing and memory are shown, in the system's colours", "frames", async (page) => {
  assert.deepEqual(await rows(page, "timeline-list"), ['pass 2 "simulate" 250.00 µs 9 messages 1 failure', 'pass 3 "draw" 1.50 ms 16 messages']);
  assert.equal((await rows(page, "memory-list"))[0], "particles 4.00 KiB likely leak: grew by 2.00 KiB over 2 frames");
  assert.ok(await page.isVisible("#memory-chart"));
  assert.equal(await page.evaluate(() => getComputedStyle(document.body).backgroundColor), "rgb(17, 20, 24)");
}, { colorScheme: "dark" });

scenario("markup stays text", "hostile", async (page, lines) => {
  await page.click("#message-list [role=option]");
  assert.ok((await text(page, "message-detail")).endsWith(lines[0].split("[0,0,0] ")[1]));
  assert.equal(await page.locator("img, b").count(), 0);
  assert.match((await rows(page, "source-list"))[0], /<\/script><!-- <script>/);
  for (const id of ["pass-name", "memory-list", "notes", "facts", "buffer-text"]) {
    assert.match(await text(page, id), /<\/script><img src=x/, id);
    assert.doesNotMatch(await text(page, id), /[\x1b\u202e]/, id);
  }
  assert.equal(await text(page, "heat-max"), "7");
});

scenario("a long list shows the text form's very lines, wherever it is scrolled", "flood", async (page, lines) => {
  for (const share of [0, 0.4094, 1]) {
    await page.locator("#message-list").evaluate((list, share) => (list.scrollTop = share * list.scrollHeight), share);
    await frames(page);
    const shown = await rows(page, "message-list");
    const first = lines.indexOf(shown[0]);
    assert.ok(Math.abs(first - share * lines.length) < 30 && shown.length < 30);
    assert.deepEqual(shown, lines.slice(first, first + shown.length));
  }
  assert.equal((await rows(page, "message-list")).at(-1), lines.at(-1));
  await page.locator("#table-list").press("End");
  assert.match((await rows(page, "table-list")).at(-1), /^\[19999,0,0\] 19999 /);
});

scenario("a race leads to either of its lines, in the user's own files", "places", async (page) => {
  const file = () => page.locator("#file option:checked").textContent();
  assert.deepEqual(await page.locator("#file option").allTextContents(), ["main.wgsl", "lib/tile.wgsl"]);
  await page.click("#message-list [role=option]:has-text('written by [1,0,0]')");
  await page.click("#message-detail button:has-text('lib/tile.wgsl:41 [1,0,0]')");
  assert.equal(await file(), "lib/tile.wgsl");
  assert.match(await page.locator("#source-list [aria-selected=true]").textContent(), /41 +console\.log\("store"/);
  await page.click("#message-detail button:has-text('main.wgsl:9 [0,0,0]')");
  assert.equal(await file(), "main.wgsl");
  assert.match(await page.locator("#source-list [aria-selected=true]").textContent(), /9 +console\.log\("load"/);
});

const count = async (page) => Number((await text(page, "message-count")).split(" ")[0].replace(",", ""));
const inView = (page, selector) => page.locator(selector).evaluate((node) => {
  const { left, top, height } = node.getBoundingClientRect();
  return node.contains(document.elementFromPoint(left + 20, top + height / 2));
});

scenario("the chosen invocation stays chosen in a pass of another size", "awkward", async (page) => {
  await page.click("#heat-canvas", { position: await cellPosition(page, [1, 3], [64, 16]) });
  assert.equal(await text(page, "heat-value"), "[193,0,0] = 193.0");
  await page.fill("#pass", "1");
  assert.deepEqual([await text(page, "heat-value"), await messages(page)], ["[193,0,0] = 193.0", ["x 193.0"]]);
  await page.fill("#pass", "6");
  assert.match(await text(page, "heat-value"), /nothing from 193,0$/);
});

scenario("a narrow window shows the whole value, and a long path its line", "awkward", async (page) => {
  await page.click("#failure-list button");
  await page.selectOption("#heat-field", { index: 0 });
  assert.ok(await page.locator("#heat-value").evaluate((node) => node.scrollWidth <= node.clientWidth));
  assert.match((await rows(page, "message-list"))[0], /^pass 0 ….*\/line\.wgsl:4 \[200,0,0\]/);
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
}, { viewport: { width: 920, height: 700 } });

scenario("a lone point has a marker that selects it, and a NaN in another layer is offered", "awkward", async (page) => {
  await page.fill("#pass", "2");
  const { width, height } = await page.locator("#heat-canvas").boundingBox();
  const position = { x: width / 2 + 2, y: height / 2 + 2 };
  const alpha = await page.locator("#heat-canvas").evaluate((canvas, { x, y }) =>
    canvas.getContext("2d").getImageData(x, y, 1, 1).data[3], position);
  assert.equal(alpha, 255);
  await page.click("#heat-canvas", { position });
  assert.equal(await text(page, "heat-value"), "[1000,500,0] = 1000.0");
  assert.equal(await text(page, "heat-elsewhere"), "1 NaN or inf elsewhere, first in z = 3");
  await page.click("#heat-elsewhere");
  assert.equal(await text(page, "heat-value"), "[5,5,3] = NaN");
});

scenario("a click on a failure moves the heat map and the window, in that failure's own pass", "awkward", async (page) => {
  await page.click("#failure-list button:has-text('934')");
  assert.equal(await text(page, "pass-name"), 'pass 4 "counted"');
  assert.equal(await text(page, "heat-value"), "934 failures, 934 messages counted but not kept");
  assert.ok(await inView(page, "#source-list [aria-selected=true]"));
  await page.click("#failure-list button:has-text('wide')");
  assert.equal(await text(page, "heat-value"), "[200,0,0] = 200");
  assert.ok(await inView(page, "#heat-value") && await inView(page, "#message-list [aria-selected=true]"));
}, { viewport: { width: 1280, height: 480 } });

scenario("a clicked row stays in view, and a folded one lists all its invocations", "awkward", async (page) => {
  await page.locator("#message-list [role=option]").nth(-2).click();
  await frames(page);
  assert.ok(await inView(page, "#message-list [aria-selected=true]"));
  await page.fill("#pass", "3");
  await page.click("#table-list [role=option]");
  assert.deepEqual(await messages(page), ["same", "same", "same"]);
});

scenario("search finds whatever a row shows, and a space parts two coordinates", "awkward", async (page) => {
  for (const [needle, found] of [["assert", 3], ["warn", 3], ["line.wgsl:3", 3], ["17,5", 1], ["5,0] warn same", 2]]) {
    await page.fill("#search", needle);
    assert.equal(await count(page), found, needle);
  }
  await page.click("#clear");
  await page.fill("#invocation", "17 5");
  assert.deepEqual(await messages(page), ["same"]);
});

scenario("any call can be chosen, a row of a plane stays a row, and a zoomed map is dragged", "awkward", async (page) => {
  await page.fill("#pass", "5");
  assert.equal(await text(page, "heat-calls"), "of 300");
  await page.fill("#heat-call", "299");
  assert.equal(await text(page, "heat-max"), "299.0");
  await page.fill("#pass", "6");
  assert.equal(await text(page, "heat-value"), "64 invocations, 64 × 1");

  await page.fill("#pass", "0");
  await page.click("#zoom-in", { clickCount: 2 });
  const { x, y, width, height } = await page.locator("#heat-canvas").boundingBox();
  const under = async (offset) => {
    await page.mouse.move(x + width / 2 + offset, y + height / 2 + 5);
    return Number((await text(page, "heat-value")).split("= ")[1]);
  };
  const before = await under(5);
  await page.mouse.down();
  await page.mouse.move(x + width / 2 + 5 + 128, y + height / 2 + 5, { steps: 3 });
  await page.mouse.up();
  // The cells are 31 pixels wide.
  assert.equal(await under(6), before - 4);
  assert.equal(await page.inputValue("#invocation"), "");
});

scenario("an attached program's frames each have their own failures", "attached", async (page) => {
  const failures = await page.locator("#failure-list button").allTextContents();
  // The pixels whose centres are more than 4.5 and more than 4 from the middle.
  assert.deepEqual(failures.map((row) => /^nan(\d+)×disc\.wgsl:11(pass \d)/.exec(row).slice(1)), [["4", "pass 3"], ["12", "pass 5"]]);
  await page.click("#failure-list button:has-text('pass 5')");
  assert.equal(await text(page, "frame-name"), "2");
  assert.match((await rows(page, "timeline-list"))[1], /12 failures$/);
  await page.selectOption("#heat-field", { label: "height · disc.wgsl:12" });
  assert.equal(await text(page, "heat-special"), "12 NaN");
  await page.fill("#frame", "1");
  assert.equal(await text(page, "heat-special"), "4 NaN");

  await page.click("#heat-canvas", { position: await cellPosition(page, [2, 1], [8, 8]) });
  assert.equal(await page.inputValue("#invocation"), "fragment 2,1");
  await page.selectOption("#site", { label: "disc.wgsl:7 corner {i}" });
  assert.deepEqual(await messages(page), ["corner 0", "corner 1", "corner 2"]);
});

scenario("an empty log opens", "empty", async (page) => {
  assert.equal(await text(page, "facts"), "0 passes · 0 messages · 0 failures");
});
