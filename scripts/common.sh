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
