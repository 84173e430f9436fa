file(GLOB sources CONFIGURE_DEPENDS *.c)
if(NOT WEFT_GPU)
  list(FILTER sources EXCLUDE REGEX "/gpu[a-z_]*\\.c$")
endif()

add_library(weft_tasks OBJECT ${sources})
target_include_directories(weft_tasks PUBLIC . ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(weft_tasks PRIVATE WF_VERSION="${PROJECT_VERSION}")
target_link_libraries(weft_tasks PUBLIC weft_kernels
                      PRIVATE weft_gpu_runtime weft_scotch PkgConfig::StarPU PkgConfig::hwloc
                              MPI::MPI_C Threads::Threads m ${CMAKE_DL_LIBS})

if(StarPU_HAS_OPENCL) # machine_files.c must count its devices
  find_package(OpenCL REQUIRED)
  target_link_libraries(weft_tasks PRIVATE OpenCL::OpenCL)
endif()
