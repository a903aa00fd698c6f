# shellcheck shell=bash
# Finds a StarPU that qualifies, or builds one into the cache.

# Earlier releases give the members of a combined worker the wrong buffers.
STARPU_MINIMUM=1.4.10
STARPU_UPSTREAM_URL=https://files.inria.fr/starpu/starpu-1.4.10/starpu-1.4.10.tar.gz
STARPU_UPSTREAM_SHA256=8f35f59c337ba109e5ef5fb4f6331b4845d524921e184fcc89f2ecac60faaf03
# Raise this when the options or fixes below change, so that cached builds are replaced.
STARPU_RECIPE=2

# Succeeds if pkg-config sees a recent StarPU with MPI, and with CUDA when $1 names a toolkit.
starpu_qualifies() {
  pkg-config --atleast-version="$STARPU_MINIMUM" starpu-1.4 || return 1
  pkg-config --exists starpumpi-1.4 || return 1
  [[ -n $1 ]] || return 0
  grep -qs '^#define STARPU_USE_CUDA 1' \
    "$(pkg-config --variable=includedir starpu-1.4)/starpu/1.4/starpu_config.h"
}

# Downloads Debian's source package into $1 through a private, signature-checked source list.
fetch_starpu_from_debian() {
  local folder=$1 mirror suite
  command -v apt-get >/dev/null || return 1
  # shellcheck disable=SC2016  # apt expands this
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | head -n 1)
  [[ -n $mirror ]] || return 1

  mkdir -p "$folder"/apt/{lists/partial,cache,parts}
  local apt=(apt-get -qq
    "-oDir::Etc::SourceList=$folder/apt/sources.list" "-oDir::Etc::SourceParts=$folder/apt/parts"
    "-oDir::State::Lists=$folder/apt/lists" "-oDir::Cache=$folder/apt/cache"
    "-oAPT::Sandbox::User=$(id -un)")
  for suite in testing sid; do
    echo "deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main" \
      >"$folder/apt/sources.list"
    if "${apt[@]}" update && (cd "$folder" && "${apt[@]}" source --download-only starpu); then
      mv "$folder"/starpu_1.4.*.orig.tar.?z "$folder/starpu.tar" && return 0
    fi
  done
  return 1
}

fetch_starpu_from_upstream() {
  curl --fail --location --silent --show-error -o "$1/starpu.tar" "$STARPU_UPSTREAM_URL" &&
    sha256sum --check --quiet <<<"$STARPU_UPSTREAM_SHA256  $1/starpu.tar"
}

fetch_starpu() {
  if [[ -n ${ASTERISM_STARPU_TARBALL:-} ]]; then
    cp "$ASTERISM_STARPU_TARBALL" "$1/starpu.tar" ||
      die "cannot read ASTERISM_STARPU_TARBALL=$ASTERISM_STARPU_TARBALL"
  else
    fetch_starpu_from_debian "$1" >&2 || fetch_starpu_from_upstream "$1" ||
      die "cannot download StarPU: set ASTERISM_STARPU_TARBALL to a 1.4 release from $STARPU_MINIMUM on"
  fi
}

# CUDA 13 dropped two names that StarPU 1.4.10 uses. Their replacements exist in older toolkits too.
adapt_starpu_to_cuda13() {
  sed -i 's/cudaThreadExit()/cudaDeviceReset()/' src/core/perfmodel/perfmodel_bus.c
  sed -i 's/props\[devid\]\.computeMode/({ int mode = 0; cudaDeviceGetAttribute(\&mode, cudaDevAttrComputeMode, devid); mode; })/' \
    src/drivers/cuda/driver_cuda.c
}

# Merely loading cuBLAS takes 0.15 s and 200 MB in every run, and only StarPU's optional helpers
# call it. This leaves them as they are in a build without CUDA.
drop_cublas_from_starpu() {
  sed -i 's/^#ifdef STARPU_USE_CUDA$/#if 0/' src/drivers/cuda/starpu_cublas{,_v2}.c
  sed -i 's/ -lcudart -lcublas"$/ -lcudart"/' configure
}

# StarPU looks for models in its own prefix too, and warns in every run once its library has been
# copied to a machine without that folder.
let_starpu_move() {
  sed -i '/_perf_model_add_dir(STARPU_SAMPLING_DIR,/d' src/core/perfmodel/perfmodel.c
}

# Configures, builds and installs the StarPU in the current folder into $1, for the toolkit in $2.
compile_starpu() {
  local prefix=$1 cuda=$2
  local options=(--prefix="$prefix" --libdir="$prefix/lib" --enable-mpi --enable-maxcpus=256
    --disable-opencl --disable-hip --disable-build-doc --disable-build-examples
    --disable-build-tests --disable-fortran --disable-starpupy --disable-starpufft
    --disable-socl --disable-static)
  if [[ -n $cuda ]]; then
    adapt_starpu_to_cuda13
    drop_cublas_from_starpu
    options+=(--enable-cuda --with-cuda-dir="$cuda" --enable-maxcudadev=8
      ac_cv_lib_cusparse_cusparseCreate=no ac_cv_lib_cusolver_cusolverDnCreate=no
      ac_cv_lib_cublasLt_cublasLtCreate=no "LDFLAGS=-Wl,-rpath,$cuda/lib64")
  else
    options+=(--disable-cuda)
  fi
  let_starpu_move
  ./configure "${options[@]}" && make -j "$(nproc)" && make install
}

build_starpu() {
  local prefix=$1 cuda=$2 work=$1.work
  rm -rf "$prefix" "$work"
  mkdir -p "$work/source"
  fetch_starpu "$work"
  tar -xf "$work/starpu.tar" -C "$work/source" --strip-components=1
  say "building StarPU once, into $prefix (a few minutes)"
  (cd "$work/source" && PATH=${cuda:+$cuda/bin:}$PATH compile_starpu "$prefix" "$cuda") \
    >"$work/log" 2>&1 || die "StarPU did not build: see $work/log"
  touch "$prefix/complete"
  rm -rf "$work"
}

# Leaves PKG_CONFIG_PATH leading to a StarPU that qualifies for the toolkit in $1 (may be empty).
provide_starpu() {
  local cuda=$1 flavour=cpu prefix
  starpu_qualifies "$cuda" && return
  [[ -z $cuda ]] || flavour=cuda$("$cuda/bin/nvcc" --version | sed -n 's/.*release \([0-9.]*\).*/\1/p')
  prefix=$ASTERISM_CACHE/starpu-$STARPU_RECIPE-$(uname -m)-$flavour

  mkdir -p "$ASTERISM_CACHE"
  (
    flock 9
    [[ -e $prefix/complete ]] || build_starpu "$prefix" "$cuda"
  ) 9>"$prefix.lock"
  export PKG_CONFIG_PATH=$prefix/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}
  starpu_qualifies "$cuda" ||
    die "the StarPU in $prefix is older than $STARPU_MINIMUM or lacks MPI or CUDA: delete it and try again"
}
