# Programs that take too long, or need too much, for CTest. scripts/stress runs the first.
foreach(name repeat_lanes huge_system)
  add_test_program(${name})
  set_target_properties(${name} PROPERTIES EXCLUDE_FROM_ALL ON)
endforeach()

if(WEFT_GPU STREQUAL nvidia AND CUDAToolkit_VERSION VERSION_GREATER_EQUAL 13)
  add_library(weft_kernel_log MODULE kernel_log.c)
  target_link_libraries(weft_kernel_log PRIVATE CUDA::cudart Threads::Threads ${CMAKE_DL_LIBS})
  set_target_properties(weft_kernel_log PROPERTIES C_VISIBILITY_PRESET default)
endif()
