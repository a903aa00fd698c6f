cmake_minimum_required(VERSION 3.22)
project(asterism VERSION 0.1.0 LANGUAGES CXX)

option(ASTERISM_TESTS "Build the tests" ON)
# The presets and CI turn this on. A newer compiler's warnings should not stop a user's build.
option(ASTERISM_WARNINGS_AS_ERRORS "Stop at any compiler warning" OFF)
set(ASTERISM_CUDA AUTO CACHE STRING "Build the CUDA codelets: AUTO, ON or OFF")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

include(cmake/dependencies.cmake)
include(cmake/warnings.cmake)

add_library(asterism STATIC)
add_library(asterism::asterism ALIAS asterism)
target_include_directories(asterism PUBLIC include)
target_link_libraries(asterism PRIVATE asterism_internals)
target_compile_definitions(asterism PRIVATE ASTERISM_VERSION="${PROJECT_VERSION}")

# What the library's own sources, and its tests, need beyond the public headers.
add_library(asterism_internals INTERFACE)
target_include_directories(asterism_internals INTERFACE ${PROJECT_SOURCE_DIR} src)
target_link_libraries(asterism_internals INTERFACE
  asterism_warnings PkgConfig::starpu PkgConfig::hwloc PkgConfig::fftw PkgConfig::highway
  PkgConfig::hdf5 PkgConfig::tiff PkgConfig::lz4 PkgConfig::isal OpenMP::OpenMP_CXX PNG::PNG
  ZLIB::ZLIB fmt::fmt nlohmann_json::nlohmann_json)
# The kernels assume vectors of a known width. The other two targets add nothing that they use.
target_compile_definitions(asterism_internals INTERFACE
  "HWY_DISABLED_TARGETS=(HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV|HWY_SSSE3|HWY_AVX3_DL)")
# Lets loops with square roots and comparisons vectorise. No result changes.
target_compile_options(asterism_internals INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:-fno-math-errno;-fno-trapping-math>")
if(ASTERISM_WITH_CUDA)
  target_compile_definitions(asterism_internals INTERFACE ASTERISM_WITH_CUDA)
  target_link_libraries(asterism_internals INTERFACE CUDA::cudart CUDA::cufft)
endif()

# Each program loads only what it uses: HDF5 alone brings some thirty libraries.
add_link_options(LINKER:--as-needed)

add_subdirectory(src)
add_subdirectory(codelets)
add_subdirectory(apps)
if(ASTERISM_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

# The programs look for the shipped models beside their own folder, built or installed.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/asterism)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/perfmodels ${PROJECT_BINARY_DIR}/share/asterism/perfmodels
  SYMBOLIC)
install(DIRECTORY perfmodels DESTINATION share/asterism)
