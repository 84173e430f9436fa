pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)
pkg_check_modules(jansson REQUIRED IMPORTED_TARGET jansson)

# Higher levels cost the tests' own code more time to compile than they save it.
if(CMAKE_BUILD_TYPE STREQUAL Release AND WEFT_OPT_LEVEL STREQUAL "")
  add_compile_options(-O1)
endif()

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(weft_test_support STATIC ${support_sources})
target_include_directories(weft_test_support PUBLIC support ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(weft_test_support PUBLIC PkgConfig::cmocka PkgConfig::jansson m
                                               weft_gpu_runtime)
add_dependencies(weft_test_support weft_cli) # support/program.c runs it

# Builds NAME.c with the libraries that follow. A test that includes no header of the layers shares
# libweft, and so checks its exports. Any other holds its own copy of what it uses of them.
function(add_test_program name)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${name}.c)
  file(STRINGS ${name}.c headers REGEX "^#include \"")
  list(TRANSFORM headers REPLACE ".*\"(.*)\".*" "\\1")
  set(library Weft::weft)
  set(tests ${PROJECT_SOURCE_DIR}/tests)
  foreach(header IN LISTS headers)
    if(NOT EXISTS ${tests}/support/${header} AND NOT EXISTS ${tests}/mpi/${header})
      set(library weft_internal)
    endif()
  endforeach()
  add_executable(${name} ${name}.c)
  target_link_libraries(${name} PRIVATE ${ARGN} weft_test_support ${library})
  set_target_properties(${name} PROPERTIES BUILD_RPATH_USE_ORIGIN ON)
  file(STRINGS ${name}.c gpu_code REGEX "WF_GPU|<starpu")
  if(WEFT_CHECK_VARIANTS AND name MATCHES ^test_ AND NOT gpu_code) # a CPU build has the same
    set_target_properties(${name} PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
endfunction()

file(GLOB test_sources CONFIGURE_DEPENDS test_*.c)
foreach(source IN LISTS test_sources)
  get_filename_component(name ${source} NAME_WE)
  add_test_program(${name})
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES TIMEOUT 600)
endforeach()

target_sources(test_files_fuzz PRIVATE fuzz/arguments.c fuzz/checks.c fuzz/seeds.c ../cli/request.c)
target_link_libraries(test_quiet_start PRIVATE PkgConfig::StarPU PkgConfig::hwloc)
target_link_libraries(test_host_starpu PRIVATE PkgConfig::StarPU)
target_link_libraries(test_guest PRIVATE Threads::Threads)
target_link_libraries(test_inspect PRIVATE Threads::Threads)

# Needs AMD's headers, but neither its runtime nor a GPU: the linker drops what the model lacks.
find_path(WEFT_HIP_INCLUDE hip/hip_runtime_api.h)
if(WEFT_HIP_INCLUDE AND NOT WEFT_GPU)
  add_library(weft_tasks_for_amd OBJECT ../tasks/failure.c ../tasks/gpu.c ../tasks/gpu_memory.c)
  # clang-tidy errs on va_list in a file that it sees twice.
  set_target_properties(weft_tasks_for_amd PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  target_include_directories(weft_tasks_for_amd PUBLIC ../include ../kernels ../kernels/gpu ../tasks)
  target_include_directories(weft_tasks_for_amd SYSTEM PUBLIC ${WEFT_HIP_INCLUDE})
  target_compile_definitions(weft_tasks_for_amd PUBLIC WF_GPU __HIP_PLATFORM_AMD__=)
  target_compile_options(weft_tasks_for_amd PRIVATE -ffunction-sections)
  add_executable(amd_pool amd_pool.c)
  target_link_options(amd_pool PRIVATE LINKER:--gc-sections)
  target_link_libraries(amd_pool PRIVATE weft_tasks_for_amd PkgConfig::cmocka Threads::Threads)
  add_test(NAME amd_pool COMMAND amd_pool)
endif()

add_test(NAME selftest COMMAND weft_cli selftest)

if(TARGET weft_fortran)
  add_subdirectory(fortran)
endif()
add_subdirectory(install)
add_subdirectory(mpi)
add_subdirectory(stress)

if(WEFT_GPU STREQUAL nvidia)
  add_library(weft_twin_gpu MODULE twin_gpu.c)
  target_link_libraries(weft_twin_gpu PRIVATE CUDA::toolkit Threads::Threads ${CMAKE_DL_LIBS})
  set_target_properties(weft_twin_gpu PROPERTIES C_VISIBILITY_PRESET default)
  # A sanitizer's runtime would otherwise insist on being loaded first.
  set(twins LD_PRELOAD=$<TARGET_FILE:weft_twin_gpu> ASAN_OPTIONS=verify_asan_link_order=0
            TWIN_GPUS=4 TWIN_CHECK=1 WEFT_TEST_ONLY_GPU=1 WEFT_TEST_SKIP_BELOW_GPUS=4)
  foreach(name test_async test_dense test_export test_incomplete test_inverses test_loop_memory
               test_loop_null_space test_loop_reuse test_loop_watching test_matrix_products
               test_operators test_product test_solver test_solver_edges test_structure test_values)
    add_test(NAME ${name}_on_twins COMMAND ${name})
    set_tests_properties(${name}_on_twins PROPERTIES ENVIRONMENT "${twins}" SKIP_RETURN_CODE 77
                                                     TIMEOUT 600)
  endforeach()

  if(CUDAToolkit_VERSION VERSION_GREATER_EQUAL 12.4) # which tells the sizes of a kernel's arguments
    add_test_program(twin_check)
    add_test(NAME twin_check_on_twins COMMAND twin_check)
    set_tests_properties(twin_check_on_twins PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 60
      ENVIRONMENT "${twins};WEFT_TEST_CONFIGURATIONS=device=gpu"
      PASS_REGULAR_EXPRESSION "twin 0 was accepted.*on twin 0 points into the memory of twin 1")
  endif()
endif()

if(WEFT_GPU STREQUAL amd)
  add_test(NAME gpu_objects
           COMMAND ${CMAKE_COMMAND} -DOPS=${PROJECT_SOURCE_DIR}/kernels/ops
                   -DOBJECTS=${PROJECT_BINARY_DIR}/kernels -DJOINED=${WEFT_JOIN_AREAS}
                   "-DVARIANTS=${WEFT_CHECK_VARIANTS}"
                   -P ${CMAKE_CURRENT_SOURCE_DIR}/gpu_objects.cmake)
endif()
