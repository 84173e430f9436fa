# Checks that the AMD code objects hold every kernel of the table. A launcher that the device pass
# does not see yields no kernel and no error.
#
#   cmake -DTABLE=kernel_table.def -DOBJECTS=FOLDER -P gpu_objects.cmake

set(variants_of_index DOUBLE)
set(variants_of_scalar DOUBLE FLOAT COMPLEX_DOUBLE COMPLEX_FLOAT)
set(variants_of_mixed ${variants_of_scalar} DOUBLE_TO_FLOAT COMPLEX_DOUBLE_TO_FLOAT)

# A kernel's descriptor, NAME.kd, is a symbol of device code alone.
foreach(variant IN LISTS variants_of_mixed)
  file(STRINGS ${OBJECTS}/gpu_${variant}.o descriptors_${variant} REGEX "weft_.*\\.kd")
endforeach()

set(count 0)
file(STRINGS ${TABLE} rows REGEX "^ROW\\(")
foreach(row IN LISTS rows)
  string(REGEX MATCH "^ROW\\(([a-z_]+), ([a-z]+)," row "${row}")
  set(kernel ${CMAKE_MATCH_1})
  foreach(variant IN LISTS variants_of_${CMAKE_MATCH_2})
    if(NOT descriptors_${variant} MATCHES "weft_${kernel}[0-9]")
      message(SEND_ERROR "gpu_${variant}.o lacks the kernel ${kernel}")
    endif()
    math(EXPR count "${count} + 1")
  endforeach()
endforeach()
if(count EQUAL 0)
  message(FATAL_ERROR "${TABLE} has no rows")
endif()
message(STATUS "Looked for ${count} kernels")
