#!/bin/sh
# Installs the product as a new user would, outside the checkout and with an empty home folder, and runs the main job.
# Usage: scripts/check-dist.sh archive         the archive that `make dist` built for this machine
#        scripts/check-dist.sh npm             its npm packages
#        scripts/check-dist.sh cargo           `cargo install` of the last commit, with an empty cache
set -eu
case "$#:${1:-}" in 1:archive | 1:npm | 1:cargo) ;; *) sed -n '2,5s/^# //p' "$0" >&2 && exit 2 ;; esac

root=$(cd "$(dirname "$0")/.." && pwd)
dist=$root/target/dist
platform=$(node -p 'process.platform + "-" + process.arch')
scratch=$(mktemp -d)
mkdir "$scratch/home" "$scratch/installed"

from_archive() {
    tar -xzf "$dist"/*-"$platform".tar.gz -C "$scratch/installed" --strip-components 1
    programs=$scratch/installed
    demo=$scratch/installed/demo
}

from_npm() {
    HOME=$scratch npm install -g --offline --no-update-notifier --prefix "$scratch/installed" \
        "$dist"/vtable-bridge-cli-[0-9]*.tgz "$dist/vtable-bridge-cli-$platform"-*.tgz
}

from_cargo() (
    # All that is kept of the user's: the toolchain, and the way to their registry.
    config=${CARGO_HOME:-$HOME/.cargo}/config.toml
    export RUSTUP_HOME="${RUSTUP_HOME:-$HOME/.rustup}" CARGO_HOME="$scratch/cargo" HOME="$scratch/home"
    mkdir "$CARGO_HOME"
    [ ! -f "$config" ] || cp "$config" "$CARGO_HOME"
    unset CARGO_TARGET_DIR
    cd "$HOME"
    cargo install --locked --git "file://$root" --root "$scratch/installed" vtable-hub vtable-shim
)

trap 'echo "Failed. What was installed is in $scratch" >&2' EXIT
case $1 in
archive) from_archive ;;
npm | cargo)
    "from_$1"
    programs=$scratch/installed/bin
    demo=$root/static/dist
    ;;
esac
cd "$scratch/home"
HOME=$PWD node "$root/scripts/main-job.js" "$programs" "$demo"
trap - EXIT
rm -r "$scratch"
