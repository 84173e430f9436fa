# Finds out from StarPU which GPU to build for, as one StarPU build holds one GPU driver. Defines:
#   WEFT_GPU             "", "nvidia" or "amd"
#   weft_gpu_runtime     a target for C code that calls the HIP runtime
#   weft_compile_gpu()   compiles a HIP source to an object

# StarPU passes on the folders that hipconfig names, and not all of them exist.
set(starpu_folders "")
foreach(folder IN LISTS StarPU_INCLUDE_DIRS)
  if(EXISTS ${folder})
    list(APPEND starpu_folders ${folder})
  endif()
endforeach()
set_target_properties(PkgConfig::StarPU PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${starpu_folders}")

include(CheckSymbolExists)
set(CMAKE_REQUIRED_INCLUDES ${StarPU_INCLUDE_DIRS})
check_symbol_exists(STARPU_USE_CUDA starpu_config.h StarPU_HAS_CUDA)
check_symbol_exists(STARPU_USE_HIP starpu_config.h StarPU_HAS_HIP)
check_symbol_exists(STARPU_USE_OPENCL starpu_config.h StarPU_HAS_OPENCL)
unset(CMAKE_REQUIRED_INCLUDES)

# Even at level 0, GPU code is optimised a little. A kernel must have its step inlined, or it is
# charged with the shared memory of every step.
set(gpu_level 3)
if(WEFT_OPT_LEVEL MATCHES "^[0-3]$")
  set(gpu_level ${WEFT_OPT_LEVEL})
endif()

set(WEFT_GPU_ARCH "" CACHE STRING "GPU architectures, such as sm_90 or gfx90a")
include(${CMAKE_CURRENT_LIST_DIR}/GpuArchitectures.cmake)

add_library(weft_gpu_runtime INTERFACE)
if(StarPU_HAS_CUDA OR (StarPU_HAS_HIP AND StarPU_CFLAGS MATCHES "HIP_PLATFORM_NVIDIA"))
  set(WEFT_GPU nvidia)
  weft_choose_nvidia_architectures(architectures architecture_flags)
  find_package(CUDAToolkit REQUIRED)
  set(gpu_compiler ${CUDAToolkit_NVCC_EXECUTABLE})
  set(gpu_flags -x cu -DWF_GPU_NVIDIA -Xcompiler=-fPIC,-fvisibility=hidden
                -diag-suppress=177) # each variant leaves some kernels unused
  if(WEFT_WERROR)
    list(APPEND gpu_flags -Werror=all-warnings)
  endif()
  if(gpu_level GREATER 0)
    list(APPEND gpu_flags -lineinfo)
  elseif(CUDAToolkit_VERSION VERSION_GREATER_EQUAL 13)
    list(APPEND gpu_flags --Ofast-compile=mid) # nvcc's -O is for host code alone
  endif()
  list(APPEND gpu_flags ${architecture_flags})
  target_compile_definitions(weft_gpu_runtime INTERFACE WF_GPU WF_GPU_NVIDIA)
  target_link_libraries(weft_gpu_runtime INTERFACE CUDA::cudart stdc++ ${CMAKE_DL_LIBS})
elseif(StarPU_HAS_HIP)
  set(WEFT_GPU amd)
  weft_choose_amd_architectures(architectures gpu_flags)
  # CMake's HIP language does not find a distribution's ROCm, so hipcc is called directly.
  set(rocm $ENV{ROCM_PATH} /opt/rocm)
  find_program(WEFT_HIPCC hipcc HINTS ${rocm} PATH_SUFFIXES bin REQUIRED)
  find_path(WEFT_HIP_INCLUDE hip/hip_runtime_api.h HINTS ${rocm} PATH_SUFFIXES include REQUIRED)
  find_library(WEFT_HIP_LIBRARY amdhip64 HINTS ${rocm} PATH_SUFFIXES lib REQUIRED)
  set(gpu_compiler ${WEFT_HIPCC})
  if(gpu_level EQUAL 0)
    set(gpu_level 1)
  endif()
  list(APPEND gpu_flags -x hip -fPIC -fvisibility=hidden -Wall -Wno-unused-function)
  if(WEFT_WERROR)
    list(APPEND gpu_flags -Werror)
  endif()
  target_compile_definitions(weft_gpu_runtime INTERFACE WF_GPU __HIP_PLATFORM_AMD__=)
  target_include_directories(weft_gpu_runtime SYSTEM INTERFACE ${WEFT_HIP_INCLUDE})
  target_link_libraries(weft_gpu_runtime INTERFACE ${WEFT_HIP_LIBRARY} stdc++)

  # ROCTX is part of rocprofiler-sdk since ROCm 6.2, and before that of roctracer.
  set(roctx_libraries rocprofiler-sdk-roctx roctx64)
  set(roctx_headers rocprofiler-sdk-roctx/roctx.h roctracer/roctx.h)
  foreach(library header IN ZIP_LISTS roctx_libraries roctx_headers)
    find_library(WEFT_${library}_LIBRARY ${library} HINTS ${rocm} PATH_SUFFIXES lib)
    find_path(WEFT_${library}_INCLUDE ${header} HINTS ${rocm} PATH_SUFFIXES include)
    if(WEFT_${library}_LIBRARY AND WEFT_${library}_INCLUDE)
      message(STATUS "Weft: naming kernels with ${WEFT_${library}_LIBRARY}")
      target_compile_definitions(weft_gpu_runtime INTERFACE "WF_ROCTX_HEADER=<${header}>")
      target_include_directories(weft_gpu_runtime SYSTEM INTERFACE ${WEFT_${library}_INCLUDE})
      target_link_libraries(weft_gpu_runtime INTERFACE ${WEFT_${library}_LIBRARY})
      break()
    endif()
  endforeach()
else()
  set(WEFT_GPU "")
endif()
if(WEFT_GPU)
  target_include_directories(weft_gpu_runtime INTERFACE ${PROJECT_SOURCE_DIR}/kernels/gpu)
  message(STATUS "Weft: building for ${WEFT_GPU} GPUs (${architectures}) and the CPU")
else()
  message(STATUS "Weft: building for the CPU alone, as this StarPU has no GPU driver")
endif()

# Compiles SOURCE with DEFINITIONS (a list) and adds the object, NAME.o, to TARGET.
function(weft_compile_gpu target name source definitions)
  set(object ${CMAKE_CURRENT_BINARY_DIR}/${name}.o)
  list(TRANSFORM definitions PREPEND -D)
  add_custom_command(
    OUTPUT ${object}
    COMMAND ${gpu_compiler} -std=c++17 -O${gpu_level} ${gpu_flags} ${definitions}
            -I${CMAKE_CURRENT_SOURCE_DIR} -I${CMAKE_CURRENT_BINARY_DIR} -MD -MF ${object}.d
            -c ${CMAKE_CURRENT_SOURCE_DIR}/${source} -o ${object}
    DEPENDS ${source}
    DEPFILE ${object}.d
    COMMENT "Building GPU object ${name}.o"
    VERBATIM)
  target_sources(${target} PRIVATE ${object})
endfunction()
