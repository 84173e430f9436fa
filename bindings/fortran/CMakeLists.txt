# A compiled module serves one compiler, so the source is installed too.
install(FILES weft.F90 arrays.F90 c_calls.f90 calls.f90 matrices.F90 types.f90
        DESTINATION ${CMAKE_INSTALL_DATADIR}/weft/fortran COMPONENT weft_development)
if(NOT weft_has_fortran)
  return()
endif()

set(modules ${CMAKE_CURRENT_BINARY_DIR}/modules)
set(installed_modules ${CMAKE_INSTALL_INCLUDEDIR}/weft/fortran)
add_library(weft_fortran SHARED weft.F90)
add_library(Weft::fortran ALIAS weft_fortran)
target_link_libraries(weft_fortran PUBLIC weft)
target_include_directories(weft_fortran INTERFACE $<BUILD_INTERFACE:${modules}>)
set_target_properties(weft_fortran PROPERTIES
  OUTPUT_NAME weft-fortran EXPORT_NAME fortran VERSION ${PROJECT_VERSION} SOVERSION 0
  Fortran_MODULE_DIRECTORY ${modules} BUILD_RPATH_USE_ORIGIN ON)

weft_install_library(weft_fortran INCLUDES ${installed_modules})
install(DIRECTORY ${modules}/ DESTINATION ${installed_modules} COMPONENT weft_development)
weft_install_pkg_config(weft-fortran)
