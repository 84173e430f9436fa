add_library(weft_test_ranks STATIC shares.c team.c)
target_link_libraries(weft_test_ranks PUBLIC weft_test_support MPI::MPI_C)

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

foreach(ranks RANGE 1 4)
  set(launcher_${ranks} ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} ${MPIEXEC_PREFLAGS})
endforeach()

# Runs the program NAME on RANKS ranks, with the remaining arguments.
function(launch_test name ranks)
  add_ranks_test(${name} ${ranks} ${launcher_${ranks}} $<TARGET_FILE:${name}> ${MPIEXEC_POSTFLAGS}
                 ${ARGN})
endfunction()

file(GLOB test_sources CONFIGURE_DEPENDS test_ranks_*.c)
foreach(source IN LISTS test_sources)
  get_filename_component(name ${source} NAME_WE)
  add_test_program(${name} weft_test_ranks)
  if(name STREQUAL test_ranks_cli) # which launches the weft program itself
    add_ranks_test(${name} 3 ${name} 3 ${launcher_3})
  elseif(name STREQUAL test_ranks_loop) # an empty rank, and two that share the rows
    launch_test(${name} 3)
  elseif(name MATCHES "_(long_run|memory)$") # thousands of calls, which more lanes make slow
    launch_test(${name} 1)
    launch_test(${name} 2)
    set_property(TEST ${name}_on_1 ${name}_on_2 APPEND PROPERTY ENVIRONMENT
                 WEFT_TEST_CONFIGURATIONS=workers=1)
  else() # each number of ranks starts MPI in another way
    launch_test(${name} 1 serialized)
    launch_test(${name} 2)
    launch_test(${name} 3 funneled)
    launch_test(${name} 4 multiple)
  endif()
endforeach()

target_sources(test_ranks_memory PRIVATE applications.c faults.c)
foreach(allocator wf_budget_claim asprintf calloc posix_memalign reallocarray strdup)
  target_link_options(test_ranks_memory PRIVATE LINKER:--wrap=${allocator})
endforeach()

# They read how much of a GPU's memory is free.
set_tests_properties(test_ranks_long_run_on_1 test_ranks_long_run_on_2 PROPERTIES RUN_SERIAL ON)

if(TARGET weft_fortran AND MPI_Fortran_HAVE_F90_MODULE)
  add_executable(test_fortran_ranks test_fortran_ranks.f90)
  target_link_libraries(test_fortran_ranks PRIVATE weft_fortran_checks MPI::MPI_Fortran)
  launch_test(test_fortran_ranks 2)
  set_property(TEST test_fortran_ranks_on_2 APPEND PROPERTY ENVIRONMENT ASAN_OPTIONS=detect_leaks=0)
endif()

foreach(subject fuzz market petsc writing)
  launch_test(test_files_${subject} 3 mpi)
endforeach()

# Open MPI leaks in plug-ins that it unloads, which no suppression can name. Only team.c tells those
# leaks from Weft's.
set_property(TEST test_ranks_cli_on_3 test_files_fuzz_on_3 test_files_market_on_3
                  test_files_petsc_on_3 test_files_writing_on_3
             APPEND PROPERTY ENVIRONMENT ASAN_OPTIONS=detect_leaks=0)

if(TARGET weft_petsc)
  add_subdirectory(../petsc petsc)
endif()

# Added from here, as one of its tests needs the launcher.
if(WEFT_PYTHON)
  add_subdirectory(${PROJECT_SOURCE_DIR}/bindings/python/tests python)
endif()
