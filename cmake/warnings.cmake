add_library(asterism_warnings INTERFACE)
# Designated initialisers leave members at their defaults on purpose.
target_compile_options(asterism_warnings INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wpedantic;-Wconversion;-Wno-missing-field-initializers>")
if(ASTERISM_WARNINGS_AS_ERRORS)
  target_compile_options(asterism_warnings INTERFACE
    "$<$<COMPILE_LANGUAGE:CXX>:-Werror>" "$<$<COMPILE_LANGUAGE:CUDA>:--Werror=all-warnings>")
endif()
