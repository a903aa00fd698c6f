# Optimising CLI11 would double the time of the build and gain nothing.
add_compile_options($<IF:$<BOOL:${ASTERISM_SANITIZE}>,-O0,-O1>)

add_library(asterism_command_line STATIC command_line.cpp console.cpp flags.cpp lists.cpp program.cpp
  reference.cpp signals.cpp)
target_include_directories(asterism_command_line PUBLIC .)
target_link_libraries(asterism_command_line PUBLIC asterism_static asterism_warnings
  PRIVATE CLI11::CLI11 fmt::fmt)

file(GLOB fourier_sources CONFIGURE_DEPENDS commands/fourier*.cpp)
file(GLOB tool_sources CONFIGURE_DEPENDS commands/*.cpp)
list(REMOVE_ITEM tool_sources ${fourier_sources})
add_library(asterism_fourier_command STATIC ${fourier_sources})
add_library(asterism_tool_commands STATIC ${tool_sources} )
foreach(target asterism_fourier_command asterism_tool_commands)
  target_link_libraries(${target} PUBLIC asterism_command_line PRIVATE CLI11::CLI11 fmt::fmt)
endforeach()

foreach(target asterism_command_line asterism_fourier_command asterism_tool_commands)
  get_target_property(sources ${target} SOURCES)
  compile_by_folder(${target} ${sources})
endforeach()

add_executable(reconstruct_fourier main.cpp)
target_compile_definitions(reconstruct_fourier PRIVATE ASTERISM_PROGRAM=run_reconstruct_fourier)
target_link_libraries(reconstruct_fourier PRIVATE asterism_fourier_command)

add_executable(asterism_tool main.cpp)
target_compile_definitions(asterism_tool PRIVATE ASTERISM_PROGRAM=run_asterism)
target_link_libraries(asterism_tool PRIVATE asterism_tool_commands)
set_target_properties(asterism_tool PROPERTIES OUTPUT_NAME asterism)
