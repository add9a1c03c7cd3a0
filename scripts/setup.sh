#!/bin/sh
# Installs whatever the build and the tests need and this machine lacks. With nothing missing, it changes nothing.
# Firefox and Chromium's headless shell are left out unless the argument is "tests".
set -eu
cd "$(dirname "$0")/.."

WASM_TARGET=wasm32-unknown-unknown
PURPOSE=${1:-build}

has() { command -v "$1" >/dev/null; }

fail() {
    printf '%s\n' "$@" >&2
    exit 1
}

set_up_rust() {
    has cargo || fail "Rust is missing. Install it from https://rustup.rs, then run this again."
    [ -d "$(rustc --print target-libdir --target $WASM_TARGET)" ] || rustup target add $WASM_TARGET
    cargo fmt --version >/dev/null 2>&1 || rustup component add rustfmt
    cargo clippy --version >/dev/null 2>&1 || rustup component add clippy
}

set_up_npm() {
    cmp -s package-lock.json node_modules/.installed-lock && return
    npm ci --ignore-scripts --no-audit --no-fund --no-progress --loglevel=error
    cp package-lock.json node_modules/.installed-lock
}

has_wasm_clang() { "${CC_wasm32_unknown_unknown:-clang}" --print-targets 2>/dev/null | grep -q wasm32; }
finds() { node --input-type=module -e "(await import('./scripts/find-browser.js')).$1()" 2>/dev/null; }
has_browser() { finds findBrowser; }
lacks_firefox() { [ "$PURPOSE" = tests ] && ! finds findFirefox; }
has_cjk_font() { [ "$(uname)" = Darwin ] || fc-list :lang=zh 2>/dev/null | grep -q .; }

# Prints the missing system packages, given this system's names for a C compiler, clang, Chromium, a CJK font and Firefox.
missing_packages() {
    has cc || printf ' %s' "$1"
    has_wasm_clang || printf ' %s' "$2"
    has_browser || printf ' %s' "$3"
    has_cjk_font || printf ' %s' "$4"
    ! lacks_firefox || printf ' %s' "$5"
}

missing_in_words() { missing_packages '[a C compiler]' '[clang and llvm with wasm32]' '[Chromium]' '[a CJK font]' '[Firefox]'; }

install_command() {
    sudo=$([ "$(id -u)" = 0 ] || echo 'sudo ')
    if has apt-get; then
        firefox=$(grep -qsi ubuntu /etc/os-release && echo firefox || echo firefox-esr)
        packages=$(missing_packages build-essential 'clang llvm' chromium 'fontconfig fonts-noto-cjk' "$firefox")
        echo "${sudo}apt-get update && ${sudo}apt-get install -y --no-install-recommends$packages"
    elif has dnf; then
        echo "${sudo}dnf install -y$(missing_packages gcc 'clang llvm' chromium 'fontconfig google-noto-sans-cjk-fonts' firefox)"
    elif has brew; then
        echo "brew install$(missing_packages gcc llvm google-chrome font-noto-sans-cjk firefox)"
    fi
}

may_install() {
    [ "$(id -u)" = 0 ] && return
    [ -t 0 ] || return 1
    printf 'Run this now?\n\n    %s\n\n[y/N] ' "$1"
    read -r answer
    case $answer in [yY] | [yY][eE][sS]) ;; *) return 1 ;; esac
}

set_up_system() {
    [ -z "${CHROME_PATH:-}" ] || has_browser || fail "CHROME_PATH is $CHROME_PATH, which is not an executable file."
    [ -z "${FIREFOX_PATH:-}" ] || ! lacks_firefox || fail "FIREFOX_PATH is $FIREFOX_PATH, which is not an executable file."
    missing=$(missing_in_words)
    [ -n "$missing" ] || return 0
    echo "Missing:$missing"
    install=$(install_command)
    [ -n "$install" ] || fail "Install these with your system's package manager, then run this again."
    may_install "$install" || fail "To install what is missing, run:" "" "    $install" ""
    DEBIAN_FRONTEND=noninteractive sh -c "$install"
    missing=$(missing_in_words)
    [ -z "$missing" ] || fail "Still missing after the installation:$missing"
}

# The tests also pass without it, only slower, so nobody is asked for it.
set_up_headless_shell() {
    [ "$PURPOSE" = tests ] && [ "$(id -u)" = 0 ] && has apt-get && ! has chromium-headless-shell || return 0
    apt-get update
    apt-cache show chromium-headless-shell >/dev/null 2>&1 || return 0
    DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends chromium-headless-shell
}

has npm || fail "Node.js is missing. Install version 20 or later from https://nodejs.org, then run this again."
# npm works meanwhile. It is waited for even if something else fails, so that it never outlives this script.
set_up_npm &
npm_job=$!
trap wait EXIT
set_up_rust
set_up_system
set_up_headless_shell
wait $npm_job
