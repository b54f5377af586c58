// Times a million messages in the browser, from making the pipeline to ordered text in a JavaScript string.

import assert from "node:assert/strict";
import { start } from "../page/site.js";
import { read, run } from "./playground.js";

const site = await start(process.env.WEB_EXAMPLE);
for (const explicit of [false, true]) {
  const { page } = await site.open();
  await run(page, { file: "browser/million.wgsl", x: 4096, explicit, quiet: true });
  await read(page, "summary");
  const times = [];
  for (let round = 0; round < 7; round++) {
    const [milliseconds, lines] = await page.evaluate(async () => {
      const begun = performance.now();
      await again();
      const text = await playground.read("text");
      return [performance.now() - begun, text.match(/ hello /g).length];
    });
    assert.equal(lines, 1 << 20);
    times.push(Math.round(milliseconds));
  }
  times.sort((a, b) => a - b);
  console.log(`${explicit ? "explicit runtime" : "attach"}: median ${times[3]} ms, from ${times[0]} to ${times[6]}`);
  await page.close();
}
await site.stop();
