// Reads a JSON list of shaders, and prints a JSON list of Tint's errors: "" where there are none.
import { readFileSync } from "node:fs";
import { create } from "webgpu";

const gpu = create(["backend=null"]);
const adapter = await gpu.requestAdapter();
const device = await adapter.requestDevice({ requiredFeatures: [...adapter.features] });
const verdicts = [];
for (const code of JSON.parse(readFileSync(0, "utf8"))) {
  device.pushErrorScope("validation");
  const { messages } = await device.createShaderModule({ code }).getCompilationInfo();
  await device.popErrorScope();
  const failed = messages.some(({ type }) => type === "error");
  verdicts.push(failed ? messages.map(({ lineNum, message }) => `${lineNum}: ${message}`).join("\n") : "");
}
// Dawn keeps the process alive.
process.stdout.write(`\n${JSON.stringify(verdicts)}`, () => process.exit(0));
