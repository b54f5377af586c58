// Drives the web example, which scripts/test-browser has built into $WEB_EXAMPLE.

import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { launch } from "../page/browser.js";
import { serve } from "./serve.js";

export const fixtures = fileURLToPath(new URL("../../fixtures/", import.meta.url));

export async function start() {
  const { server, url } = await serve(process.env.WEB_EXAMPLE);
  const browser = await launch(["--enable-unsafe-webgpu"]);
  return {
    /** A fresh page, and the list that collects its console as [level, text]. */
    async open() {
      const page = await browser.newPage();
      const lines = [];
      page.on("console", (message) => lines.push([message.type(), message.text()]));
      page.on("pageerror", (error) => lines.push(["exception", error.stack]));
      await page.goto(url);
      await page.waitForSelector("button:enabled");
      return { page, lines };
    },
    async stop() {
      await browser.close();
      server.close();
    },
  };
}

/** Opens `window.playground`, and runs a fixture or a source in it. `quiet` reads first, which keeps the log off the console. */
export function run(page, { file = "", source, settings = "", explicit, quiet, draw = false, x = 1, y = 1 }) {
  source ??= readFileSync(fixtures + file, "utf8");
  return page.evaluate(
    async ({ file, source, settings, explicit, quiet, draw, x, y }) => {
      const { Playground } = await import("/example.js");
      window.playground = await Playground.open(settings, explicit);
      if (quiet) await playground.read("text");
      window.again = () => playground.run(file, source, draw, x, y);
      await again();
    },
    { file, source, settings, explicit, quiet, draw, x, y },
  );
}

export const read = (page, format) => page.evaluate((format) => playground.read(format), format);
