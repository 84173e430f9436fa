# Installs a build, moves the prefix, and solves a system from there by CMake and by pkg-config.
#
#   cmake -DBUILD=FOLDER -DWORK=FOLDER -P moved_prefix.cmake
cmake_minimum_required(VERSION 3.21)
load_cache(${BUILD} READ_WITH_PREFIX "" CMAKE_C_COMPILER CMAKE_INSTALL_LIBDIR PKG_CONFIG_EXECUTABLE
           WEFT_BUNDLE_STARPU)
cmake_path(SET examples NORMALIZE ${CMAKE_CURRENT_LIST_DIR}/../../examples)

function(run)
  execute_process(COMMAND ${ARGN} OUTPUT_VARIABLE output OUTPUT_STRIP_TRAILING_WHITESPACE
                  WORKING_DIRECTORY ${WORK} ECHO_OUTPUT_VARIABLE COMMAND_ERROR_IS_FATAL ANY)
  set(output "${output}" PARENT_SCOPE)
endfunction()

function(expect_answer program)
  run(${WORK}/${program})
  if(NOT output STREQUAL "converged: x = 1 2 3")
    message(FATAL_ERROR "${program} did not solve its system")
  endif()
endfunction()

file(REMOVE_RECURSE ${WORK})
file(MAKE_DIRECTORY ${WORK})
unset(ENV{DESTDIR})
foreach(component runtime development program)
  run(${CMAKE_COMMAND} --install ${BUILD} --prefix ${WORK}/first --component weft_${component})
endforeach()
set(prefix ${WORK}/moved)
set(libraries ${prefix}/${CMAKE_INSTALL_LIBDIR})
file(RENAME ${WORK}/first ${prefix})

run(ldd ${prefix}/bin/weft)
if(NOT output MATCHES "libweft[^ ]* => [^\n]*/moved/")
  message(FATAL_ERROR "The program does not use the moved library")
elseif(WEFT_BUNDLE_STARPU AND NOT output MATCHES "libstarpu[^ ]* => [^\n]*/moved/")
  message(FATAL_ERROR "The library does not use the moved StarPU")
endif()
run(${prefix}/bin/weft solve gallery:poisson:4)

run(${CMAKE_COMMAND} -S ${CMAKE_CURRENT_LIST_DIR}/consumer -B consumer -DEXAMPLES=${examples}
    -DCMAKE_C_COMPILER=${CMAKE_C_COMPILER} -DCMAKE_PREFIX_PATH=${prefix})
run(${CMAKE_COMMAND} --build consumer)
expect_answer(consumer/first_solve)

set(ENV{PKG_CONFIG_PATH} ${libraries}/pkgconfig)
run(${PKG_CONFIG_EXECUTABLE} --cflags --libs weft)
separate_arguments(flags UNIX_COMMAND "${output}")
run(${CMAKE_C_COMPILER} ${examples}/first_solve.c ${flags} -Wl,-rpath,${libraries} -o by_pkg_config)
expect_answer(by_pkg_config)
file(REMOVE_RECURSE ${WORK})
