# shellcheck shell=bash
# Installs Debian or Ubuntu packages that are missing.

# shellcheck disable=SC2034  # read by the scripts that source this file
BUILD_PACKAGES=(
  ca-certificates cmake curl debian-archive-keyring g++ make ninja-build pkg-config
  libcli11-dev libfftw3-dev libfmt-dev libgmock-dev libgtest-dev libhdf5-dev libhwloc-dev
  libhwy-dev libisal-dev liblz4-dev libopenmpi-dev libpng-dev libtiff-dev nlohmann-json3-dev
  openmpi-bin zlib1g-dev
)

install_packages() {
  if ! command -v apt-get >/dev/null; then
    say "no apt-get here: assuming that the libraries in docs/building.md are installed"
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  if ((EUID != 0)); then
    command -v sudo >/dev/null || die "ask an administrator to install: ${missing[*]}"
    as_root=(sudo)
  fi
  say "installing ${missing[*]}"
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq -y --no-install-recommends "${missing[@]}" >/dev/null
}
