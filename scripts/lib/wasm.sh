# shellcheck shell=bash
# Gets a Rust compiler that has the WebAssembly target. Source it from the repository's root.

wasm=wasm32-unknown-unknown
conda_rust=$PWD/target/tools/rust

has_wasm() {
  [ -d "$(rustc --print target-libdir --target "$wasm")" ]
}

# Adds the target with rustup. Where that fails, it installs a second compiler in $conda_rust.
install_wasm() {
  if has_wasm || [ -d "$conda_rust/lib/rustlib/$wasm" ] || rustup target add "$wasm"; then return; fi
  if ! command -v micromamba >/dev/null; then
    echo "This needs Rust's $wasm target, from rustup or from conda-forge through micromamba." >&2
    exit 1
  fi
  # The standard library works only with the compiler that built it, so both come from conda-forge.
  micromamba create --yes --prefix "$conda_rust" --override-channels --channel conda-forge 'rust=1.96' "rust-std-$wasm"
}
