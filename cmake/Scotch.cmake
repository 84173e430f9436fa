# PT-Scotch, as the target weft_scotch. Its archives come first: libweft then hides a copy of its
# own, and an application may use any other version, integer width or error handler.
find_path(Scotch_INCLUDE_DIR ptscotch.h PATH_SUFFIXES scotch REQUIRED)
add_library(weft_scotch INTERFACE)
target_include_directories(weft_scotch SYSTEM INTERFACE ${Scotch_INCLUDE_DIR})
foreach(name ptscotch scotch scotcherr)
  find_library(Scotch_${name}_LIBRARY NAMES lib${name}.a ${name} REQUIRED)
  target_link_libraries(weft_scotch INTERFACE ${Scotch_${name}_LIBRARY})
endforeach()
target_link_libraries(weft_scotch INTERFACE MPI::MPI_C Threads::Threads m)
