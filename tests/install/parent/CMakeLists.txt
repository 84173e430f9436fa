# A user's project, which fetches Weft from URL at TAG, and checks that its own settings survive.
cmake_minimum_required(VERSION 3.21)
project(Parent LANGUAGES C)
enable_testing()

# Settings that would break Weft, if it took them for its own.
add_compile_options(-ffast-math)
file(WRITE ${PROJECT_BINARY_DIR}/headers/matrix.h "#error the parent's header\n")
include_directories(${PROJECT_BINARY_DIR}/headers)

function(describe_settings result)
  get_directory_property(settings COMPILE_OPTIONS)
  foreach(name BUILD_TYPE C_FLAGS C_STANDARD C_VISIBILITY_PRESET EXPORT_COMPILE_COMMANDS
               Fortran_COMPILER INSTALL_PREFIX INSTALL_RPATH LIBRARY_OUTPUT_DIRECTORY
               RUNTIME_OUTPUT_DIRECTORY)
    list(APPEND settings "${name}=${CMAKE_${name}}")
  endforeach()
  set(${result} "${settings}" PARENT_SCOPE)
endfunction()

describe_settings(before)
include(FetchContent)
FetchContent_Declare(weft GIT_REPOSITORY ${URL} GIT_TAG ${TAG})
FetchContent_MakeAvailable(weft)
describe_settings(after)
if(NOT after STREQUAL before)
  message(FATAL_ERROR "Weft changed\n${before}\nto\n${after}")
elseif(EXISTS ${PROJECT_BINARY_DIR}/CPackConfig.cmake)
  message(FATAL_ERROR "Weft configured CPack")
endif()

add_executable(first_solve ${weft_SOURCE_DIR}/examples/first_solve.c)
target_link_libraries(first_solve PRIVATE Weft::weft)
add_test(NAME first_solve COMMAND first_solve)
