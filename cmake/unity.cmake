# Compiles the sources of each folder as one, which halves the time of a build and of the linter.
# The files of a folder therefore cannot reuse each other's private names.
function(compile_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${ASTERISM_UNITY} UNITY_BUILD_MODE GROUP)
  target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-Wno-subobject-linkage>)
  foreach(source IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME name)
    set_source_files_properties(${source} TARGET_DIRECTORY ${target} PROPERTIES UNITY_GROUP ${name})
  endforeach()
endfunction()
