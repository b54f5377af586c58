// Opens pages from disk in headless Chromium: the one named by $CHROMIUM, or the first on PATH.

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

export function launch(args = []) {
  const names = ["chromium", "chromium-browser", "google-chrome"];
  const onPath = process.env.PATH.split(delimiter).flatMap((folder) => names.map((name) => join(folder, name)));
  const executablePath = process.env.CHROMIUM ?? onPath.find(existsSync);
  if (!executablePath) throw new Error("no Chromium was found: run scripts/setup, or set CHROMIUM");
  return chromium.launch({ executablePath, args });
}

/** Gives the page once it is ready, and a list that collects its errors and whatever it tries to fetch. */
export async function open(browser, file, options = {}) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 900 }, ...options });
  const url = pathToFileURL(file).href;
  const problems = [];
  page.on("pageerror", (error) => problems.push(error.stack));
  page.on("console", (message) => problems.push(message.text()));
  page.on("request", (request) => request.url() !== url && problems.push(`fetched ${request.url()}`));
  await page.goto(url);
  await page.waitForFunction(() => {
    const status = document.getElementById("status");
    if (status.textContent.includes("could not")) throw new Error(status.textContent);
    return status.hidden;
  });
  return { page, problems };
}
