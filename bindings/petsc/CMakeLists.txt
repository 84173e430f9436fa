option(WEFT_PETSC "Build the PETSc plug-in, if pkg-config finds PETSc" ON)
if(NOT WEFT_PETSC)
  return()
endif()
pkg_check_modules(WeftPETSc QUIET IMPORTED_TARGET PETSc>=3.18)
if(NOT WeftPETSc_FOUND)
  message(STATUS "Weft: no PETSc plug-in, as pkg-config finds no PETSc of 3.18 or later")
  return()
endif()
message(STATUS "Weft: building the plug-in for PETSc ${WeftPETSc_VERSION}")

# PETSc alone, for programs that load the plug-in.
add_library(weft_petsc_host INTERFACE)
target_link_libraries(weft_petsc_host INTERFACE PkgConfig::WeftPETSc MPI::MPI_C m)

add_library(weft_petsc MODULE backend.c callbacks.c context.c convergence.c device.c ksp.c mirror.c
                              options.c pc.c rows.c spaces.c view.c)
target_link_libraries(weft_petsc PRIVATE Weft::weft weft_petsc_host)
# PetscFinalize unloads plug-ins, but a solver that was never destroyed still has its threads.
target_link_options(weft_petsc PRIVATE LINKER:-z,nodelete)
set_target_properties(weft_petsc PROPERTIES OUTPUT_NAME weft-petsc BUILD_RPATH_USE_ORIGIN ON)

weft_set_install_rpath(weft_petsc ${CMAKE_INSTALL_LIBDIR})
install(TARGETS weft_petsc LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR} COMPONENT weft_petsc)
