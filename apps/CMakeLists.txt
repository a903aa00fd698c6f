# Optimising CLI11 would double the time of the build and gain nothing.
add_compile_options($<IF:$<BOOL:${ASTERISM_SANITIZE}>,-O0,-O1>)

add_library(asterism_command_line STATIC command_line.cpp console.cpp program.cpp signals.cpp)
target_link_libraries(asterism_command_line PUBLIC asterism_static asterism_warnings CLI11::CLI11
  fmt::fmt)

add_executable(reconstruct_fourier reconstruct_fourier.cpp fourier_flags.cpp)
target_link_libraries(reconstruct_fourier PRIVATE asterism_command_line)

add_executable(asterism_tool asterism.cpp backproject_command.cpp frame_flags.cpp fsc_command.cpp
  integrate_command.cpp lists.cpp regrid_command.cpp sart_command.cpp scan_flags.cpp
  simulate_command.cpp tuning_commands.cpp)
set_target_properties(asterism_tool PROPERTIES OUTPUT_NAME asterism)
target_link_libraries(asterism_tool PRIVATE asterism_command_line)

foreach(target asterism_command_line reconstruct_fourier asterism_tool)
  get_target_property(sources ${target} SOURCES)
  compile_by_folder(${target} ${sources})
endforeach()
