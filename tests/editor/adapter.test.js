// Drives `wgsl-dbg dap` as an editor would. tests/cli/steps.rs runs this, with the program in $WGSL_DBG_PROGRAM.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after, test } from "node:test";
import { DebugClient } from "@vscode/debugadapter-testsupport";

const PROGRAM = process.env.WGSL_DBG_PROGRAM;
const STATEMENTS = resolve("fixtures/steps/statements.wgsl");
const folder = mkdtempSync(join(tmpdir(), "wgsl-dbg-"));
after(() => rmSync(folder, { recursive: true }));

class Editor extends DebugClient {
  defaultTimeout = 120_000;
  console = "";

  constructor() {
    super(PROGRAM, "dap", "wgsl-dbg");
    this.on("output", ({ body }) => (this.console += body.output));
  }

  /** Does something, and gives why and where it stopped. */
  async stops(action) {
    const [{ body }] = await Promise.all([this.waitForEvent("stopped"), action()]);
    this.threadId = body.threadId;
    this.frames = (await this.stackTraceRequest({ threadId: body.threadId })).body.stackFrames;
    return [body.reason, ...this.frames.map(({ name, line }) => `${name}:${line}`)].join(" ");
  }

  go(command) {
    return this.stops(() => this.send(command, { threadId: this.threadId }));
  }

  /** Launches as VS Code does, with breakpoints in `program`. */
  begin(launch, breakpoints = []) {
    const configure = async () => {
      await this.waitForEvent("initialized");
      await this.setBreakpointsRequest({ source: { path: launch.program }, breakpoints });
      await this.configurationDoneRequest();
    };
    return Promise.all([configure(), this.launch(launch)]);
  }

  /** The variables of a scope, or of what some names lead to in it. */
  async variables(scope, ...names) {
    const { scopes } = (await this.scopesRequest({ frameId: this.frames[0].id })).body;
    let { variables } = (await this.variablesRequest(scopes[scope])).body;
    for (const wanted of names) ({ variables } = (await this.variablesRequest(variables.find(({ name }) => name === wanted))).body);
    return Object.fromEntries(variables.map(({ name, value }) => [name, value]));
  }

  async hover(expression, frame = 0) {
    return (await this.evaluateRequest({ expression, frameId: this.frames[frame].id, context: "hover" })).body.result;
  }
}

function scenario(title, steps) {
  test(title, async () => {
    const editor = new Editor();
    await editor.start();
    await steps(editor).finally(() => editor.stop());
  });
}

function shader(name, text) {
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}

scenario("it steps in, over, out and back", async (editor) => {
  await editor.hitBreakpoint({ program: STATEMENTS, args: ["--set", "invocation=2"] }, { path: STATEMENTS, line: 21 });
  editor.threadId = 1;
  assert.equal(await editor.go("stepIn"), "step twice:9 main:21");
  assert.equal(await editor.go("next"), "step twice:10 main:21");
  assert.deepEqual(await editor.variables(0), { v: "10", result: "20" });
  assert.equal(await editor.hover("sum", 1), "0");
  assert.equal(await editor.go("stepOut"), "step main:21");
  assert.equal(await editor.go("next"), "step main:22");
  assert.equal(await editor.hover("sum"), "20");
  assert.equal(await editor.go("stepBack"), "step main:21");
  assert.equal(await editor.hover("sum"), "0");
  assert.equal(await editor.go("continue"), "breakpoint main:21");
  assert.equal(await editor.hover("k"), "1");
  assert.equal(await editor.go("reverseContinue"), "breakpoint main:21");
  assert.equal(await editor.hover("k"), "0");
  assert.equal(await editor.go("reverseContinue"), "entry main:17");
  await assert.rejects(editor.hover("sum"), /`sum` is no variable here/);
  assert.match(editor.console, /statements\.wgsl:23 \[2,0,0\] +sum 42/);
});

scenario("invocations are threads, conditions choose among them, and values open", async (editor) => {
  const launch = { program: STATEMENTS, args: ["--set", "workgroup=0"] };
  assert.equal(await editor.stops(() => editor.begin(launch, [{ line: 35, condition: "i == 2u && hits[i].at.y > 0.25" }])), "breakpoint main:35");
  const { threads } = (await editor.threadsRequest()).body;
  assert.deepEqual([threads.length, threads[editor.threadId - 1].name], [4, "main [2,0,0], pass 0 dispatch 0"]);
  assert.deepEqual(await editor.variables(0, "hits", "[2]"), { id: "1", at: "(0.0, 0.5)" });
  assert.deepEqual(await editor.variables(1), { seed: "1" });
  assert.deepEqual(await editor.variables(2, "tile"), { "[2]": "12" });
  assert.equal(await editor.hover("hit.at.y"), "0.5");

  const breakpoints = [{ line: 14 }, { line: 99 }, { line: 21, condition: "f(k)" }];
  const placed = (await editor.setBreakpointsRequest({ source: { path: STATEMENTS }, breakpoints })).body.breakpoints;
  assert.deepEqual(placed.map(({ verified, line }) => verified && line), [17, false, false]);
  assert.equal(await editor.go("continue"), "breakpoint main:17");
  assert.equal(await editor.hover("i"), "3");
  await Promise.all([editor.waitForEvent("terminated"), editor.continueRequest({ threadId: editor.threadId })]);
});

scenario("a reduction of 256 shows its sum", async (editor) => {
  const launch = { program: resolve("fixtures/hunts/reduce.wgsl"), args: ["--set", "invocation=0"] };
  assert.equal(await editor.stops(() => editor.begin(launch, [{ line: 16 }])), "breakpoint reduce:16");
  assert.equal(await editor.hover("total"), "32896");
});

scenario("it stops at the failure of whoever fails, and restart runs the edited shader", async (editor) => {
  const text = (bad) => `@compute @workgroup_size(8) fn main(@builtin(local_invocation_index) i: u32) {
    let twice = 2u * i;
    console.assert(i != ${bad}u, "not me");\n}`;
  const program = shader("fails.wgsl", text(5));
  assert.equal(await editor.stops(() => editor.begin({ program })), "exception main:3");
  assert.equal(await editor.hover("twice"), "10");
  assert.equal((await editor.exceptionInfoRequest({ threadId: 1 })).body.description, "i != 5u: not me");
  writeFileSync(program, "fn broken(");
  await assert.rejects(editor.restartRequest({}), /fails\.wgsl:1/);
  writeFileSync(program, `\n${text(6)}`);
  assert.equal(await editor.stops(() => editor.restartRequest({})), "exception main:4");
  assert.equal(await editor.hover("twice"), "12");
});

scenario("a capture opens, with the text that ran", async (editor) => {
  const file = shader("old.wgsl", "@compute @workgroup_size(1) fn main() {\n  let answer = 42;\n}\n");
  const program = join(folder, "old.jsonl");
  execFileSync(PROGRAM, ["run", file, "--set", "steps", "--set", `report=${program}`]);
  writeFileSync(file, "// edited since");
  assert.equal(await editor.stops(() => editor.begin({ program, stopOnEntry: true })), "entry main:2");
  assert.match((await editor.sourceRequest(editor.frames[0].source)).body.content, /let answer = 42/);
  assert.equal(await editor.go("next"), "step main:3");
  assert.deepEqual(await editor.variables(0), { answer: "42" });
});

scenario("a bad launch names its cause, and the session goes on", async (editor) => {
  await editor.initializeRequest();
  await assert.rejects(editor.launchRequest({ program: join(folder, "none.wgsl") }), /cannot read .*none\.wgsl/);
  await assert.rejects(editor.launchRequest({ program: STATEMENTS, args: ["--nonsense"] }), /--nonsense/);
  await assert.rejects(editor.launchRequest({ args: [] }), /missing field `program`/);
  await assert.rejects(editor.nextRequest({ threadId: 1 }), /launched/);
});
