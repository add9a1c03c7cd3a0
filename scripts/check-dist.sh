#!/bin/sh
# Installs the product as a new user would, outside the checkout and with an empty home folder, and runs the main job.
# Usage: scripts/check-dist.sh archive FILE    what `make dist` built
#        scripts/check-dist.sh cargo           `cargo install` of the last commit, with an empty cache
set -eu
case "$#:${1:-}" in 2:archive | 1:cargo) ;; *) sed -n '2,4s/^# //p' "$0" >&2 && exit 2 ;; esac

root=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
mkdir "$scratch/home" "$scratch/installed"

from_archive() {
    tar -xzf "$1" -C "$scratch/installed" --strip-components 1
    programs=$scratch/installed
    demo=$scratch/installed/demo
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
archive) from_archive "$2" ;;
cargo)
    from_cargo
    programs=$scratch/installed/bin
    demo=$root/static/dist
    ;;
esac
cd "$scratch/home"
HOME=$PWD node "$root/scripts/main-job.js" "$programs" "$demo"
trap - EXIT
rm -r "$scratch"
