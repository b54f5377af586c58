// A served folder, open in headless Chromium with WebGPU.

import assert from "node:assert/strict";
import { launch } from "./browser.js";
import { serve } from "./serve.js";

export async function start(folder, pages) {
  const { server, url } = await serve(folder, pages);
  // Unless the compositor is on SwiftShader too, drawing to a canvas loses the device.
  const software = ["--enable-features=Vulkan", "--use-vulkan=swiftshader", "--use-angle=swiftshader", "--use-webgpu-adapter=swiftshader"];
  const browser = await launch(["--enable-unsafe-webgpu", ...software]);
  return {
    /** A fresh page, and the list that collects its console as [level, text]. */
    async open(path = "", prepare = () => {}) {
      const page = await browser.newPage();
      const lines = [];
      page.on("console", (message) => lines.push([message.type(), message.text()]));
      page.on("pageerror", (error) => lines.push(["exception", error.stack]));
      page.setDefaultTimeout(120_000);
      await prepare(page);
      await page.goto(new URL(path, url).href);
      return { page, lines };
    },
    async stop() {
      await browser.close();
      server.close();
    },
  };
}

export async function until(condition) {
  for (let tries = 0; tries < 3000 && !condition(); tries++) await new Promise((resolve) => setTimeout(resolve, 20));
  assert.ok(condition(), `${condition} never held`);
}
