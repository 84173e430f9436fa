! Weft for Fortran: `use weft`. docs/fortran.md is the manual. This file includes the others, so one
! command builds the module for any compiler of Fortran 2008.
#include "types.f90"
#include "c_calls.f90"
#include "calls.f90"

module weft_double_arrays
#define SCALAR real(c_double)
#define SCALAR_TYPE WEFT_DOUBLE
#include "arrays.F90"
end module

module weft_float_arrays
#define SCALAR real(c_float)
#define SCALAR_TYPE WEFT_FLOAT
#include "arrays.F90"
end module

module weft_complex_double_arrays
#define SCALAR complex(c_double_complex)
#define SCALAR_TYPE WEFT_COMPLEX_DOUBLE
#include "arrays.F90"
end module

module weft_complex_float_arrays
#define SCALAR complex(c_float_complex)
#define SCALAR_TYPE WEFT_COMPLEX_FLOAT
#include "arrays.F90"
end module

module weft
  use weft_types
  use weft_direct_calls
  use weft_calls
  use weft_double_arrays
  use weft_float_arrays
  use weft_complex_double_arrays
  use weft_complex_float_arrays
  implicit none

  ! gfortran refuses c_f_pointer(c_loc(...), ...) if it has these through another module.
  private :: c_loc, c_funloc
end module
