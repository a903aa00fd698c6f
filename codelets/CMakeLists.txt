file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
if(ASTERISM_WITH_CUDA)
  file(GLOB_RECURSE cuda_sources CONFIGURE_DEPENDS *.cu)
endif()
target_sources(asterism_objects PRIVATE ${sources} ${cuda_sources})

if(ASTERISM_SANITIZE)
  set_source_files_properties(${sources} TARGET_DIRECTORY asterism_objects
    PROPERTIES COMPILE_OPTIONS -O1 SKIP_PRECOMPILE_HEADERS ON)
endif()

# These divide and take roots only for bounds and windows, for which two ulps are plenty.
set_source_files_properties(fourier/insertion/insert_cuda.cu fourier/insertion/insert_plain_cuda.cu
  backproject/gridding_cuda.cu   TARGET_DIRECTORY asterism_objects
  PROPERTIES COMPILE_OPTIONS "--prec-div=false;--prec-sqrt=false;--ftz=true")
