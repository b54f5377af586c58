# Sourced after common.sh by the scripts that build for the web.

wasm_target=wasm32-unknown-unknown
# Its own folder, since it may be built by another compiler than the rest.
web_target=$CARGO_TARGET_DIR/web

# Runs cargo in the workspace of the packages that build for the web.
web_cargo() (
    [[ -d $(rustc --print target-libdir --target $wasm_target) ]] || PATH=$tools/rust-wasm/bin:$PATH
    cd "$root/js/wasm"
    CARGO_TARGET_DIR=$web_target step cargo "$1" --locked "${@:2}"
)

# bindgen WASM FOLDER
bindgen() { web_cargo run --quiet --package bindgen -- "$@"; }

# npm_install FOLDER: installs what its lock file lists, unless that has been done.
npm_install() {
    local stamp=$1/node_modules/.installed-from
    cmp -s "$1/package-lock.json" "$stamp" && return
    say "installing $1/node_modules"
    (cd "$1" && npm ci --no-audit --no-fund >&2)
    cp "$1/package-lock.json" "$stamp"
}

# Builds the Rust side of the npm package, and its types, into js/src/generated.
build_engine() {
    scripts/setup node wasm
    npm_install js
    web_cargo build --package wgsl-dbg-wasm --package wgsl-dbg-wasm-reports --target $wasm_target --release
    for module in engine reports; do
        bindgen "$web_target/$wasm_target/release/$module.wasm" "$root/js/src/generated"
    done
}
