# What an installation holds besides the targets, and the Debian package.
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/weft TYPE INCLUDE COMPONENT weft_development)
weft_install_pkg_config(weft)

include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Weft)
configure_file(WeftConfig.cmake.in WeftConfig.cmake @ONLY)
write_basic_package_version_file(WeftConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/WeftConfig.cmake
              ${CMAKE_CURRENT_BINARY_DIR}/WeftConfigVersion.cmake
        DESTINATION ${package_folder} COMPONENT weft_development)
install(EXPORT WeftTargets NAMESPACE Weft:: DESTINATION ${package_folder}
        COMPONENT weft_development)

weft_install_companions(${CMAKE_INSTALL_LIBDIR}/weft ${CMAKE_INSTALL_DATAROOTDIR}/doc/weft
                        weft_runtime weft_sources)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_NAME weft)
  if(WEFT_GPU)
    set(CPACK_PACKAGE_NAME weft-${WEFT_GPU})
    set(CPACK_DEBIAN_PACKAGE_PROVIDES weft)
    set(CPACK_DEBIAN_PACKAGE_CONFLICTS weft)
  endif()
  if(NOT CPACK_PACKAGE_CONTACT)
    set(CPACK_PACKAGE_CONTACT "The Weft authors")
  endif()
  set(CPACK_PACKAGE_DESCRIPTION
      "Krylov methods, preconditioners and a sparse algebra, in one process or\nacross MPI ranks.")
  set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION math)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libblas3 | libblas.so.3") # loaded at its first use
  include(CPack)
endif()
