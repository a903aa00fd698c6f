# shellcheck shell=bash
# What .ci/run and .ci/full share: their settings, and stages whose times are printed.

# shellcheck source=scripts/lib/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../scripts/lib/common.sh"
# shellcheck source=scripts/lib/packages.sh
source "$ASTERISM_ROOT/scripts/lib/packages.sh"
cd "$ASTERISM_ROOT" || exit

export CI=true
[[ ! -d ../shared ]] || export ASTERISM_TEST_DATA=${ASTERISM_TEST_DATA:-$PWD/../shared}
# shellcheck disable=SC2034  # read by the scripts that source this file
strict=-DASTERISM_WARNINGS_AS_ERRORS=ON

stage_times=()
trap 'printf "%s\n" "" "${stage_times[@]}"; printf "%5d s  in all\n" "$SECONDS"' EXIT

# stage NAME COMMAND...
stage() {
  local start=$SECONDS
  say "stage: $1"
  "${@:2}"
  stage_times+=("$(printf '%5d s  %s' $((SECONDS - start)) "$1")")
  say "${stage_times[-1]}"
}
