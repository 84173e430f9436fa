# scripts/test-install also checks the Debian package and FetchContent, which take minutes.
function(add_script_test name)
  add_test(NAME ${name}
           COMMAND ${CMAKE_COMMAND} ${ARGN} -P ${CMAKE_CURRENT_SOURCE_DIR}/${name}.cmake)
endfunction()

add_script_test(gpu_architectures)

# A sanitizer adds exports of its own, and its runtime would have to be in the user's program.
if(NOT WEFT_SANITIZE)
  add_script_test(exports -DNM=${CMAKE_NM} -DLIBRARY=$<TARGET_FILE:weft>)
endif()
# An absolute folder would be written to whatever the prefix.
if(NOT WEFT_SANITIZE AND NOT IS_ABSOLUTE ${CMAKE_INSTALL_LIBDIR})
  add_script_test(moved_prefix -DBUILD=${PROJECT_BINARY_DIR}
                               -DWORK=${CMAKE_CURRENT_BINARY_DIR}/work)
endif()
