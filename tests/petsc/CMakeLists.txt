add_executable(test_petsc test_petsc.c host.c matrices.c options.c stopping.c)
target_link_libraries(test_petsc PRIVATE weft_petsc_host weft_test_support Weft::weft)
set_target_properties(test_petsc PROPERTIES BUILD_RPATH_USE_ORIGIN ON)
add_dependencies(test_petsc weft_petsc)

foreach(ranks 1 3)
  launch_test(test_petsc ${ranks} -dll_append $<TARGET_FILE:weft_petsc> -malloc_debug)
  # PETSc and Open MPI leak as they start. The test has PETSc count its own allocations instead.
  set_property(TEST test_petsc_on_${ranks} APPEND PROPERTY ENVIRONMENT ASAN_OPTIONS=detect_leaks=0)
endforeach()
