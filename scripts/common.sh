# Sourced by the other scripts: strict mode, the repository root, and the tools that setup keeps there.
set -euo pipefail
shopt -s nullglob
cd "$(dirname "${BASH_SOURCE[0]}")/.."

root=$PWD
tools=$root/.tools
export PATH=$tools/bin:$PATH
# The packages under tests/ and examples/ share the main package's compiled dependencies.
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$root/target}

say() { printf '==> %s\n' "$*" >&2; }
fail() { printf 'error: %s\n' "$*" >&2; exit 1; }
have() { command -v "$1" >/dev/null; }
step() { say "$*"; "$@"; }

# Debian keeps the 64-bit Wine off the path.
wine_program() { PATH=$PATH:/usr/lib/wine command -v wine64 || command -v wine; }

# Has cargo run clippy on the package as it builds it, which spares a second build of large dependencies.
lint_while_building() {
    export RUSTC_WORKSPACE_WRAPPER=clippy-driver CLIPPY_ARGS=-Dwarnings
}

# Runs a command that opens windows: on Linux, on an X server of its own.
with_display() {
    if [[ $(uname) == Linux ]]; then
        step env -u WAYLAND_DISPLAY xvfb-run --auto-servernum --server-args='-screen 0 1280x1024x24' "$@"
    else
        step "$@"
    fi
}
