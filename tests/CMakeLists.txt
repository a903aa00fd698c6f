find_package(GTest REQUIRED)

file(GLOB_RECURSE references CONFIGURE_DEPENDS reference/*.cpp)
file(GLOB_RECURSE support CONFIGURE_DEPENDS support/*.cpp)
file(GLOB sources CONFIGURE_DEPENDS */*.cpp operations/*/*.cpp)
list(REMOVE_ITEM sources ${references} ${support}
  ${CMAKE_CURRENT_SOURCE_DIR}/cuda_stand_in/stand_in.cpp)

add_library(asterism_references OBJECT ${references})
add_library(asterism_test_support OBJECT ${support})
compile_by_folder(asterism_test_support ${support})
add_executable(asterism_tests ${sources})
compile_by_folder(asterism_tests ${sources})

foreach(target asterism_references asterism_test_support asterism_tests)
  target_include_directories(${target} PRIVATE .)
  target_link_libraries(${target} PRIVATE asterism_static asterism_internals GTest::gmock)
endforeach()
target_link_libraries(asterism_tests PRIVATE asterism_references asterism_test_support asterism_mpi
  asterism_fourier_command asterism_tool_commands)
target_compile_definitions(asterism_tests PRIVATE STARPU_TOOLS="${starpu_PREFIX}/bin")
target_precompile_headers(asterism_tests PRIVATE <gmock/gmock.h> <fmt/ranges.h> <filesystem>)
add_dependencies(asterism_tests reconstruct_fourier asterism_tool)

if(ASTERISM_WITH_CUDA)
  add_library(cuda_stand_in MODULE cuda_stand_in/stand_in.cpp)
  target_include_directories(cuda_stand_in SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  target_link_libraries(cuda_stand_in PRIVATE asterism_warnings)
  # Under this name, it is what the library finds when it loads cuFFT.
  find_file(cufft_header cufft.h PATHS ${CUDAToolkit_INCLUDE_DIRS} NO_DEFAULT_PATH REQUIRED)
  file(STRINGS ${cufft_header} major REGEX "define CUFFT_VER_MAJOR")
  string(REGEX MATCH "[0-9]+" major "${major}")
  target_link_options(cuda_stand_in PRIVATE LINKER:-soname,libcufft.so.${major})
  set_target_properties(cuda_stand_in PROPERTIES CXX_VISIBILITY_PRESET default)
  add_dependencies(asterism_tests cuda_stand_in)
endif()

# The tests themselves need no speed. With sanitizers, the references would take most of the time.
target_compile_options(asterism_references PRIVATE -O2 -fno-sanitize=all)
target_compile_options(asterism_test_support PRIVATE -O2)
target_compile_options(asterism_tests PRIVATE -O0)

# A link, because a path in the program would keep other checkouts from sharing its objects.
file(CREATE_LINK ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR}/source SYMBOLIC)

set(registry ${CMAKE_CURRENT_BINARY_DIR}/registered_tests.cmake)
add_custom_command(OUTPUT ${registry} DEPENDS asterism_tests kinds.cmake register_tests.cmake
  COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:asterism_tests> -DOUTPUT=${registry}
    -P ${CMAKE_CURRENT_SOURCE_DIR}/register_tests.cmake)
add_custom_target(register_tests ALL DEPENDS ${registry})
set_property(DIRECTORY PROPERTY TEST_INCLUDE_FILES ${registry})
