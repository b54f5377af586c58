// The native program at $WGSL_DBG_PROGRAM, whose records are what the other hosts must match.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";

export const fixtures = fileURLToPath(new URL("../../fixtures/", import.meta.url));

/** The hosts label and number their passes differently. */
export const comparable = ({ submission, pass, pass_label, pipeline, ...record }) => record;
export const parse = (lines) => lines.split("\n").filter(Boolean).map((line) => comparable(JSON.parse(line)));

export function native({ file, settings = "", draw, x = 1, y = 1 }) {
  const work = draw ? ["--draw", "3", "--size", `${x}x${y}`] : ["--dispatch", `${x},${y}`];
  const { stdout, stderr, status } = spawnSync(process.env.WGSL_DBG_PROGRAM, ["run", file, "--format", "jsonl", ...work], {
    cwd: fixtures,
    env: { ...process.env, WGSL_DBG: settings },
    encoding: "utf8",
    maxBuffer: 1 << 26,
  });
  assert.ok(status === 0 || status === 1, stderr);
  return parse(stdout);
}
