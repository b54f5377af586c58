// Tells VS Code how to start `wgsl-dbg dap`, and what F5 means where there is no launch.json.

const { spawnSync } = require("node:child_process");
const vscode = require("vscode");

exports.activate = ({ subscriptions }) => {
  subscriptions.push(
    vscode.debug.registerDebugAdapterDescriptorFactory("wgsl-dbg", {
      createDebugAdapterDescriptor({ workspaceFolder }) {
        const program = vscode.workspace.getConfiguration("wgsl-dbg").get("path");
        // VS Code itself says nothing of a program that it cannot start.
        if (spawnSync(program, ["--version"]).error) throw new Error(`Cannot run ${program}: install it, or set wgsl-dbg.path.`);
        return new vscode.DebugAdapterExecutable(program, ["dap"], { cwd: workspaceFolder?.uri.fsPath });
      },
    }),
    vscode.debug.registerDebugConfigurationProvider("wgsl-dbg", {
      resolveDebugConfiguration(_folder, given) {
        if (given.type) return given;
        // With no breakpoint, the session would end as soon as it began.
        const file = vscode.window.activeTextEditor?.document.uri.fsPath;
        const stopOnEntry = !vscode.debug.breakpoints.some((it) => it.enabled && it.location?.uri.fsPath === file);
        return { ...given, type: "wgsl-dbg", request: "launch", name: "Step through this shader", program: "${file}", stopOnEntry };
      },
    }),
  );
};
