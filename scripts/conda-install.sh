#!/bin/sh
# Installs packages of conda-forge into a folder of their own.
# Usage: scripts/conda-install.sh FOLDER [--platform NAME] PACKAGE…
set -eu
folder=$PWD/$1
shift
manager=$(command -v micromamba || command -v mamba) || {
    echo "This needs micromamba, to install from conda-forge: $*. See https://mamba.readthedocs.io." >&2
    exit 1
}
"$manager" create --quiet --yes --prefix "$folder" --override-channels --channel conda-forge "$@" || {
    # Half an installation would pass for a whole one next time.
    rm -rf "$folder"
    exit 1
}
