#!/usr/bin/env bash
# Finds or installs the tools that a task needs, then hands over to crates/xtask. `./build.sh help` lists the tasks.
set -euo pipefail
cd "$(dirname "$0")"

cache=${XDG_CACHE_HOME:-$HOME/.cache}/tabreins
bindgen=$(sed -n 's/^wasm-bindgen = "=\(.*\)"/\1/p' Cargo.toml)
export PATH=$cache/wasm-bindgen-$bindgen/bin:$cache/cargo-fuzz/bin:$cache/toolchain/bin:$PATH

has() { command -v "$1" >/dev/null; }
say() { echo "build.sh: $*" >&2; }
fail() { say "$@"; exit 1; }

has_target() { has rustc && [ -d "$(rustc --print target-libdir --target "$1")" ]; }
has_node() { has node && [ "$(node -p 'parseInt(process.versions.node)')" -ge 22 ]; }
has_browser() {
  has chromium || has chromium-browser || has google-chrome ||
    [ -d /Applications/Chromium.app ] || [ -d "/Applications/Google Chrome.app" ] ||
    [ -d "${PROGRAMFILES:-}/Google/Chrome" ]
}
# The headed suites run only on Linux.
has_desktop() { [ "$(uname)" != Linux ] || { has Xvfb && has openbox && has xdotool; }; }

install_toolchain() {
  has micromamba || return 1
  say "installing Rust, wasm-pack and Node into $cache/toolchain"
  micromamba create -q -y -p "$cache/toolchain" -c conda-forge \
    rust=1.96.0 rust-std-wasm32-unknown-unknown=1.96.0 wasm-pack binaryen nodejs=24 >&2
  hash -r
}

need_rust() {
  has_target wasm32-unknown-unknown || { has rustup && rustup target add wasm32-unknown-unknown 2>/dev/null; } || install_toolchain ||
    fail "install Rust from https://rustup.rs, then run: rustup target add wasm32-unknown-unknown"
  has wasm-pack || install_toolchain || cargo install --locked wasm-pack
}

# The standard libraries of other systems, for the lint and for the test under Wine.
need_targets() {
  local target
  for target; do
    if has_target "$target"; then
      continue
    elif [ "$(command -v rustc)" = "$cache/toolchain/bin/rustc" ]; then
      micromamba install -q -y -p "$cache/toolchain" -c conda-forge --freeze-installed "rust-std-$target=1.96.0" >&2
    else
      rustup target add "$target" || fail "run: rustup target add $target"
    fi
  done
}

need_bindgen() {
  [ "$(wasm-bindgen --version 2>/dev/null)" != "wasm-bindgen $bindgen" ] || return 0
  say "compiling wasm-bindgen $bindgen, once; this takes a few minutes"
  # Only the parts that rewrite a module repay optimising. The rest is the test runner's web server.
  local hot=(--config 'profile.release.opt-level=0') crate
  for crate in wasm-bindgen-cli-support walrus wasmparser wasm-encoder rustc-demangle; do
    hot+=(--config "profile.release.package.$crate.opt-level=${BINDGEN_OPT_LEVEL:-2}")
  done
  cargo install -q wasm-bindgen-cli --version "$bindgen" "${hot[@]}" \
    --bin wasm-bindgen --bin wasm-bindgen-test-runner --root "$cache/wasm-bindgen-$bindgen"
}

need_node() {
  has_node || install_toolchain || fail "install Node 22 or later from https://nodejs.org"
}

need_packages() {
  [ node_modules/.package-lock.json -nt package-lock.json ] || npm ci --no-audit --no-fund >&2
}

install_browsers() {
  local packages=(chromium chromium-driver fonts-dejavu-core fonts-noto-cjk iproute2 openssl procps tesseract-ocr unzip "$@")
  has apt-get && [ "$(id -u)" = 0 ] ||
    fail "install the browsers, chromedriver, ps and Tesseract. On Debian: sudo apt-get install ${packages[*]}"
  say "installing ${packages[*]}"
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${packages[@]}" >/dev/null
}

# Without these, the suite that runs the Windows binary says so and is skipped.
need_wine() {
  has apt-get && [ "$(id -u)" = 0 ] || return 0
  need_targets x86_64-pc-windows-msvc
  { has wine && [ -d /usr/x86_64-w64-mingw32/lib ]; } || install_browsers wine wine64 mingw-w64-x86-64-dev
}

need_rust
need_node
# Compiling wasm-bindgen needs the processor and the rest needs the network, so they run side by side.
need_bindgen &
case ${1:-} in
  demo | bench) need_packages; { has_browser && has ps; } || install_browsers ;;
  test)
    need_packages
    node tests/gallery/install.mjs "$@"
    { has_browser && has chromedriver && has ps && has tesseract && has firefox && has_desktop; } ||
      install_browsers firefox-esr xvfb openbox xdotool ;;
  lint) need_packages; need_targets aarch64-apple-darwin x86_64-pc-windows-msvc ;;
esac
wait $!
case " $* " in
  *" --full "* | " test fuzz ") has cargo-fuzz || cargo install -q --debug --locked cargo-fuzz --root "$cache/cargo-fuzz" ;;
esac
case " $* " in
  *" --full "*) need_wine ;;
esac

exec cargo run -q -p xtask -- "$@"
