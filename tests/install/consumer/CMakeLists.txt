# A user's project, which finds an installed Weft. EXAMPLES is a folder of Weft's examples.
cmake_minimum_required(VERSION 3.16)
project(Consumer LANGUAGES C)

find_package(Weft 0.1 REQUIRED)
add_executable(first_solve ${EXAMPLES}/first_solve.c)
target_link_libraries(first_solve PRIVATE Weft::weft)

if(FORTRAN)
  enable_language(Fortran)
  find_package(Weft 0.1 REQUIRED COMPONENTS fortran)
  add_executable(first_solve_fortran ${EXAMPLES}/first_solve.f90)
  target_link_libraries(first_solve_fortran PRIVATE Weft::fortran)
endif()
