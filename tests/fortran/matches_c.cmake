# Checks the Fortran module against the C headers. From the headers, it writes a program in each
# language that prints every constant and the layout of every structure, and the two must agree. The
# Fortran one also names every function, and so does not compile if the module lacks one.
#
#   cmake -DCC=cc -DFC=gfortran -DMODULES=FOLDER -DLIBRARY=libweft-fortran.so -P matches_c.cmake
cmake_minimum_required(VERSION 3.21)
set(include ${CMAKE_CURRENT_LIST_DIR}/../../include)

# Appends a header to `text`, from the words FROM on.
function(read_header name from)
  file(READ ${include}/weft/${name} header)
  string(FIND "${header}" "${from}" start)
  string(SUBSTRING "${header}" ${start} -1 header)
  string(REGEX REPLACE "/\\*[^*]*\\*+([^/*][^*]*\\*+)*/" "" header "${header}")
  string(REPLACE ";" "," header "${header}")
  set(text "${text}${header}" PARENT_SCOPE)
endfunction()

foreach(name weft.h weft_loop.h weft_mpi.h weft_multigrid.h)
  read_header(${name} "")
endforeach()
read_header(weft_graph.h "/* ---- Operators")

string(REGEX MATCHALL "\nWEFT_API[^(]*[ *\n]weft_[a-z0-9_]+" functions "${text}")
list(TRANSFORM functions REPLACE ".*[ *\n]" "")
foreach(function IN LISTS functions)
  string(APPEND uses "use weft, only: ${function}\n")
endforeach()

string(REGEX MATCHALL "enum {[^}]*}" enums "${text}")
string(REGEX MATCHALL "WEFT_[A-Z0-9_]+" constants "${enums}")
foreach(constant IN LISTS constants)
  string(APPEND c "printf(\"${constant} %d\\n\", ${constant});\n")
  string(APPEND fortran "print '(a, 1x, i0)', '${constant}', ${constant}\n")
endforeach()

string(REGEX MATCHALL "typedef struct {[^}]*} weft_[a-z_]+" structures "${text}")
foreach(structure IN LISTS structures)
  string(REGEX MATCH "weft_[a-z_]+$" type "${structure}")
  string(REGEX REPLACE "\\(\\*([a-z_]+)\\)\\([^)]*\\)" "\\1" structure "${structure}")
  string(REGEX MATCHALL "[a-z0-9_]+," members "${structure}")
  list(TRANSFORM members REPLACE "," "")
  string(APPEND c "{\n${type} s;\nprintf(\"${type} %zu\\n\", sizeof s);\n")
  string(APPEND fortran "block\ntype(${type}), target :: s\n"
                        "print '(a, 1x, i0)', '${type}', c_sizeof(s)\n")
  foreach(member IN LISTS members)
    string(APPEND c "SHOW(${type}, ${member});\n")
    string(APPEND fortran "call show('${type}.${member}', c_loc(s), &\n"
                          "c_loc(s%${member}), storage_size(s%${member}), s%${member})\n")
  endforeach()
  string(APPEND c "}\n")
  string(APPEND fortran "end block\n")
endforeach()

file(WRITE layout.c "#include <stddef.h>
#include <stdio.h>
#include <weft/weft_graph.h>
#include <weft/weft_loop.h>
#include <weft/weft_multigrid.h>
#define SHOW(type, member) \\
    printf(#type \".\" #member \" %zu %zu %s\\n\", offsetof(type, member), sizeof s.member, \\
           _Generic(s.member, double: \"real\", bool: \"logical\", int: \"integer\", \\
                    unsigned: \"integer\", int64_t: \"integer\", default: \"address\"))
int main(void)
{
${c}}
")
file(WRITE layout.f90 "${uses}use weft
use, intrinsic :: iso_c_binding, only: c_loc
implicit none
${fortran}contains
subroutine show(name, base, address, bits, member)
  character(*) :: name
  type(c_ptr) :: base, address
  integer :: bits
  class(*) :: member
  character(7) :: category
  category = 'address'
  select type (member)
  type is (real(c_double)); category = 'real'
  type is (logical(c_bool)); category = 'logical'
  type is (integer(c_int)); category = 'integer'
  type is (integer(c_int64_t)); category = 'integer'
  end select
  print '(a, 2(1x, i0), 1x, a)', name, &
    transfer(address, 0_c_intptr_t) - transfer(base, 0_c_intptr_t), bits/8, trim(category)
end subroutine
end
")

execute_process(COMMAND ${CC} -I${include} layout.c -o layout_c COMMAND_ERROR_IS_FATAL ANY)
cmake_path(GET LIBRARY PARENT_PATH libraries)
execute_process(COMMAND ${FC} -I${MODULES} layout.f90 ${LIBRARY} -Wl,-rpath,${libraries}
                        -o layout_fortran COMMAND_ERROR_IS_FATAL ANY)
foreach(language c fortran)
  execute_process(COMMAND ./layout_${language} OUTPUT_VARIABLE lines COMMAND_ERROR_IS_FATAL ANY)
  string(REPLACE "\n" ";" in_${language} "${lines}")
endforeach()
foreach(line IN ZIP_LISTS in_c in_fortran)
  if(NOT line_0 STREQUAL line_1)
    message(SEND_ERROR "C has '${line_0}', but Fortran '${line_1}'")
  endif()
endforeach()
if(NOT functions OR NOT constants OR NOT structures)
  message(FATAL_ERROR "The headers were not understood")
endif()
