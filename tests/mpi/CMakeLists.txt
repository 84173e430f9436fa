add_library(weft_test_ranks STATIC shares.c team.c)
target_link_libraries(weft_test_ranks PUBLIC weft_test_support Weft::weft)

foreach(subject async cli context failures files matrix solver)
  add_executable(test_ranks_${subject} test_ranks_${subject}.c)
  target_link_libraries(test_ranks_${subject} PRIVATE weft_test_ranks)
  set_target_properties(test_ranks_${subject} PROPERTIES BUILD_RPATH_USE_ORIGIN ON)
endforeach()

# This one sees the layers, and so cannot share libweft.
add_executable(test_ranks_partition test_ranks_partition.c shares.c team.c)
target_link_libraries(test_ranks_partition PRIVATE weft_test_support weft_internal)

# Lets Open MPI run in a container, and with more ranks than cores. Other MPIs ignore these.
set(environment OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
                OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_mpi_yield_when_idle=1
                OMPI_MCA_hwloc_base_binding_policy=none
                PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe)

# Adds the test NAME_on_RANKS, whose command is the remaining arguments.
function(add_ranks_test name ranks)
  add_test(NAME ${name}_on_${ranks} COMMAND ${ARGN})
  set_tests_properties(${name}_on_${ranks} PROPERTIES ENVIRONMENT "${environment}" LABELS mpi
                                                      PROCESSORS ${ranks} TIMEOUT 300)
endfunction()

# Each number of ranks starts MPI in another way; 2 ranks call plain MPI_Init.
set(thread_level_1 serialized)
set(thread_level_3 funneled)
set(thread_level_4 multiple)

foreach(ranks RANGE 1 4)
  set(launcher ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} ${MPIEXEC_PREFLAGS})
  foreach(subject async context failures files matrix partition solver)
    add_ranks_test(test_ranks_${subject} ${ranks} ${launcher} $<TARGET_FILE:test_ranks_${subject}>
                   ${MPIEXEC_POSTFLAGS} ${thread_level_${ranks}})
  endforeach()
  if(ranks EQUAL 3)
    add_ranks_test(test_ranks_cli ${ranks} test_ranks_cli ${ranks} ${launcher})
    foreach(subject market petsc writing)
      add_ranks_test(test_files_${subject} ${ranks} ${launcher} $<TARGET_FILE:test_files_${subject}>
                     ${MPIEXEC_POSTFLAGS} mpi)
    endforeach()
  endif()
endforeach()

# This one sees the layers, so it cannot share libweft.
add_executable(test_ranks_prepare test_ranks_prepare.c shares.c team.c)
target_link_libraries(test_ranks_prepare PRIVATE weft_test_support weft_internal)
foreach(ranks 1 3)
  add_ranks_test(test_ranks_prepare ${ranks} ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks}
                 ${MPIEXEC_PREFLAGS} $<TARGET_FILE:test_ranks_prepare> ${MPIEXEC_POSTFLAGS})
endforeach()
