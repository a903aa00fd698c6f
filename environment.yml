# All that a build needs, for users without root: micromamba create -f environment.yml
# docs/guide/building.md says what to add for CUDA, and what to remove to use a cluster's own MPI.
name: asterism
channels:
  - conda-forge
  - nodefaults
dependencies:
  - c-compiler
  - cxx-compiler
  - cmake
  - ninja
  - make
  - patch
  - pkg-config
  - curl
  - blosc
  - bzip2
  - cli11
  - eigen
  - fftw
  - fmt
  - hdf5=*=nompi*
  - isa-l
  - libhwloc
  - libxml2-devel  # named by hwloc's pkg-config file
  - libhwy
  - liblzf
  - libpng
  - libtiff
  - lz4-c
  - nlohmann_json
  - zlib
  - zstd
  - openmpi>=5
  - gtest
  - gmock
