# shellcheck shell=bash
# Provides all that a build needs.

library=$(dirname "${BASH_SOURCE[0]}")
# shellcheck source=scripts/lib/common.sh
source "$library/common.sh"
# shellcheck source=scripts/lib/cuda.sh
source "$library/cuda.sh"
# shellcheck source=scripts/lib/packages.sh
source "$library/packages.sh"
# shellcheck source=scripts/lib/starpu.sh
source "$library/starpu.sh"

# Takes the values of ASTERISM_TESTS and ASTERISM_MPI, and leaves CMake's arguments in `options`.
provide_dependencies() {
  local with_tests=$1 with_mpi=$2 needs nvcc mpi
  follow_cmake_prefixes
  needs=("${BUILD_NEEDS[@]}")
  [[ $with_tests == OFF ]] || needs+=("${TEST_NEEDS[@]}")
  if [[ $with_mpi != OFF ]] && ! has_program mpicc; then
    # Someone who has brought all the libraries wants no package beside them.
    if [[ -n $(unmet_needs "${BUILD_NEEDS[@]}") ]]; then
      needs+=("${MPI_NEEDS[@]}")
    else
      say "there is no mpicc, so this build will run on one node only"
    fi
  fi
  provide "${needs[@]}"

  options=(-DASTERISM_CUDA=OFF)
  nvcc=$(find_nvcc)
  if [[ -n $nvcc ]]; then
    options=(-DASTERISM_CUDA=ON "-DCMAKE_CUDA_COMPILER=$nvcc")
    [[ ${CUDAARCHS:-} != native ]] || CUDAARCHS=$(own_cuda_architectures "$nvcc")
    [[ -z ${CUDAARCHS:-} ]] || options+=("-DCMAKE_CUDA_ARCHITECTURES=$CUDAARCHS")
    export CUDAHOSTCXX=${CUDAHOSTCXX:-${CXX:-c++}}
  fi
  unset CUDAARCHS

  mpi=
  if [[ $with_mpi != OFF ]] && has_program mpicc; then
    mpi=$(mpi_library)
    # CMake could otherwise take another MPI than StarPU's.
    options+=("-DMPI_CXX_COMPILER=$(dirname "$(command -v mpicc)")/mpicxx")
  fi
  provide_starpu "$nvcc" "$mpi"
}
