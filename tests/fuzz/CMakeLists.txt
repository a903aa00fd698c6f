# A project of its own, because libFuzzer needs Clang and the readers need no StarPU.
cmake_minimum_required(VERSION 3.22)
project(asterism_fuzz LANGUAGES CXX)
set(CMAKE_CXX_STANDARD 20)
set(root ${PROJECT_SOURCE_DIR}/../..)

find_package(PkgConfig REQUIRED)
pkg_check_modules(libraries REQUIRED IMPORTED_TARGET blosc fmt eigen3 hdf5 libhwy libisal liblz4 liblzf
  libtiff-4 libzstd zlib)
find_package(BZip2 REQUIRED)

# HDF5's own library reads its files, so of their readers only that of a detector's file is here.
file(GLOB readers ${root}/src/base/*.cpp ${root}/src/base/files/*.cpp ${root}/src/io/core/*.cpp
  ${root}/src/io/codecs/*.cpp ${root}/src/io/diffraction/*.cpp ${root}/src/io/images/*.cpp
  ${root}/src/io/particles/*.cpp ${root}/src/io/distortion/*.cpp ${root}/src/io/hdf5/*.cpp
  ${root}/src/io/hdf5/virtual/*.cpp ${root}/src/detector/surfaces/*.cpp)
set(others base/maths/rotation cryo/maps/fsc_table_reader cryo/point_group detector/blind_pixels
  detector/calibration detector/detector detector/models detector/surface
  io/beamline/angle_list io/beamline/poni
  io/beamline/json_settings operations/integrate/inputs/pyfai_config
  io/beamline/xtekct io/stacks/frames io/stacks/hdf5_frames io/stacks/image_files
  io/stacks/joined_frames runtime/machine/environment
  runtime/mpi/message_thread runtime/mpi/ranks runtime/mpi/shared_errors runtime/run/checkpoint_file
  runtime/run/fingerprint)
list(TRANSFORM others REPLACE .+ ${root}/src/\\0.cpp)
file(GLOB support ${root}/tests/support/inputs/*.cpp)

add_executable(fuzz detectors.cpp entry.cpp examples.cpp readers.cpp ${readers} ${others} ${support})
target_include_directories(fuzz PRIVATE ${root} ${root}/include ${root}/src ${root}/tests)
set(checks -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
target_compile_options(fuzz PRIVATE ${checks} -O1 -g1 -D_GLIBCXX_ASSERTIONS -ffunction-sections)
target_link_options(fuzz PRIVATE ${checks} LINKER:--gc-sections)
target_link_libraries(fuzz PRIVATE PkgConfig::libraries BZip2::BZip2)
