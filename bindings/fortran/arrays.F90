  ! The body of a module: the calls that take Fortran's arrays, for weft.F90's SCALAR.
  ! Each checks the arrays' type and length before C sees their addresses.
  use weft_types
  use weft_direct_calls
  use weft_wrapped_calls
  implicit none
  private

  public :: weft_vector_set, weft_vector_get, weft_vector_borrow
  public :: weft_matrix_create_csr, weft_matrix_create_coo, weft_matrix_create_bsr
  public :: weft_matrix_set_values, weft_matrix_get_csr
  public :: weft_solver_solve_arrays, weft_solver_precondition_arrays

  interface weft_vector_set
    module procedure set_vector
  end interface

  interface weft_vector_get
    module procedure get_vector
  end interface

  interface weft_vector_borrow
    module procedure borrow_vector
  end interface

  interface weft_matrix_create_csr
    module procedure create_csr_32, create_csr_64
  end interface

  interface weft_matrix_create_coo
    module procedure create_coo_32, create_coo_64
  end interface

  interface weft_matrix_create_bsr
    module procedure create_bsr_32, create_bsr_64
  end interface

  interface weft_matrix_set_values
    module procedure set_values, set_blocks
  end interface

  interface weft_matrix_get_csr
    module procedure get_csr
  end interface

  interface weft_solver_solve_arrays
    module procedure solve_one, solve_several
  end interface

  interface weft_solver_precondition_arrays
    module procedure precondition
  end interface

contains

  ! c_loc must not be given an empty array.
  type(c_ptr) function address_of(values, count)
    SCALAR, intent(in), target :: values(*)
    integer(c_int64_t), intent(in) :: count
    address_of = c_null_ptr
    if (count > 0) address_of = c_loc(values)
  end function

#define COUNT_OF(array) size(array, kind=c_int64_t)

  type(c_ptr) function address(values)
    SCALAR, intent(in), contiguous, target :: values(:)
    address = address_of(values, COUNT_OF(values))
  end function

  integer(c_int) function set_vector(vector, values) result(status)
    type(weft_vector), intent(in) :: vector
    SCALAR, intent(in), contiguous, target :: values(:)
    status = c_vector_check_array(vector, SCALAR_TYPE, COUNT_OF(values))
    if (status /= WEFT_OK) return
    status = weft_vector_set(vector, address(values), WEFT_HOST)
  end function

  integer(c_int) function get_vector(vector, values) result(status)
    type(weft_vector), intent(in) :: vector
    SCALAR, intent(inout), contiguous, target :: values(:)
    status = c_vector_check_array(vector, SCALAR_TYPE, COUNT_OF(values))
    if (status /= WEFT_OK) return
    status = weft_vector_get(vector, address(values), WEFT_HOST)
  end function

  ! As a pointer, `values` cannot be a temporary copy.
  integer(c_int) function borrow_vector(context, values, vector) result(status)
    type(weft_context), intent(in) :: context
    SCALAR, intent(in), contiguous, pointer :: values(:)
    type(weft_vector), intent(out) :: vector
    status = weft_vector_borrow(context, SCALAR_TYPE, COUNT_OF(values), address(values), &
                                WEFT_HOST, vector)
  end function

#define INDEX_KIND c_int32_t
#define INDEX_WIDTH WEFT_INT32
#define DESCRIBE describe_32
#define DESCRIBE_ROWS describe_rows_32
#define CREATE_CSR create_csr_32
#define CREATE_COO create_coo_32
#define CREATE_BSR create_bsr_32
#include "matrices.F90"

#define INDEX_KIND c_int64_t
#define INDEX_WIDTH WEFT_INT64
#define DESCRIBE describe_64
#define DESCRIBE_ROWS describe_rows_64
#define CREATE_CSR create_csr_64
#define CREATE_COO create_coo_64
#define CREATE_BSR create_bsr_64
#include "matrices.F90"

  integer(c_int) function set_values(matrix, value) result(status)
    type(weft_matrix), intent(in) :: matrix
    SCALAR, intent(in), contiguous, target :: value(:)
    status = c_matrix_check_array(matrix, SCALAR_TYPE, COUNT_OF(value))
    if (status /= WEFT_OK) return
    status = weft_matrix_set_values(matrix, address(value), WEFT_HOST)
  end function

  integer(c_int) function set_blocks(matrix, value) result(status)
    type(weft_matrix), intent(in) :: matrix
    SCALAR, intent(in), contiguous, target :: value(:, :, :)
    SCALAR, contiguous, pointer :: flat(:)
    flat(1:COUNT_OF(value)) => value
    status = set_values(matrix, flat)
  end function

  integer(c_int) function get_csr(matrix, row_start, column, value) result(status)
    type(weft_matrix), intent(in) :: matrix
    integer(c_int64_t), allocatable, intent(out), target :: row_start(:), column(:)
    SCALAR, allocatable, intent(out), target :: value(:)
    integer(c_int64_t) :: rows, cols, entries
    type(c_export) :: to

    status = c_matrix_check_array(matrix, SCALAR_TYPE, huge(0_c_int64_t))
    if (status == WEFT_OK) status = weft_matrix_get_local_size(matrix, rows, cols)
    if (status == WEFT_OK) status = c_matrix_export(matrix, to, entries)
    if (status /= WEFT_OK) return
    allocate (row_start(rows + 1), column(entries), value(entries))
    to = c_export(room=entries, row=c_loc(row_start), value=address(value))
    if (entries > 0) to%column = c_loc(column)
    status = c_matrix_export(matrix, to, entries)
  end function

  integer(c_int) function solve_one(solver, b, x, result) result(status)
    type(weft_solver), intent(in) :: solver
    SCALAR, intent(in), contiguous, target :: b(:)
    SCALAR, intent(inout), contiguous, target :: x(:)
    type(weft_result), intent(out) :: result
    type(weft_result) :: results(1)

    status = c_solver_check_arrays(solver, SCALAR_TYPE, &
                                   min(COUNT_OF(b), COUNT_OF(x)), .true._c_bool)
    if (status /= WEFT_OK) return
    status = weft_solver_solve_arrays(solver, 1_c_int64_t, address(b), &
                                      address(x), 0_c_int64_t, WEFT_HOST, results)
    result = results(1)
  end function

  integer(c_int) function solve_several(solver, b, x, results) result(status)
    type(weft_solver), intent(in) :: solver
    SCALAR, intent(in), contiguous, target :: b(:, :)
    SCALAR, intent(inout), contiguous, target :: x(:, :)
    type(weft_result), intent(out), contiguous :: results(:)
    integer(c_int64_t) :: leading
    logical(c_bool) :: shapes_agree

    leading = size(b, 1, c_int64_t)
    shapes_agree = all(shape(b, c_int64_t) == shape(x, c_int64_t)) .and. size(results) == size(b, 2)
    status = c_solver_check_arrays(solver, SCALAR_TYPE, leading, shapes_agree)
    if (status /= WEFT_OK) return
    status = weft_solver_solve_arrays(solver, COUNT_OF(results), address_of(b, COUNT_OF(b)), &
                                      address_of(x, COUNT_OF(x)), leading, WEFT_HOST, results)
  end function

  integer(c_int) function precondition(solver, r, z) result(status)
    type(weft_solver), intent(in) :: solver
    SCALAR, intent(in), contiguous, target :: r(:)
    SCALAR, intent(inout), contiguous, target :: z(:)
    status = c_solver_check_arrays(solver, SCALAR_TYPE, &
                                   min(COUNT_OF(r), COUNT_OF(z)), .true._c_bool)
    if (status /= WEFT_OK) return
    status = weft_solver_precondition_arrays(solver, address(r), address(z), WEFT_HOST)
  end function

#undef SCALAR
#undef SCALAR_TYPE
#undef COUNT_OF
