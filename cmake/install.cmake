# A tree that can be moved: every path within it is relative.
set_target_properties(asterism PROPERTIES INSTALL_RPATH $ORIGIN/asterism)
set_target_properties(reconstruct_fourier asterism_tool PROPERTIES
  INSTALL_RPATH $ORIGIN/../lib/asterism)
set_target_properties(asterism reconstruct_fourier asterism_tool PROPERTIES
  INSTALL_RPATH_USE_LINK_PATH ON)

install(DIRECTORY perfmodels DESTINATION share/asterism)
if(ASTERISM_BUNDLE_STARPU)
  if(SKBUILD)
    # A wheel holds no links, so each library is there once, under the name by which it is loaded.
    file(GLOB names RELATIVE ${bundle} ${bundle}/*.so.*)
    list(FILTER names INCLUDE REGEX "\\.so\\.[0-9]+$")
    foreach(name IN LISTS names)
      file(REAL_PATH ${bundle}/${name} library)
      install(PROGRAMS ${library} DESTINATION lib/asterism RENAME ${name})
    endforeach()
  else()
    install(DIRECTORY ${bundle} DESTINATION lib)
  endif()
  configure_file(cmake/starpu-notice.txt.in starpu-notice.txt)
  install(FILES ${PROJECT_BINARY_DIR}/starpu-notice.txt DESTINATION share/doc/asterism)
endif()

if(SKBUILD)
  return()
endif()

install(TARGETS reconstruct_fourier asterism_tool DESTINATION bin)
install(TARGETS asterism EXPORT asterism DESTINATION lib)
install(DIRECTORY include/asterism DESTINATION include)
install(DIRECTORY docs examples DESTINATION share/doc/asterism)
install(FILES README.md CHANGELOG.md CONTRIBUTING.md CITATION.cff LICENSE
  DESTINATION share/doc/asterism)

include(CMakePackageConfigHelpers)
# A program that follows the manual keeps working with later releases.
write_basic_package_version_file(asterism-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(EXPORT asterism NAMESPACE asterism:: FILE asterism-config.cmake
  DESTINATION lib/cmake/asterism)
install(FILES ${PROJECT_BINARY_DIR}/asterism-config-version.cmake DESTINATION lib/cmake/asterism)

set(CPACK_GENERATOR TGZ)
find_program(dpkg_shlibdeps dpkg-shlibdeps)
if(dpkg_shlibdeps)
  list(APPEND CPACK_GENERATOR DEB)
endif()
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PACKAGE_CONTACT "The Asterism project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Cryo-EM, tomography and diffraction reconstruction on StarPU")
set(CPACK_PACKAGE_DESCRIPTION "The programs asterism and reconstruct_fourier, and their C++ library.")
set(CPACK_PACKAGE_FILE_NAME asterism-${PROJECT_VERSION}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
if(ASTERISM_WITH_MPI)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS mpi-default-bin)
endif()
include(CPack)
