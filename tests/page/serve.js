// Serves a folder on localhost. Run by itself, as `serve.js FOLDER PAGE`, it serves until it is stopped.

import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { pathToFileURL } from "node:url";

const TYPES = { ".html": "text/html", ".js": "text/javascript", ".mjs": "text/javascript", ".wasm": "application/wasm" };

/** `pages` has the text of further files, by path. `/` is an empty page. */
export async function serve(folder, pages = {}) {
  const server = createServer(async (request, response) => {
    // Parsing the address removes any `..` from it.
    const path = new URL(request.url, "http://localhost").pathname;
    const empty = path === "/" ? '<!doctype html><link rel="icon" href="data:,">' : undefined;
    const body = pages[path] ?? empty ?? (await readFile(join(folder, path)).catch(() => undefined));
    if (body === undefined) return response.writeHead(404).end();
    response.writeHead(200, { "content-type": TYPES[extname(path) || ".html"] ?? "application/octet-stream" }).end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { server, url: `http://127.0.0.1:${server.address().port}/` };
}

if (import.meta.url === pathToFileURL(process.argv[1]).href) {
  console.log((await serve(process.argv[2])).url + process.argv[3]);
}
