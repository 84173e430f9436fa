add_library(weft_bench_common STATIC common/host_matrix.c common/support.c common/timing.c)
target_include_directories(weft_bench_common PUBLIC common)
target_link_libraries(weft_bench_common PUBLIC Weft::weft m)

# Builds weft-bench-NAME from the sources that follow, which lie in the folder NAME.
function(weft_add_benchmark name)
  list(TRANSFORM ARGN PREPEND ${name}/ OUTPUT_VARIABLE sources)
  add_executable(weft-bench-${name} ${sources})
  set_target_properties(weft-bench-${name} PROPERTIES BUILD_RPATH_USE_ORIGIN ON)
  target_link_libraries(weft-bench-${name} PRIVATE weft_bench_common)
endfunction()

weft_add_benchmark(files main.c)
weft_add_benchmark(overlap main.c)
weft_add_benchmark(problem main.c irregular.c random.c)
weft_add_benchmark(wide main.c operands.c operations.c)

if(TARGET weft_fortran)
  weft_add_benchmark(fortran main.f90 in_c.c)
  target_link_libraries(weft-bench-fortran PRIVATE Weft::fortran)
endif()

add_library(weft-bench-python MODULE python/in_c.c)
set_target_properties(weft-bench-python PROPERTIES BUILD_RPATH_USE_ORIGIN ON)
target_link_libraries(weft-bench-python PRIVATE weft_bench_common)

if(WEFT_GPU STREQUAL nvidia AND TARGET CUDA::cusparse AND TARGET CUDA::cublas)
  weft_add_benchmark(cusparse main.c device.c krylov.c product.c)
  weft_add_benchmark(algebra main.c contest.c products.c sums.c transpose.c vectors.c
                     ../cusparse/device.c)
  foreach(name cusparse algebra)
    target_include_directories(weft-bench-${name} PRIVATE cusparse)
    target_link_libraries(weft-bench-${name} PRIVATE CUDA::cusparse CUDA::cublas CUDA::cudart)
  endforeach()
endif()

if(TARGET weft_petsc)
  weft_add_benchmark(petsc main.c)
  target_link_libraries(weft-bench-petsc PRIVATE weft_petsc_host)
  weft_add_benchmark(plugin main.c)
  target_link_libraries(weft-bench-plugin PRIVATE weft_petsc_host)
  add_dependencies(weft-bench-plugin weft_petsc)
endif()
