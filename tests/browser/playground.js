// Drives the web example, which scripts/test-browser has built into $WEB_EXAMPLE.

import { readFileSync } from "node:fs";
import { fixtures } from "../page/native.js";

/** Opens `window.playground`, and runs a fixture or a source in it. `quiet` reads first, which keeps the log off the console. */
export function run(page, { file = "", source, settings = "", explicit, quiet, draw = false, x = 1, y = 1 }) {
  source ??= readFileSync(fixtures + file, "utf8");
  return page.evaluate(
    async ({ file, source, settings, explicit, quiet, draw, x, y }) => {
      const { default: init, Playground } = await import("/example.js");
      await init();
      window.playground = await Playground.open(settings, explicit);
      if (quiet) await playground.read("text");
      window.again = () => playground.run(file, source, draw, x, y);
      await again();
    },
    { file, source, settings, explicit, quiet, draw, x, y },
  );
}

export const read = (page, format) => page.evaluate((format) => playground.read(format), format);
