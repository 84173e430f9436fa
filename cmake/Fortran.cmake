# Enables Fortran where there is a compiler, and then sets weft_has_fortran. As a subproject, Weft
# by default builds the module only for a parent that has enabled Fortran itself.
set(wants_fortran OFF)
if(PROJECT_IS_TOP_LEVEL OR CMAKE_Fortran_COMPILER_LOADED)
  set(wants_fortran ON)
endif()
option(WEFT_FORTRAN "Build the Fortran module, if there is a Fortran compiler" ${wants_fortran})

set(weft_has_fortran OFF)
if(WEFT_FORTRAN)
  include(CheckLanguage)
  check_language(Fortran)
  if(CMAKE_Fortran_COMPILER)
    enable_language(Fortran)
    set(weft_has_fortran ON)
    set(warnings -std=f2008 -Wall -Wextra $<$<BOOL:${WEFT_WERROR}>:-Werror>)
    add_compile_options("$<$<COMPILE_LANG_AND_ID:Fortran,GNU>:${warnings}>")
    if(WEFT_TESTS) # the module itself needs no MPI for Fortran
      find_package(MPI QUIET COMPONENTS C Fortran)
    endif()
  else()
    message(STATUS "Weft: no Fortran module, as there is no Fortran compiler")
  endif()
endif()
