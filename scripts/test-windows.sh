#!/bin/sh
# Builds the programs for Windows, and runs tests/programs on them under Wine, with the Windows build of Node.
# Usage: scripts/test-windows.sh [ARGUMENT…]    for Node, in place of the tests
set -eu
cd "$(dirname "$0")/.."

TARGET=x86_64-pc-windows-gnu
NODE=target/tools/windows-node
export WINEPREFIX="$PWD/target/tools/wine" WINEDEBUG=-all WINEDLLOVERRIDES=mscoree,mshtml=

if ! command -v wine >/dev/null || ! command -v x86_64-w64-mingw32-gcc >/dev/null; then
    install="apt-get install -y --no-install-recommends gcc-mingw-w64-x86-64 wine wine64"
    [ "$(id -u)" = 0 ] || { echo "This needs Wine and MinGW-w64. On Debian: sudo $install" >&2 && exit 1; }
    apt-get update && DEBIAN_FRONTEND=noninteractive $install
fi
[ -d "$(rustc --print target-libdir --target $TARGET)" ] || rustup target add $TARGET
[ -d $NODE ] || scripts/conda-install.sh $NODE --platform win-64 nodejs=20
# Node refuses the version of Windows that Wine claims by default.
[ -d "$WINEPREFIX" ] || wine winecfg -v win10
library=$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll
[ -f "$library" ] || x86_64-w64-mingw32-gcc -shared -o "$library" tests/programs/windows/bcryptprimitives.c
[ -n "${VTABLE_BIN_DIR:-}" ] || cargo build --locked --target $TARGET

# layers.test.js asks cargo about the source, and runs no program. Under Wine, Node sometimes fails to exit
# after a file's last test.
[ $# != 0 ] || set -- --test --test-force-exit --test-reporter=spec --test-concurrency=2 \
    $(find tests/programs -name '*.test.js' ! -name layers.test.js | sort)

# Under Wine, Node can write to a file, but not to a Unix pipe.
log=$(mktemp)
trap 'wineserver --kill || true; rm "$log"' EXIT
trap 'exit 130' INT TERM
export VTABLE_BIN_DIR="${VTABLE_BIN_DIR:-target/$TARGET/debug}"
NODE_OPTIONS="--require ./tests/programs/windows/wine-preload.cjs" wine $NODE/node.exe "$@" </dev/null >>"$log" 2>&1 &
tail --follow --lines=+1 --pid=$! "$log"
wait $!
