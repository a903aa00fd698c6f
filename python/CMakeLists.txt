# The compiled module. It holds the library and the programs, so that a wheel has one C++ runtime in one file.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS bindings/*.cpp)
list(APPEND sources ${PROJECT_SOURCE_DIR}/apps/module_entry.cpp)
nanobind_add_module(_core STABLE_ABI NB_SUPPRESS_WARNINGS ${sources})
compile_by_folder(_core ${sources})
target_link_libraries(_core PRIVATE asterism_fourier_command asterism_tool_commands)
target_link_options(_core PRIVATE LINKER:--exclude-libs,ALL)

# The package is an installation as any other, in which the module stands for the library.
set_target_properties(_core PROPERTIES INSTALL_RPATH $ORIGIN/asterism INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS _core DESTINATION lib)
foreach(program asterism reconstruct_fourier)
  install(PROGRAMS command.py DESTINATION ${SKBUILD_SCRIPTS_DIR} RENAME ${program})
endforeach()
file(GLOB licence ${nanobind_DIR}/../../nanobind-*/licenses/*)
install(FILES ${licence} DESTINATION ${SKBUILD_METADATA_DIR}/licenses/nanobind)
if(ASTERISM_LICENCES)
  install(DIRECTORY ${ASTERISM_LICENCES}/ DESTINATION ${SKBUILD_METADATA_DIR}/licenses)
endif()
if(ASTERISM_WITH_CUDA)
  # Of the runtime, in a toolkit from NVIDIA's installer or from its wheels.
  file(GLOB licence ${CUDAToolkit_BIN_DIR}/../EULA.txt
    ${CUDAToolkit_BIN_DIR}/../*/nvidia_cuda_runtime-*/licenses/*)
  install(FILES ${licence} DESTINATION ${SKBUILD_METADATA_DIR}/licenses/cuda-runtime)
endif()
