# shellcheck shell=bash
# Chooses the CUDA toolkit, and the architectures to compile for.

cuda_version() { "$1" --version | sed -n 's/.*release \([0-9.]*\).*/\1/p'; }

# Prints the headers that a source with all of our needs includes. This fails if the toolkit lacks
# one, or refuses the C++ compiler. All but cuFFT's are for StarPU's build.
cuda_headers() {
  "$1" -ccbin "${CUDAHOSTCXX:-${CXX:-c++}}" -x cu -M \
    -include cufft.h -include cublas_v2.h -include cusparse.h -include cusolverDn.h /dev/null
}

# Prints why this nvcc cannot build Asterism, or nothing if it can.
fault_of_nvcc() {
  local version messages
  version=$(cuda_version "$1")
  if [[ ${version%%.*} -lt 12 ]]; then
    echo "$1 is of CUDA ${version:-unknown}, and 12 or later is needed"
  elif ! messages=$(cuda_headers "$1" 2>&1); then
    echo "$1 fails: $(grep -m 1 -i error <<<"$messages")"
  fi
}

# Prints the nvcc to build with, or nothing. ASTERISM_CUDA is AUTO, ON or OFF.
find_nvcc() {
  local wish=${ASTERISM_CUDA:-AUTO} names=(nvcc /usr/local/cuda/bin/nvcc) name nvcc fault
  [[ $wish != OFF ]] || return 0
  [[ -z ${CUDACXX:-} ]] || names=("$CUDACXX")
  for name in "${names[@]}"; do
    nvcc=$(command -v "$name") || continue
    fault=$(fault_of_nvcc "$nvcc")
    if [[ -z $fault ]]; then
      echo "$nvcc"
      return
    fi
    say "not using CUDA from this toolkit: $fault"
  done
  [[ $wish != ON ]] || die "ASTERISM_CUDA is ON, but there is no nvcc that can build Asterism"
}

# Toolkits from NVIDIA, conda-forge and Debian each keep their headers in another place.
cuda_include_folder() {
  dirname "$(realpath "$(cuda_headers "$1" | grep -om 1 '[^ ]*/cuda_runtime\.h')")"
}

# Prints the architectures of this machine's GPUs as CMake lists them. It prints nothing if there is
# no GPU, as on a cluster's login node, or if one is too new for this nvcc.
own_cuda_architectures() {
  local capabilities known each list=()
  capabilities=$(nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null) || return 0
  known=$("$1" --list-gpu-code)
  for each in $(tr -d . <<<"$capabilities" | grep -Ex '[0-9]+' | sort -nu); do
    ((each >= 75)) || continue
    grep -qx "sm_$each" <<<"$known" || return 0
    list+=("$each")
  done
  (IFS=';' && echo "${list[*]}")
}
