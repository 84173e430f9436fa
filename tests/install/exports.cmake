# Checks that libweft exports the functions of the public headers, and nothing else.
#
#   cmake -DNM=nm -DLIBRARY=libweft.so -P exports.cmake
cmake_minimum_required(VERSION 3.21)

execute_process(COMMAND ${NM} --dynamic --defined-only --format=posix ${LIBRARY}
                OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
string(REGEX REPLACE " [^\n]*\n" ";" symbols "${symbols}")
list(REMOVE_ITEM symbols "")

set(declared "")
file(GLOB headers ${CMAKE_CURRENT_LIST_DIR}/../../include/weft/*.h)
foreach(header IN LISTS headers)
  file(READ ${header} text)
  string(REGEX MATCHALL "\nWEFT_API[^(]*[ *\n]weft_[a-z0-9_]+" functions "${text}")
  list(TRANSFORM functions REPLACE ".*[ *\n]" "")
  list(APPEND declared ${functions})
endforeach()

foreach(symbol IN LISTS symbols)
  if(NOT symbol IN_LIST declared)
    message(SEND_ERROR "libweft exports ${symbol}, which is no weft_ function of a public header")
  endif()
endforeach()
foreach(function IN LISTS declared)
  if(NOT function IN_LIST symbols)
    message(SEND_ERROR "libweft does not export ${function}")
  endif()
endforeach()
