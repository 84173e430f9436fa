# Checks that the AMD code objects hold every kernel of the table. A launcher that the device pass
# does not see yields no kernel and no error.
#
#   cmake -DOPS=kernels/ops -DOBJECTS=FOLDER [-DJOINED=ON] [-DVARIANTS=LIST] -P gpu_objects.cmake

set(variants_of_index DOUBLE)
set(variants_of_scalar DOUBLE FLOAT COMPLEX_DOUBLE COMPLEX_FLOAT)
set(variants_of_mixed ${variants_of_scalar} DOUBLE_TO_FLOAT COMPLEX_DOUBLE_TO_FLOAT)

if(VARIANTS)
  list(JOIN VARIANTS | wanted)
  foreach(family index scalar mixed)
    list(FILTER variants_of_${family} INCLUDE REGEX "^(${wanted})$")
  endforeach()
endif()

set(count 0)
file(GLOB areas RELATIVE ${OPS} ${OPS}/*)
foreach(area IN LISTS areas)
  set(object gpu_${area})
  if(JOINED)
    set(object gpu_joined)
  endif()

  # A kernel's descriptor, NAME.kd, is a symbol of device code alone.
  foreach(variant IN LISTS variants_of_mixed)
    file(STRINGS ${OBJECTS}/${object}_${variant}.o descriptors_${variant} REGEX "weft_.*\\.kd")
  endforeach()

  file(STRINGS ${OPS}/${area}/table.def rows REGEX "^ROW\\(")
  foreach(row IN LISTS rows)
    string(REGEX MATCH "^ROW\\(([a-z_]+), ([a-z]+)," row "${row}")
    set(kernel ${CMAKE_MATCH_1})
    foreach(variant IN LISTS variants_of_${CMAKE_MATCH_2})
      if(NOT descriptors_${variant} MATCHES "weft_${kernel}[0-9]")
        message(SEND_ERROR "${object}_${variant}.o lacks the kernel ${kernel}")
      endif()
      math(EXPR count "${count} + 1")
    endforeach()
  endforeach()
endforeach()
if(count EQUAL 0)
  message(FATAL_ERROR "${OPS} has no rows")
endif()
message(STATUS "Looked for ${count} kernels")
