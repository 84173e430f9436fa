add_compile_options(-O0 $<$<Fortran_COMPILER_ID:GNU>:-fcheck=all,no-array-temps>)

add_library(weft_fortran_checks STATIC checks.f90)
target_link_libraries(weft_fortran_checks PUBLIC Weft::fortran)
target_include_directories(weft_fortran_checks INTERFACE ${CMAKE_CURRENT_BINARY_DIR})

add_executable(test_fortran test_fortran.F90)
target_link_libraries(test_fortran PRIVATE weft_fortran_checks weft_test_support Weft::weft)
set_target_properties(test_fortran PROPERTIES BUILD_RPATH_USE_ORIGIN ON)
add_test(NAME test_fortran COMMAND test_fortran)
set_tests_properties(test_fortran PROPERTIES TIMEOUT 300)

if(NOT WEFT_SANITIZE) # whose runtime its programs would lack
  add_test(NAME fortran_matches_c
           COMMAND ${CMAKE_COMMAND} -DCC=${CMAKE_C_COMPILER} -DFC=${CMAKE_Fortran_COMPILER}
                   -DMODULES=$<TARGET_PROPERTY:weft_fortran,Fortran_MODULE_DIRECTORY>
                   -DLIBRARY=$<TARGET_FILE:weft_fortran>
                   -P ${CMAKE_CURRENT_SOURCE_DIR}/matches_c.cmake)
endif()
