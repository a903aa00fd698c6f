# shellcheck shell=bash
# Provides the compiler and the libraries for a wheel that runs wherever glibc is 2.28 or later.

# shellcheck source=scripts/lib/download.sh
source "$ASTERISM_ROOT/scripts/lib/download.sh"

PORTABLE_ENVIRONMENT=$ASTERISM_ROOT/python/wheel-environment.yml
# The packages of that environment whose libraries end in the wheel.
PORTABLE_PACKAGES=(blosc bzip2 fftw fmt isa-l libaec libjpeg-turbo liblzf liblzma
  libpng libzlib lz4-c snappy zstd cli11 eigen nlohmann_json)

# in_source FILE CHECKSUM LICENCE COMMAND...: runs the command in a source from Debian's pool.
in_source() (
  local name mirror work
  name=$(basename "$(dirname "$1")")
  read -r mirror <<<"${ASTERISM_DEBIAN_MIRROR:-$(debian_mirror)}"
  [[ -n $mirror ]] || die "this machine has no Debian mirror; name one in ASTERISM_DEBIAN_MIRROR"
  work=$(mktemp -d)
  cd "$work" || exit
  download "${mirror%/}/pool/main/$1" "$2" source.tar || die "cannot download $1"
  tar -xf source.tar --strip-components=1
  say "building $name once, into $prefix"
  "${@:4}" >log 2>&1 || die "$name did not build: see $work/log"
  install -D "$3" "$prefix/licences/$name/$3"
  rm -rf "$work"
)

install_with_cmake() {
  cmake -S . -B own-build -G Ninja -DCMAKE_BUILD_TYPE=Release -DCMAKE_INSTALL_PREFIX="$prefix" \
    -DCMAKE_INSTALL_LIBDIR=lib -DCMAKE_C_FLAGS_RELEASE='-O2 -DNDEBUG' -DBUILD_SHARED_LIBS=ON \
    -DCMAKE_POLICY_VERSION_MINIMUM=3.5 "$@" &&
    cmake --build own-build --target install
}

install_hdf5() {
  # HDF5 needs a target for szip, where libaec gives it the name of a file.
  sed -i 's/[$]{SZIP_LIBRARIES}/libaec::sz/' CMakeFilters.cmake &&
    install_with_cmake -DHDF5_ENABLE_{THREADSAFE,Z_LIB_SUPPORT,SZIP_SUPPORT}=ON \
      -DLIBAEC_PACKAGE_NAME=libaec -DHDF5_BUILD_{EXAMPLES,HL_LIB,TOOLS,UTILS}=OFF \
      -DBUILD_{STATIC_LIBS,TESTING}=OFF
}

install_hwloc() {
  ./configure --prefix="$prefix" --disable-{cairo,libxml2,libudev,io,readme} CFLAGS=-O2 &&
    make -j "$(nproc)" -C include install && make -j "$(nproc)" -C hwloc install &&
    install -Dm 644 hwloc.pc "$prefix/lib/pkgconfig/hwloc.pc"
}

# The packaged builds of these four need curl and OpenSSL, a newer C++ library, ICU, and a newer libgcc.
build_lean_libraries() {
  in_source h/hdf5/hdf5_1.14.5+repack.orig.tar.gz \
    71cdb04c151ef4e8a7f88907adfc4f3b75afd44e96fbd55775e1c9d7c4e7c112 COPYING install_hdf5
  in_source t/tiff/tiff_4.7.0.orig.tar.bz2 \
    2b8b5c4e79cb2a4651796602e45d6179b7f18bc283feab417b8e881ef7e81862 LICENSE.md \
    install_with_cmake -Dtiff-{contrib,docs,tests,tools}=OFF -D{cxx,jbig,lerc,libdeflate,webp}=OFF
  in_source h/hwloc/hwloc_2.12.0.orig.tar.bz2 \
    06a0a2bdc0a5714e839164683846a0e936a896213758e9d37e49e232b89c58d4 COPYING install_hwloc
  in_source h/highway/highway_1.2.0.orig.tar.gz \
    7e0be78b8318e8bdbf6fa545d2ecb4c90f947df03f7aadc42c1967f019e63343 LICENSE \
    install_with_cmake -DHWY_ENABLE_{EXAMPLES,TESTS}=OFF -DCMAKE_SHARED_LINKER_FLAGS=-static-libgcc
}

collect_licences() {
  local package record folder
  for package in "${PORTABLE_PACKAGES[@]}"; do
    for record in "$prefix/conda-meta/$package"-[0-9]*.json; do
      folder=$(sed -n 's/.*"extracted_package_dir": "\(.*\)".*/\1/p' "$record")
      cp -rT "$folder/info/licenses" "$prefix/licences/$package"
    done
  done
  cp -r "$prefix/share/licenses/gcc-libs" "$prefix/licences"
}

# Leaves the environment leading to them, and their folder in `prefix`.
use_portable_toolchain() {
  has_program micromamba || die "a portable wheel needs micromamba; try --native"
  prefix=$ASTERISM_CACHE/wheel-$(cat "$PORTABLE_ENVIRONMENT" "${BASH_SOURCE[0]}" | sha256sum | head -c 12)
  export PATH=$prefix/bin:$PATH CC=$prefix/bin/gcc CXX=$prefix/bin/g++ CMAKE_PREFIX_PATH=$prefix
  export PKG_CONFIG_LIBDIR=$prefix/lib/pkgconfig:$prefix/share/pkgconfig
  unset PKG_CONFIG_PATH CUDAHOSTCXX
  [[ -e $prefix/complete ]] || {
    rm -rf "$prefix"
    micromamba create --yes --quiet --prefix "$prefix" --file "$PORTABLE_ENVIRONMENT"
    build_lean_libraries
    collect_licences
    touch "$prefix/complete"
  }
}
