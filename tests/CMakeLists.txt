find_package(GTest REQUIRED)
include(GoogleTest)

file(GLOB references CONFIGURE_DEPENDS reference/*.cpp)
file(GLOB support CONFIGURE_DEPENDS support/*.cpp)
file(GLOB sources CONFIGURE_DEPENDS */*.cpp)
list(REMOVE_ITEM sources ${references} ${support})

add_library(asterism_references OBJECT ${references})
add_library(asterism_test_support OBJECT ${support})
compile_by_folder(asterism_test_support ${support})
add_executable(asterism_tests ${sources})
compile_by_folder(asterism_tests ${sources})

foreach(target asterism_references asterism_test_support asterism_tests)
  target_include_directories(${target} PRIVATE .)
  target_link_libraries(${target} PRIVATE asterism_static asterism_internals GTest::gmock)
endforeach()
target_link_libraries(asterism_tests PRIVATE asterism_references asterism_test_support asterism_mpi)
target_compile_definitions(asterism_tests PRIVATE STARPU_TOOLS="${starpu_PREFIX}/bin")
target_precompile_headers(asterism_tests PRIVATE <gmock/gmock.h> <fmt/format.h> <filesystem>)
add_dependencies(asterism_tests reconstruct_fourier asterism_tool)

# The tests themselves need no speed. With sanitizers, the references would take most of the time.
target_compile_options(asterism_references PRIVATE -O2 -fno-sanitize=all)
target_compile_options(asterism_test_support PRIVATE -O2)
target_compile_options(asterism_tests PRIVATE -O0)

# Teams that meet thousands of times a second crawl beside another test's spinning workers.
set(alone */Checkpoints.*)
gtest_discover_tests(asterism_tests NO_PRETTY_VALUES TEST_FILTER -${alone} PROPERTIES TIMEOUT 300)
gtest_discover_tests(asterism_tests NO_PRETTY_VALUES TEST_FILTER ${alone}
  PROPERTIES TIMEOUT 300 RUN_SERIAL ON)
