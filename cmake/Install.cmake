# How targets are installed, so that the prefix can be moved. The rest is in packaging/. Components:
#   weft_runtime       the libraries, the copy of StarPU, and the licences
#   weft_development   the headers, the Fortran module, and the CMake and pkg-config files
#   weft_program       the weft program
#   weft_petsc         the PETSc plug-in
#   weft_sources       the source of the copy of StarPU
#   weft_python        what a wheel holds besides its modules; only when pip builds
include(GNUInstallDirs)

# A StarPU that scripts/build-starpu made belongs to a checkout, which the installation may outlive.
set(starpu_documents ${StarPU_PREFIX}/share/doc/starpu)
set(starpu_is_ours OFF)
if(EXISTS ${starpu_documents}/source/build-starpu)
  set(starpu_is_ours ON)
endif()
option(WEFT_BUNDLE_STARPU "Install a copy of StarPU's library with Weft" ${starpu_is_ours})

if(WEFT_BUNDLE_STARPU)
  # An installed run path keeps the folders of libraries outside the project. Linked through the
  # build folder, StarPU's is not among them.
  set(starpu_link ${PROJECT_BINARY_DIR}/starpu)
  file(CREATE_LINK ${StarPU_LIBDIR} ${starpu_link} SYMBOLIC)
  get_target_property(libraries PkgConfig::StarPU INTERFACE_LINK_LIBRARIES)
  list(TRANSFORM libraries REPLACE ".*/(libstarpu-1\\.4\\.so)$" "${starpu_link}/\\1")
  set_target_properties(PkgConfig::StarPU PROPERTIES INTERFACE_LINK_LIBRARIES "${libraries}")
endif()

# Lets TARGET, once installed in FOLDER, find Weft's libraries by a relative path, and any others
# where they are now.
function(weft_set_install_rpath target folder)
  cmake_path(ABSOLUTE_PATH folder BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX})
  cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_LIBDIR BASE_DIRECTORY ${folder} OUTPUT_VARIABLE path)
  string(REGEX REPLACE "/\\.$" "" path "$ORIGIN/${path}")
  set(paths ${path} ${path}/weft ${CMAKE_INSTALL_RPATH})
  set_target_properties(${target} PROPERTIES INSTALL_RPATH "${paths}"
                                             INSTALL_RPATH_USE_LINK_PATH ON)
endfunction()

# Installs a shared library as part of the CMake package.
#   weft_install_library(TARGET INCLUDES FOLDER)
function(weft_install_library target)
  cmake_parse_arguments(PARSE_ARGV 1 given "" INCLUDES "")
  weft_set_install_rpath(${target} ${CMAKE_INSTALL_LIBDIR})
  install(TARGETS ${target} EXPORT WeftTargets
          LIBRARY COMPONENT weft_runtime NAMELINK_COMPONENT weft_development
          INCLUDES DESTINATION ${given_INCLUDES})
endfunction()

# Installs what goes with every copy of libweft: the licences in DOCUMENTS, and any copy of StarPU in
# FOLDER. In a folder of its own, that does not clash with a StarPU of the system's.
function(weft_install_companions folder documents component component_of_sources)
  install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION ${documents} RENAME copyright
          COMPONENT ${component})
  install(FILES ${PROJECT_SOURCE_DIR}/packaging/NOTICE DESTINATION ${documents}
          COMPONENT ${component})
  if(NOT WEFT_BUNDLE_STARPU)
    return()
  endif()
  file(GLOB starpu_files ${StarPU_LIBDIR}/libstarpu-1.4.so.? ${StarPU_LIBDIR}/libstarpu-1.4.so.??)
  foreach(soname IN LISTS starpu_files)
    file(REAL_PATH ${soname} library)
    cmake_path(GET soname FILENAME name)
    install(FILES ${library} DESTINATION ${folder} RENAME ${name} COMPONENT ${component})
  endforeach()
  install(FILES ${starpu_documents}/COPYING.LGPL ${starpu_documents}/AUTHORS
          DESTINATION ${documents}/starpu COMPONENT ${component})
  install(DIRECTORY ${starpu_documents}/source DESTINATION ${documents}/starpu
          COMPONENT ${component_of_sources} OPTIONAL)
endfunction()

# Installs NAME.pc, from NAME.pc.in in the current folder.
function(weft_install_pkg_config name)
  set(folder ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig)
  file(RELATIVE_PATH to_includes ${folder} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  configure_file(${name}.pc.in ${name}.pc @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name}.pc
          DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig COMPONENT weft_development)
endfunction()
