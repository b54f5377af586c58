// Serves the built web example on localhost. Run by itself, it serves until it is stopped.

import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { once } from "node:events";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

const FILES = {
  "/": ["index.html", "text/html"],
  "/example.js": ["example.js", "text/javascript"],
  "/example_bg.wasm": ["example_bg.wasm", "application/wasm"],
};

export async function serve(folder) {
  const server = createServer(async (request, response) => {
    const [name, type] = FILES[request.url] ?? [];
    if (!name) return response.writeHead(404).end();
    response.writeHead(200, { "content-type": type }).end(await readFile(join(folder, name)));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { server, url: `http://127.0.0.1:${server.address().port}/` };
}

if (import.meta.url === pathToFileURL(process.argv[1]).href) {
  console.log((await serve(process.argv[2])).url);
}
