# The compiler and the libraries of a wheel for glibc 2.28. scripts/lib/portable.sh builds the rest.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gcc=13
  - gxx=13
  - sysroot_linux-64=2.28
  - cmake
  - make
  - ninja
  - pkg-config
  - blosc
  - bzip2
  - cli11
  - eigen
  - fftw
  - fmt
  - isa-l
  - libaec
  - libjpeg-turbo
  - liblzf
  - liblzma-devel
  - libpng
  - lz4-c
  - nlohmann_json
  - zlib
  - zstd
