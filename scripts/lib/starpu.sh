# shellcheck shell=bash
# Finds a StarPU that qualifies, or builds one into the cache.

# shellcheck source=scripts/lib/download.sh
source "$ASTERISM_ROOT/scripts/lib/download.sh"

# The one release that Asterism is tested with. CMake reads this line too.
STARPU_VERSION=1.4.10
# Debian's copy lacks some files that are not free, and so has a checksum of its own.
STARPU_IN_DEBIAN=pool/main/s/starpu/starpu_$STARPU_VERSION+dfsg.orig.tar.gz
STARPU_DEBIAN_SHA256=6b3bb9ec0d79f937882148b2da09ae6cb0ad4d1e83a104be45723dd70eba99c3
STARPU_UPSTREAM_URL=https://files.inria.fr/starpu/starpu-$STARPU_VERSION/starpu-$STARPU_VERSION.tar.gz
STARPU_UPSTREAM_SHA256=8f35f59c337ba109e5ef5fb4f6331b4845d524921e184fcc89f2ecac60faaf03
STARPU_PATCHES=$ASTERISM_ROOT/scripts/starpu-patches

# Prints the real path of the MPI library that the program or library in $1 loads.
loaded_mpi() { ldd "$1" | awk '$1 ~ /^libmpi(ch)?\.so/ { print $3 }' | xargs -r realpath; }

# Prints the MPI library that mpicc links. Two MPIs have the same functions, but not the same ABI.
mpi_library() (
  program=$(mktemp)
  trap 'rm -f "$program"' EXIT
  printf '#include <mpi.h>\nint main(void) { return MPI_Init(0, 0); }\n' |
    mpicc -x c - -o "$program" || die "$(command -v mpicc) cannot build a program"
  loaded_mpi "$program"
)

# Succeeds if pkg-config sees the tested StarPU, with CUDA if $1 names an nvcc, and for the MPI
# library in $2 if there is one. One with OpenCL or HIP would open and measure devices unasked.
starpu_qualifies() {
  local nvcc=$1 mpi=$2 settings
  pkg-config --exact-version="$STARPU_VERSION" starpu-1.4 || return 1
  settings=$(pkg-config --variable=includedir starpu-1.4)/starpu/1.4/starpu_config.h
  ! grep -Eqs '^#define STARPU_USE_(OPENCL|HIP) 1' "$settings" || return 1
  [[ -z $nvcc ]] || grep -qs '^#define STARPU_USE_CUDA 1' "$settings" || return 1
  [[ -n $mpi ]] || return 0
  pkg-config --exists starpumpi-1.4 &&
    [[ $(loaded_mpi "$(pkg-config --variable=libdir starpumpi-1.4)/libstarpumpi-1.4.so") == "$mpi" ]]
}

fetch_starpu() {
  local file=$1 mirror
  if [[ -n ${ASTERISM_STARPU_TARBALL:-} ]]; then
    cp "$ASTERISM_STARPU_TARBALL" "$file" ||
      die "cannot read ASTERISM_STARPU_TARBALL=$ASTERISM_STARPU_TARBALL"
    return
  fi
  read -r mirror <<<"$(debian_mirror)"
  { [[ -n $mirror ]] && download "${mirror%/}/$STARPU_IN_DEBIAN" "$STARPU_DEBIAN_SHA256" "$file"; } ||
    download "$STARPU_UPSTREAM_URL" "$STARPU_UPSTREAM_SHA256" "$file" ||
    die "cannot download StarPU: fetch $STARPU_UPSTREAM_URL on another machine, and set" \
      "ASTERISM_STARPU_TARBALL to the copy"
}

# Unpacks the tarball in $1 into the folder $2, checks its version and applies our patches.
unpack_starpu() {
  local version patch
  tar -xf "$1" -C "$2" --strip-components=1
  version=$(sed -n "s/^PACKAGE_VERSION='\(.*\)'/\1/p" "$2/configure" 2>/dev/null) || true
  [[ $version == "$STARPU_VERSION" ]] ||
    die "the tarball has StarPU ${version:-of no known version}, but Asterism is tested only with" \
      "$STARPU_VERSION"
  for patch in "$STARPU_PATCHES"/*.patch; do
    patch --directory="$2" --strip=1 --fuzz=0 --force --silent <"$patch" >/dev/null ||
      die "${patch#"$ASTERISM_ROOT"/} does not apply to this copy of StarPU $version, in $2"
  done
}

# Configures, builds and installs the StarPU in the current folder.
compile_starpu() {
  local prefix=$1 nvcc=$2 mpi=$3 headers libraries
  local options=(--prefix="$prefix" --libdir="$prefix/lib" --enable-maxcpus=256
    --disable-opencl --disable-hip --disable-build-doc --disable-build-examples
    --disable-build-tests --disable-fortran --disable-starpupy --disable-starpufft
    --disable-socl --disable-static --disable-dependency-tracking "CFLAGS=${CFLAGS:--O2} -g0")
  if [[ -n $mpi ]]; then options+=(--enable-mpi); else options+=(--disable-mpi); fi
  if [[ -n $nvcc ]]; then
    headers=$(cuda_include_folder "$nvcc")
    libraries=$(dirname "$headers")/lib
    [[ ! -e ${libraries}64/libcudart.so ]] || libraries+=64
    options+=(--enable-cuda --enable-maxcudadev=8 "NVCC=$nvcc"
      --with-cuda-include-dir="$headers" --with-cuda-lib-dir="$libraries"
      ac_cv_lib_cusparse_cusparseCreate=no ac_cv_lib_cusolver_cusolverDnCreate=no
      ac_cv_lib_cublasLt_cublasLtCreate=no
      "LDFLAGS=${LDFLAGS:-} -Wl,-rpath,$libraries -Wl,-rpath-link,$libraries")
  else
    options+=(--disable-cuda)
  fi
  ./configure "${options[@]}" && make -j "$(nproc)" && make install
}

build_starpu() {
  local prefix=$1 work=$1.work
  rm -rf "$prefix" "$work"
  mkdir -p "$work/source"
  fetch_starpu "$work/starpu.tar"
  unpack_starpu "$work/starpu.tar" "$work/source"
  say "building StarPU once, into $prefix (a minute or two)"
  (cd "$work/source" && compile_starpu "$@") >"$work/log" 2>&1 ||
    die "StarPU did not build: see $work/log"
  touch "$prefix/complete"
  rm -rf "$work"
}

# Prints the cache's folder for a StarPU. Its name changes with all that the build depends on.
starpu_prefix() {
  local nvcc=$1 mpi=$2 key
  key=$({
    declare -f compile_starpu
    cat "$STARPU_PATCHES"/*.patch
    uname -m
    "${CC:-cc}" --version
    pkg-config --variable=libdir hwloc
    [[ -z $nvcc ]] || echo "$nvcc $(cuda_version "$nvcc")"
    echo "$mpi"
  } | sha256sum)
  echo "$ASTERISM_CACHE/starpu-$STARPU_VERSION-${key:0:12}"
}

# Leaves PKG_CONFIG_PATH leading to a StarPU for the nvcc in $1 and the MPI library in $2. Either
# may be empty.
provide_starpu() {
  local prefix
  starpu_qualifies "$@" && return
  prefix=$(starpu_prefix "$@")
  mkdir -p "$ASTERISM_CACHE"
  (
    flock 9
    [[ -e $prefix/complete ]] || build_starpu "$prefix" "$@"
  ) 9>"$prefix.lock"
  export PKG_CONFIG_PATH=$prefix/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}
  starpu_qualifies "$@" || die "the StarPU in $prefix lacks MPI or CUDA: delete it and try again"
}
