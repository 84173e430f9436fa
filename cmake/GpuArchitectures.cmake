# The GPU architectures to compile for: WEFT_GPU_ARCH, or else those that a parent project, or the
# user, gave to CMake or to ROCm. Each function sets NAMES to them, and FLAGS for the compiler.

# Sets RESULT to WEFT_GPU_ARCH, or else to the entries that match PATTERN in the first of the
# remaining variables that has any, or else to DEFAULT. A project may name both vendors' GPUs.
function(weft_find_architectures result pattern default)
  set(found ${WEFT_GPU_ARCH})
  foreach(variable IN LISTS ARGN)
    if(NOT found)
      string(REGEX REPLACE "[ ,]+" ";" found "${${variable}}")
      list(FILTER found INCLUDE REGEX "${pattern}")
    endif()
  endforeach()
  if(NOT found)
    set(found ${default})
  endif()
  set(${result} ${found} PARENT_SCOPE)
endfunction()

function(weft_choose_nvidia_architectures names flags)
  weft_find_architectures(chosen "^([0-9]|native$|all$|all-major$)" native
                          CMAKE_CUDA_ARCHITECTURES CMAKE_HIP_ARCHITECTURES)
  set(result "")
  foreach(name IN LISTS chosen)
    # CMake's 90-real is nvcc's sm_90, its 90-virtual is compute_90, and its 90 is both.
    string(REGEX MATCH "[0-9]+[a-z]?" number ${name})
    if(NOT number)
      list(APPEND result -arch=${name})
      continue()
    endif()
    if(NOT name MATCHES "^compute_|-virtual$")
      list(APPEND result -gencode=arch=compute_${number},code=sm_${number})
    endif()
    if(NOT name MATCHES "^sm_|-real$")
      list(APPEND result -gencode=arch=compute_${number},code=compute_${number})
    endif()
  endforeach()
  set(${names} ${chosen} PARENT_SCOPE)
  set(${flags} ${result} PARENT_SCOPE)
endfunction()

function(weft_choose_amd_architectures names flags)
  weft_find_architectures(chosen "^(gfx|native$)" gfx90a
                          CMAKE_HIP_ARCHITECTURES GPU_TARGETS AMDGPU_TARGETS)
  set(${names} ${chosen} PARENT_SCOPE)
  list(TRANSFORM chosen PREPEND --offload-arch=)
  set(${flags} ${chosen} PARENT_SCOPE)
endfunction()
