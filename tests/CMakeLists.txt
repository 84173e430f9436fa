pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)
pkg_check_modules(jansson REQUIRED IMPORTED_TARGET jansson)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(weft_test_support STATIC ${support_sources})
target_include_directories(weft_test_support PUBLIC support ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(weft_test_support PUBLIC PkgConfig::cmocka PkgConfig::jansson m
                                               weft_gpu_runtime)
add_dependencies(weft_test_support weft_cli) # support/program.c runs it

# These need only the public API, so they share libweft and check its exports. Every other test
# sees the layers, and holds its own copy of what it uses of them.
set(public_tests test_arguments test_async test_cli test_context test_incomplete test_matrix test_product
                 test_solver test_solver_edges test_trace test_vector)

file(GLOB test_sources CONFIGURE_DEPENDS test_*.c)
foreach(source IN LISTS test_sources)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  if(name IN_LIST public_tests)
    target_link_libraries(${name} PRIVATE weft_test_support Weft::weft)
  else()
    target_link_libraries(${name} PRIVATE weft_test_support weft_internal)
  endif()
  set_target_properties(${name} PROPERTIES BUILD_RPATH_USE_ORIGIN ON)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES TIMEOUT 600)
endforeach()

target_link_libraries(test_quiet_start PRIVATE PkgConfig::StarPU PkgConfig::hwloc)

add_test(NAME selftest COMMAND weft_cli selftest)

add_subdirectory(mpi)

if(WEFT_GPU STREQUAL nvidia)
  add_library(weft_twin_gpu MODULE twin_gpu.c)
  target_link_libraries(weft_twin_gpu PRIVATE CUDA::toolkit Threads::Threads ${CMAKE_DL_LIBS})
  set_target_properties(weft_twin_gpu PROPERTIES C_VISIBILITY_PRESET default)
  # A sanitizer's runtime would otherwise insist on being loaded first.
  set(twins LD_PRELOAD=$<TARGET_FILE:weft_twin_gpu> ASAN_OPTIONS=verify_asan_link_order=0
            TWIN_GPUS=4 TWIN_CHECK=1 WEFT_TEST_ONLY_GPU=1 WEFT_TEST_SKIP_BELOW_GPUS=4)
  foreach(name test_async test_incomplete test_product test_solver test_solver_edges test_values)
    add_test(NAME ${name}_on_twins COMMAND ${name})
    set_tests_properties(${name}_on_twins PROPERTIES ENVIRONMENT "${twins}" SKIP_RETURN_CODE 77
                                                     TIMEOUT 600)
  endforeach()

  if(CUDAToolkit_VERSION VERSION_GREATER_EQUAL 12.4) # which tells the sizes of a kernel's arguments
    add_executable(twin_check twin_check.c)
    target_link_libraries(twin_check PRIVATE weft_test_support Weft::weft)
    set_target_properties(twin_check PROPERTIES BUILD_RPATH_USE_ORIGIN ON)
    add_test(NAME twin_check_on_twins COMMAND twin_check)
    set_tests_properties(twin_check_on_twins PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 60
      ENVIRONMENT "${twins};WEFT_TEST_CONFIGURATIONS=device=gpu"
      PASS_REGULAR_EXPRESSION "twin 0 was accepted.*on twin 0 points into the memory of twin 1")
  endif()
endif()

if(WEFT_GPU STREQUAL amd)
  add_test(NAME gpu_objects
           COMMAND ${CMAKE_COMMAND} -DOPS=${PROJECT_SOURCE_DIR}/kernels/ops
                   -DOBJECTS=${PROJECT_BINARY_DIR}/kernels
                   -P ${CMAKE_CURRENT_SOURCE_DIR}/gpu_objects.cmake)
endif()
