cmake_minimum_required(VERSION 3.22)
project(asterism VERSION 0.2.0 LANGUAGES CXX)

option(ASTERISM_TESTS "Build the tests" ON)
# The presets and CI turn this on. A newer compiler's warnings should not stop a user's build.
option(ASTERISM_WARNINGS_AS_ERRORS "Stop at any compiler warning" OFF)
option(ASTERISM_BUNDLE_STARPU "Install a copy of StarPU's libraries" ON)
option(ASTERISM_UNTESTED_STARPU "Accept a later StarPU 1.4 than the tested one" OFF)
option(ASTERISM_SANITIZE "Check addresses, leaks and undefined behaviour at run time" OFF)
option(ASTERISM_UNITY "Compile the sources of a folder as one" ON)
set(ASTERISM_CUDA AUTO CACHE STRING "Build the CUDA codelets: AUTO, ON or OFF")
set(ASTERISM_MPI AUTO CACHE STRING "Build for several nodes: AUTO, ON or OFF")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
# There are no modules, and the search for them would preprocess every file once more.
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
foreach(language CXX CUDA)
  set(CMAKE_${language}_VISIBILITY_PRESET hidden)
endforeach()

# pip runs CMake directly, and not through scripts/build.
if(SKBUILD)
  execute_process(COMMAND ${PROJECT_SOURCE_DIR}/scripts/provide ${ASTERISM_MPI}
    OUTPUT_FILE ${PROJECT_BINARY_DIR}/provided.cmake COMMAND_ERROR_IS_FATAL ANY)
  include(${PROJECT_BINARY_DIR}/provided.cmake)
endif()
include(cmake/dependencies.cmake)
if(ASTERISM_BUNDLE_STARPU)
  include(cmake/bundled_starpu.cmake)
endif()
include(cmake/ccache.cmake)
include(cmake/unity.cmake)
include(cmake/warnings.cmake)
if(ASTERISM_SANITIZE)
  include(cmake/sanitizers.cmake)
endif()

add_library(asterism_objects OBJECT)
target_include_directories(asterism_objects PUBLIC include)
target_link_libraries(asterism_objects PRIVATE asterism_internals)
target_compile_definitions(asterism_objects PRIVATE ASTERISM_VERSION="${PROJECT_VERSION}")
foreach(header algorithm cmath filesystem fmt/ranges.h functional map mutex ranges vector)
  target_precompile_headers(asterism_objects PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:<${header}$<ANGLE-R>>")
endforeach()

# What the library's own sources, and its tests, need beyond the public headers.
add_library(asterism_internals INTERFACE)
target_include_directories(asterism_internals INTERFACE ${PROJECT_SOURCE_DIR} src)
target_link_libraries(asterism_internals INTERFACE
  asterism_warnings PkgConfig::starpu PkgConfig::hwloc PkgConfig::fftw PkgConfig::highway
  PkgConfig::hdf5 PkgConfig::tiff PkgConfig::lz4 PkgConfig::isal PkgConfig::codecs
  BZip2::BZip2 Eigen3::Eigen OpenMP::OpenMP_CXX PNG::PNG ZLIB::ZLIB fmt::fmt
  nlohmann_json::nlohmann_json)
# The kernels assume vectors of a known width. The other two targets add nothing that they use.
target_compile_definitions(asterism_internals INTERFACE
  "HWY_DISABLED_TARGETS=(HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV|HWY_SSSE3|HWY_AVX3_DL)")
# Lets loops with square roots and comparisons vectorise. No result changes.
target_compile_options(asterism_internals INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:-fno-math-errno;-fno-trapping-math>")
if(ASTERISM_WITH_CUDA)
  target_compile_definitions(asterism_internals INTERFACE ASTERISM_WITH_CUDA)
  target_link_libraries(asterism_internals INTERFACE CUDA::cudart ${CMAKE_DL_LIBS})
endif()

# One file sees MPI, so that turning it on or off compiles little else.
add_library(asterism_mpi INTERFACE)
if(ASTERISM_WITH_MPI)
  target_compile_definitions(asterism_mpi INTERFACE ASTERISM_WITH_MPI)
  target_link_libraries(asterism_mpi INTERFACE PkgConfig::starpu_mpi MPI::MPI_CXX)
endif()
add_library(asterism_communicator OBJECT)
target_include_directories(asterism_communicator PRIVATE include)
target_link_libraries(asterism_communicator PRIVATE asterism_internals asterism_mpi)
set(objects $<TARGET_OBJECTS:asterism_objects> $<TARGET_OBJECTS:asterism_communicator>)

# Our programs link an archive, so that each loads only what it uses: HDF5 alone brings some thirty
# libraries.
add_link_options(LINKER:--as-needed)
add_library(asterism_static STATIC ${objects})
target_include_directories(asterism_static PUBLIC include)

# Other programs link this, and so need none of its dependencies' headers.
add_library(asterism SHARED ${objects})
add_library(asterism::asterism ALIAS asterism)
target_compile_features(asterism INTERFACE cxx_std_20)
target_include_directories(asterism INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
target_link_options(asterism PRIVATE LINKER:--no-undefined)
# conda-forge's linker does not follow the run path of a library to those that it needs.
target_link_options(asterism INTERFACE $<BUILD_INTERFACE:LINKER:-rpath-link,${starpu_LIBDIR}>)
# Options gain members from one release to the next, so each release has its own ABI.
set_target_properties(asterism PROPERTIES SOVERSION ${PROJECT_VERSION})
foreach(library asterism asterism_static)
  target_link_libraries(${library} PRIVATE asterism_internals asterism_mpi)
  set_target_properties(${library} PROPERTIES LINKER_LANGUAGE CXX)
endforeach()

add_subdirectory(src)
add_subdirectory(codelets)
add_subdirectory(apps)
if(SKBUILD)
  add_subdirectory(python)
endif()
if(ASTERISM_TESTS)
  enable_testing()
  add_subdirectory(tests)
  foreach(program array_call stream_call)
    add_executable(${program} benchmarks/${program}.cpp)
    target_link_libraries(${program} PRIVATE asterism asterism_warnings)
  endforeach()
  # For the linters. They are run from an installation.
  add_subdirectory(examples EXCLUDE_FROM_ALL)
endif()

# The programs and the library look for the shipped models beside their own folder, built or installed.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/asterism)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/perfmodels ${PROJECT_BINARY_DIR}/share/asterism/perfmodels
  SYMBOLIC)

include(cmake/install.cmake)
