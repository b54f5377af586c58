// The little of Node that we use. It is reached at run time, so that no bundler tries to resolve it.

interface NodeProcess {
  env: Record<string, string | undefined>;
  exitCode?: number;
  once(event: "beforeExit" | "exit", listener: (status: number) => void): void;
  getBuiltinModule(name: "node:fs"): {
    readFileSync(file: URL): Uint8Array<ArrayBuffer>;
    writeFileSync(file: string, text: string): void;
  };
}

const found = (globalThis as { process?: Partial<NodeProcess> }).process;

/** Undefined in a browser, even one with a stand-in for `process`. */
export const nodeProcess = found?.getBuiltinModule && (found as NodeProcess);
