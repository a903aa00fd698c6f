find_package(GTest REQUIRED)
include(GoogleTest)

file(GLOB sources CONFIGURE_DEPENDS */*.cpp)
add_executable(asterism_tests ${sources})
target_include_directories(asterism_tests PRIVATE .)
target_link_libraries(asterism_tests PRIVATE asterism_static asterism_internals GTest::gmock)
target_compile_definitions(asterism_tests PRIVATE STARPU_TOOLS="${starpu_PREFIX}/bin")
target_precompile_headers(asterism_tests PRIVATE <gmock/gmock.h> <fmt/format.h> <filesystem>)
add_dependencies(asterism_tests reconstruct_fourier asterism_tool)

# Only the references need speed.
file(GLOB hurried CONFIGURE_DEPENDS reference/*.cpp support/*.cpp)
target_compile_options(asterism_tests PRIVATE -O0)
set_source_files_properties(${hurried} PROPERTIES COMPILE_OPTIONS -O2 SKIP_PRECOMPILE_HEADERS ON)

gtest_discover_tests(asterism_tests NO_PRETTY_VALUES PROPERTIES TIMEOUT 300)
