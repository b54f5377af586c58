// Usage: node measure.js PAGE.html. Times opening, scrolling and searching it; benches/report.rs runs this.

import { launch, open } from "./browser.js";

const browser = await launch();
const report = (name, text) => console.log(`  ${name.padEnd(30)}${text}`);
const percentile = (times, share) => times.toSorted((a, b) => a - b)[Math.floor(share * (times.length - 1))].toFixed(1);

const opening = [];
let page;
for (let round = 0; round < 5; round++) {
  await page?.close();
  ({ page } = await open(browser, process.argv[2]));
  opening.push(await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => done(performance.now())))));
}
report("open, to the first full frame", `${percentile(opening, 0.5)} ms (${percentile(opening, 0)} to ${percentile(opening, 1)})`);

for (const [name, jump] of [["scroll by wheel steps", false], ["drag over the whole list", true]]) {
  const gaps = await page.evaluate(async (jump) => {
    const list = document.getElementById("message-list");
    const gaps = [];
    for (let frame = 0, before = await new Promise(requestAnimationFrame); frame < 240; frame++) {
      list.scrollTop = frame * (jump ? list.scrollHeight / 240 : 100);
      const now = await new Promise(requestAnimationFrame);
      gaps.push(now - before);
      before = now;
    }
    return gaps;
  }, jump);
  report(name, `frame p50 ${percentile(gaps, 0.5)} ms, p99 ${percentile(gaps, 0.99)} ms`);
}

for (const [name, id, value] of [["first search", "search", "123"], ["next search", "search", "1234"], ["another heat map", "heat-field", "0 2"]]) {
  const elapsed = await page.evaluate(([id, value]) => {
    const start = performance.now();
    Object.assign(document.getElementById(id), { value }).dispatchEvent(new Event("input"));
    return performance.now() - start;
  }, [id, value]);
  report(name, `${elapsed.toFixed(1)} ms`);
}
await browser.close();
