add_library(weft_kernels OBJECT launch.c)
target_include_directories(weft_kernels PUBLIC .)
target_link_libraries(weft_kernels PRIVATE weft_gpu_runtime)

# The launchers: the same sources, once for each area of ops/ and each variant of launch.h.
add_library(weft_launchers STATIC cpu/primitives.c)
target_include_directories(weft_launchers PRIVATE .)
target_link_libraries(weft_launchers PRIVATE weft_gpu_runtime m)

function(list_definitions area variant)
  set(definitions WF_AREA=${area} WF_VARIANT=${variant})
  foreach(trait COMPLEX:^COMPLEX SINGLE:FLOAT$ NARROWING:_TO_)
    string(REGEX MATCH "(.*):(.*)" trait ${trait})
    set(name ${CMAKE_MATCH_1})
    if(variant MATCHES ${CMAKE_MATCH_2})
      list(APPEND definitions WF_${name}=1)
    else()
      list(APPEND definitions WF_${name}=0)
    endif()
  endforeach()
  set(definitions ${definitions} PARENT_SCOPE)
endfunction()

function(add_cpu_launchers area variant)
  list_definitions(${area} ${variant})
  set(target weft_cpu_${area}_${variant})
  add_library(${target} OBJECT cpu/launchers.c)
  target_include_directories(${target} PRIVATE .)
  target_compile_definitions(${target} PRIVATE ${definitions})
  # These let the loops vectorise, and leave the arithmetic of NaN and infinity as it is.
  target_compile_options(${target} PRIVATE -fno-trapping-math -fno-math-errno
                         "$<$<C_COMPILER_ID:GNU>:-fcx-fortran-rules;-fno-loop-unroll-and-jam>")
  if(WEFT_SANITIZE) # instrumenting every inlined copy takes six times as long
    target_compile_definitions(${target} PRIVATE always_inline=unused)
  endif()
  target_sources(weft_launchers PRIVATE $<TARGET_OBJECTS:${target}>)
endfunction()

# Writes the area `joined`, which holds all the others. A GPU compiler takes seconds to start.
# Areas may use the same name for different things, so each gets a namespace.
function(join_areas)
  set(all "#include \"operands.h\"\n#include \"shapes.h\"\n")
  foreach(area IN LISTS ARGN)
    string(APPEND records "#include \"ops/${area}/records.h\"\n")
    string(APPEND table "#include \"ops/${area}/table.def\"\n")
    string(APPEND all "namespace in_${area} {\n#include \"ops/${area}/all.h\"\n}\n"
                      "using namespace in_${area};\n")
  endforeach()
  file(GENERATE OUTPUT ops/joined/records.h CONTENT "${records}")
  file(GENERATE OUTPUT ops/joined/table.def CONTENT "${table}")
  file(GENERATE OUTPUT ops/joined/all.h CONTENT "${all}")
endfunction()

# The areas are those that the table includes, in its order.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS kernel_table.def)
file(STRINGS kernel_table.def areas REGEX "^#include \"ops/")
list(TRANSFORM areas REPLACE ".*ops/(.*)/.*" "\\1")

if(WEFT_GPU AND WEFT_JOIN_AREAS)
  join_areas(${areas})
  set(gpu_areas joined)
  target_compile_definitions(weft_kernels PRIVATE WF_JOIN_AREAS)
elseif(WEFT_GPU)
  set(gpu_areas ${areas})
endif()

foreach(variant DOUBLE FLOAT COMPLEX_DOUBLE COMPLEX_FLOAT DOUBLE_TO_FLOAT COMPLEX_DOUBLE_TO_FLOAT)
  foreach(area IN LISTS areas)
    add_cpu_launchers(${area} ${variant})
  endforeach()
  foreach(area IN LISTS gpu_areas)
    list_definitions(${area} ${variant})
    weft_compile_gpu(weft_launchers gpu_${area}_${variant} gpu/launchers.hip "${definitions}")
  endforeach()
endforeach()

list_definitions(vectors DOUBLE)
target_compile_definitions(weft_launchers PRIVATE ${definitions})
if(WEFT_GPU)
  weft_compile_gpu(weft_launchers gpu_primitives gpu/primitives.hip "${definitions}")
  weft_compile_gpu(weft_launchers gpu_meeting gpu/meeting.hip "${definitions}")
endif()
