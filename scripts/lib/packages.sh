# shellcheck shell=bash
# Finds the programs and libraries that a script needs, wherever they came from. Only those that are
# missing are installed, from the packages of Debian or Ubuntu.

# Each need is a program, "pc:" and a module of pkg-config, or "h:" and a header; then "=" and the
# package that has it.
# shellcheck disable=SC2034  # read by the scripts that source this file
BUILD_NEEDS=(
  "${CXX:-c++}=g++" cmake=cmake curl=curl make=make ninja=ninja-build patch=patch
  pkg-config=pkg-config pc:CLI11=libcli11-dev pc:fftw3f=libfftw3-dev pc:fmt=libfmt-dev
  pc:hdf5=libhdf5-dev pc:hwloc=libhwloc-dev pc:libhwy=libhwy-dev pc:libisal=libisal-dev
  pc:liblz4=liblz4-dev pc:libpng=libpng-dev pc:libtiff-4=libtiff-dev
  pc:nlohmann_json=nlohmann-json3-dev pc:zlib=zlib1g-dev pc:blosc=libblosc-dev
  pc:liblzf=liblzf-dev pc:libzstd=libzstd-dev h:bzlib.h=libbz2-dev pc:eigen3=libeigen3-dev
)
# shellcheck disable=SC2034
MPI_NEEDS=(mpicc=libopenmpi-dev mpirun=openmpi-bin)
# shellcheck disable=SC2034
TEST_NEEDS=(pc:gtest=libgtest-dev pc:gmock=libgmock-dev)
# Other releases format differently. Clang-tidy before 22 spends most of its time in system headers.
# shellcheck disable=SC2034
LINT_NEEDS=(clang-format-14=clang-format-14 clang-tidy-22=clang-tidy-22 git=git shellcheck=shellcheck)

# Some modules set only CMake's variable, but StarPU's build asks pkg-config.
follow_cmake_prefixes() {
  local prefixes prefix folder
  IFS=: read -ra prefixes <<<"${CMAKE_PREFIX_PATH:-}"
  for prefix in "${prefixes[@]}"; do
    for folder in "$prefix"/{lib,lib64,share}/pkgconfig; do
      [[ ! -d $folder ]] || export PKG_CONFIG_PATH=${PKG_CONFIG_PATH:+$PKG_CONFIG_PATH:}$folder
    done
  done
}

# Looks where CMake will: under its prefixes, and where the compiler does.
has_header() {
  local prefixes prefix
  IFS=: read -ra prefixes <<<"${CMAKE_PREFIX_PATH:-}:${CONDA_PREFIX:-}"
  for prefix in "${prefixes[@]}"; do
    [[ ! -f $prefix/include/$1 ]] || return 0
  done
  "${CXX:-c++}" -E -x c++ - <<<"#include <$1>" &>/dev/null
}

# Prints the needs that are not met, one to a line.
unmet_needs() {
  local need name
  for need; do
    name=${need%=*}
    case $name in
      pc:*) pkg-config --exists "${name#pc:}" 2>/dev/null ;;
      h:*) has_header "${name#h:}" ;;
      *) has_program "$name" ;;
    esac || echo "$need"
  done
}

can_install_packages() {
  has_program apt-get && { ((EUID == 0)) || sudo -n true 2>/dev/null || { [[ -t 0 ]] && sudo -v; }; }
}

install_packages() {
  local as_root=()
  ((EUID == 0)) || as_root=(sudo)
  say "installing $*"
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq -y --no-install-recommends ca-certificates "$@" >/dev/null
}

# Meets these needs, or ends the script with a line that names those that are missing.
provide() {
  local unmet names
  mapfile -t unmet < <(unmet_needs "$@")
  ((${#unmet[@]})) || return 0
  names=("${unmet[@]%=*}")
  can_install_packages ||
    die "these are missing: ${names[*]#*:}. Without root, load modules that have them, or make" \
      "the conda environment of environment.yml (see docs/guide/building.md)." \
      "Debian's packages are:" \
      "${unmet[*]##*=}"
  install_packages "${unmet[@]##*=}"
}
