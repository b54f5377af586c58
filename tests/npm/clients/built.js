// Builds the page with Vite, and opens it in Chromium.

import { build } from "vite";
import { start } from "./site.js";

export async function builtSite(pages) {
  await build({ logLevel: "error", base: "/dist/", build: { minify: false } });
  const site = await start(".", pages);
  return {
    ...site,
    /** Calls a client's function in a fresh page. `settings` is null for a run without the debugger. */
    async run(client, name, settings) {
      const { page, lines } = await site.open("dist/index.html");
      const outcome = await page.evaluate((args) => window.run(...args), [client, name, settings]);
      return { ...outcome, page, lines };
    },
  };
}
