# Compiles through ccache where there is one. Paths count from the checkout, so clones share results.
find_program(ASTERISM_CCACHE ccache)
foreach(language CXX CUDA)
  if(ASTERISM_CCACHE AND NOT DEFINED CMAKE_${language}_COMPILER_LAUNCHER)
    # Without this sloppiness, ccache passes over all that uses a precompiled header.
    set(CMAKE_${language}_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR}
      CCACHE_NOHASHDIR=1 CCACHE_DEPEND=1
      CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_ctime,include_file_mtime
      ${ASTERISM_CCACHE})
    # It takes "c++" for an unknown compiler, and would share no precompiled header of that.
    if(language STREQUAL "CXX" AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
      list(INSERT CMAKE_CXX_COMPILER_LAUNCHER 1 CCACHE_COMPILERTYPE=gcc)
    endif()
  endif()
endforeach()
