# Checks which GPU architectures follow from a parent project's variables.
cmake_minimum_required(VERSION 3.21)
include(${CMAKE_CURRENT_LIST_DIR}/../../cmake/GpuArchitectures.cmake)

# expect(VENDOR FLAGS [VARIABLE=VALUE]...), with lists separated by spaces
function(expect vendor expected)
  foreach(setting IN LISTS ARGN)
    string(REGEX MATCH "(.*)=(.*)" setting "${setting}")
    string(REPLACE " " ";" ${CMAKE_MATCH_1} "${CMAKE_MATCH_2}")
  endforeach()
  cmake_language(CALL weft_choose_${vendor}_architectures names flags)
  list(JOIN flags " " flags)
  if(NOT flags STREQUAL expected)
    message(SEND_ERROR "${ARGN} gives '${flags}', not '${expected}'")
  endif()
endfunction()

set(real_80 -gencode=arch=compute_80,code=sm_80)
set(real_90 -gencode=arch=compute_90,code=sm_90)
set(virtual_90 -gencode=arch=compute_90,code=compute_90)
expect(nvidia -arch=native)
expect(nvidia -arch=native CMAKE_CUDA_ARCHITECTURES=OFF CMAKE_HIP_ARCHITECTURES=gfx942)
expect(nvidia -arch=all-major CMAKE_CUDA_ARCHITECTURES=all-major)
expect(nvidia "${real_90} ${virtual_90}" CMAKE_CUDA_ARCHITECTURES=90)
expect(nvidia "${real_80} ${virtual_90}" "CMAKE_CUDA_ARCHITECTURES=80-real 90-virtual")
expect(nvidia ${real_80} CMAKE_HIP_ARCHITECTURES=80-real)
expect(nvidia "${real_80} ${virtual_90}" "WEFT_GPU_ARCH=sm_80 compute_90"
       CMAKE_CUDA_ARCHITECTURES=75)

expect(amd --offload-arch=gfx90a)
expect(amd "--offload-arch=gfx908 --offload-arch=gfx90a:xnack-"
       "CMAKE_HIP_ARCHITECTURES=gfx908 gfx90a:xnack-" GPU_TARGETS=gfx942)
expect(amd --offload-arch=gfx942 GPU_TARGETS=gfx942 AMDGPU_TARGETS=gfx908)
expect(amd "--offload-arch=gfx908 --offload-arch=gfx942" AMDGPU_TARGETS=gfx908,gfx942
       CMAKE_HIP_ARCHITECTURES=90)
expect(amd --offload-arch=gfx1100 WEFT_GPU_ARCH=gfx1100 CMAKE_HIP_ARCHITECTURES=gfx942)
