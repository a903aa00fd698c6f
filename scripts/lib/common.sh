# shellcheck shell=bash
# Paths and small helpers that every script shares.

ASTERISM_ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
export ASTERISM_ROOT
export ASTERISM_BUILD=${ASTERISM_BUILD:-$ASTERISM_ROOT/build}
export ASTERISM_CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/asterism

say() { printf '==> %s\n' "$*" >&2; }

die() {
  printf 'error: %s\n' "$*" >&2
  exit 1
}

has_program() { command -v "$1" >/dev/null; }
