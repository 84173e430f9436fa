# Each example is also a test: it exits with 0 only if its systems were solved. Any words after its
# name are the launcher that starts it.
function(weft_add_example name)
  add_executable(${name} ${name}.c)
  set_target_properties(${name} PROPERTIES BUILD_RPATH_USE_ORIGIN ON)
  target_link_libraries(${name} PRIVATE Weft::weft m)
  add_test(NAME example_${name} COMMAND ${ARGN} $<TARGET_FILE:${name}>)
  set_tests_properties(example_${name} PROPERTIES TIMEOUT 120)
endfunction()

weft_add_example(custom_kernel)
weft_add_example(first_solve)
weft_add_example(many_right_hand_sides)
weft_add_example(neumann)
weft_add_example(overlap)
weft_add_example(time_stepper)
weft_add_example(two_gpus)
weft_add_example(distributed ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 3 ${MPIEXEC_PREFLAGS})

if(WEFT_GPU)
  list(APPEND gpu_flags -I${PROJECT_SOURCE_DIR}/include)
  foreach(name custom_kernel time_stepper)
    weft_compile_gpu(${name} ${name}_gpu ${name}.hip "")
    target_link_libraries(${name} PRIVATE weft_gpu_runtime) # which defines WF_GPU
  endforeach()
endif()

set_property(TEST example_distributed PROPERTY LABELS mpi)
# Open MPI would refuse root, often a container's only user, and more ranks than cores.
set_property(TEST example_distributed PROPERTY ENVIRONMENT
  ASAN_OPTIONS=detect_leaks=0                             # it also leaks
  OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
  OMPI_MCA_rmaps_base_oversubscribe=1                     # version 4
  PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe)   # version 5

if(TARGET weft_fortran)
  add_executable(first_solve_fortran first_solve.f90)
  target_link_libraries(first_solve_fortran PRIVATE Weft::fortran)
  set_target_properties(first_solve_fortran PROPERTIES BUILD_RPATH_USE_ORIGIN ON)
  add_test(NAME example_first_solve_fortran COMMAND first_solve_fortran)
endif()

if(TARGET weft_fortran AND MPI_Fortran_HAVE_F08_MODULE)
  add_executable(heat heat.f90)
  target_link_libraries(heat PRIVATE Weft::fortran MPI::MPI_Fortran)
  get_test_property(example_distributed ENVIRONMENT environment)
  foreach(ranks 1 2)
    add_test(NAME example_heat_on_${ranks}
             COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} ${MPIEXEC_PREFLAGS}
                     $<TARGET_FILE:heat>)
    set_tests_properties(example_heat_on_${ranks} PROPERTIES ENVIRONMENT "${environment}" LABELS mpi
                                                             TIMEOUT 120)
  endforeach()
endif()

if(TARGET weft_petsc)
  add_executable(petsc_heat petsc_heat.c)
  target_link_libraries(petsc_heat PRIVATE weft_petsc_host)
  add_dependencies(petsc_heat weft_petsc)
  add_test(NAME example_petsc_heat
           COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 2 ${MPIEXEC_PREFLAGS}
                   $<TARGET_FILE:petsc_heat> -dll_append $<TARGET_FILE:weft_petsc> -ksp_type weft)
  get_test_property(example_distributed ENVIRONMENT environment)
  set_tests_properties(example_petsc_heat PROPERTIES ENVIRONMENT "${environment}" LABELS mpi
                                                     TIMEOUT 120)
endif()
