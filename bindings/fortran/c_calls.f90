! Interfaces to the C functions.

! Those that suit Fortran as they are.
module weft_direct_calls
  use weft_types
  implicit none

  interface
    integer(c_int) function weft_context_get_info(context, info) bind(C)
      import
      type(weft_context), value :: context
      type(weft_context_info), intent(out) :: info
    end function

    integer(c_int) function weft_context_wait(context) bind(C)
      import
      type(weft_context), value :: context
    end function

    integer(c_int) function weft_context_set_stream(context, stream) bind(C)
      import
      type(weft_context), value :: context
      type(c_ptr), value :: stream
    end function

    integer(c_int) function weft_vector_fill(vector, value) bind(C)
      import
      type(weft_vector), value :: vector
      real(c_double), value :: value
    end function

    integer(c_int) function weft_vector_copy(x, y) bind(C)
      import
      type(weft_vector), value :: x, y
    end function

    integer(c_int) function weft_vector_combine(alpha, x, beta, y) bind(C)
      import
      real(c_double), value :: alpha
      type(weft_vector), value :: x
      real(c_double), value :: beta
      type(weft_vector), value :: y
    end function

    integer(c_int) function weft_vector_multiply(d, x, y) bind(C)
      import
      type(weft_vector), value :: d, x, y
    end function

    integer(c_int) function weft_matrix_get_local_size(matrix, rows, cols) bind(C)
      import
      type(weft_matrix), value :: matrix
      integer(c_int64_t), intent(out) :: rows, cols
    end function

    integer(c_int) function weft_matrix_multiply(matrix, alpha, x, beta, y) bind(C)
      import
      type(weft_matrix), value :: matrix
      real(c_double), value :: alpha
      type(weft_vector), value :: x
      real(c_double), value :: beta
      type(weft_vector), value :: y
    end function

    integer(c_int) function weft_source_get_info(source, info) bind(C)
      import
      type(weft_source), value :: source
      type(weft_source_info), intent(out) :: info
    end function

    integer(c_int) function weft_source_get_matrix(source, type, matrix) bind(C)
      import
      type(weft_source), value :: source
      integer(c_int), value :: type
      type(weft_matrix), intent(out) :: matrix
    end function

    integer(c_int) function weft_source_get_vector(source, vector) bind(C)
      import
      type(weft_source), value :: source
      type(weft_vector), value :: vector
    end function

    integer(c_int) function weft_solver_refresh(solver) bind(C)
      import
      type(weft_solver), value :: solver
    end function

    integer(c_int) function weft_solver_solve(solver, b, x, result) bind(C)
      import
      type(weft_solver), value :: solver
      type(weft_vector), value :: b, x
      type(weft_result), intent(out) :: result
    end function

    integer(c_int) function weft_solver_precondition(solver, r, z) bind(C)
      import
      type(weft_solver), value :: solver
      type(weft_vector), value :: r, z
    end function
  end interface

  ! These take addresses, on the host or on the device. arrays.F90 adds forms for Fortran's arrays.
  interface weft_vector_set
    integer(c_int) function weft_vector_set(vector, values, memory) bind(C)
      import
      type(weft_vector), value :: vector
      type(c_ptr), value :: values
      integer(c_int), value :: memory
    end function
  end interface

  interface weft_vector_get
    integer(c_int) function weft_vector_get(vector, values, memory) bind(C)
      import
      type(weft_vector), value :: vector
      type(c_ptr), value :: values
      integer(c_int), value :: memory
    end function
  end interface

  interface weft_vector_borrow
    integer(c_int) function weft_vector_borrow(context, type, size, values, memory, vector) bind(C)
      import
      type(weft_context), value :: context
      integer(c_int), value :: type
      integer(c_int64_t), value :: size
      type(c_ptr), value :: values
      integer(c_int), value :: memory
      type(weft_vector), intent(out) :: vector
    end function
  end interface

  interface weft_matrix_create_csr
    integer(c_int) function weft_matrix_create_csr(context, csr, matrix) bind(C)
      import
      type(weft_context), value :: context
      type(weft_arrays), intent(in) :: csr
      type(weft_matrix), intent(out) :: matrix
    end function
  end interface

  interface weft_matrix_create_coo
    integer(c_int) function weft_matrix_create_coo(context, coo, matrix) bind(C)
      import
      type(weft_context), value :: context
      type(weft_arrays), intent(in) :: coo
      type(weft_matrix), intent(out) :: matrix
    end function
  end interface

  interface weft_matrix_set_values
    integer(c_int) function weft_matrix_set_values(matrix, value, memory) bind(C)
      import
      type(weft_matrix), value :: matrix
      type(c_ptr), value :: value
      integer(c_int), value :: memory
    end function
  end interface

  interface weft_solver_solve_arrays
    integer(c_int) function weft_solver_solve_arrays(solver, count, b, x, leading, memory, &
        results) bind(C)
      import
      type(weft_solver), value :: solver
      integer(c_int64_t), value :: count
      type(c_ptr), value :: b, x
      integer(c_int64_t), value :: leading
      integer(c_int), value :: memory
      type(weft_result), intent(inout) :: results(*)
    end function
  end interface

  interface weft_solver_precondition_arrays
    integer(c_int) function weft_solver_precondition_arrays(solver, r, z, memory) bind(C)
      import
      type(weft_solver), value :: solver
      type(c_ptr), value :: r, z
      integer(c_int), value :: memory
    end function
  end interface
end module

! Those that the other modules wrap.
module weft_wrapped_calls
  use weft_types
  implicit none

  ! C's weft_export, which starts as 1-based CSR.
  type, bind(C) :: c_export
    integer(c_int) :: format = 0
    integer(c_int64_t) :: room = 0
    type(c_ptr) :: row = c_null_ptr, column = c_null_ptr, value = c_null_ptr
    integer(c_int) :: index_type = WEFT_INT64, index_base = 1, memory = WEFT_HOST, block_size = 0
    integer(c_int64_t) :: leading = 0
  end type

  interface
    type(c_ptr) function c_version() bind(C, name="weft_version")
      import
    end function

    type(c_ptr) function c_error_message() bind(C, name="weft_error_message")
      import
    end function

    type(c_ptr) function c_reason_name(reason) bind(C, name="weft_reason_name")
      import
      integer(c_int), value :: reason
    end function

    type(c_ptr) function c_reason_advice(reason) bind(C, name="weft_reason_advice")
      import
      integer(c_int), value :: reason
    end function

    logical(c_bool) function c_option_describe(index, info) bind(C, name="weft_option_describe")
      import
      integer(c_int), value :: index
      type(weft_option_info), intent(out) :: info
    end function

    integer(c_int) function c_context_create(options, context) bind(C, name="weft_context_create")
      import
      character(kind=c_char), intent(in) :: options(*)
      type(weft_context), intent(out) :: context
    end function

    integer(c_int) function c_context_create_fortran_mpi(communicator, options, context) &
        bind(C, name="weft_context_create_fortran_mpi")
      import
      integer(c_int), value :: communicator
      character(kind=c_char), intent(in) :: options(*)
      type(weft_context), intent(out) :: context
    end function

    integer(c_int) function c_context_check_array(context, name, length, needed) &
        bind(C, name="weft_context_check_array")
      import
      type(weft_context), value :: context
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int64_t), value :: length, needed
    end function

    subroutine c_context_destroy(context) bind(C, name="weft_context_destroy")
      import
      type(weft_context), value :: context
    end subroutine

    integer(c_int) function c_vector_create(context, type, size, vector) &
        bind(C, name="weft_vector_create")
      import
      type(weft_context), value :: context
      integer(c_int), value :: type
      integer(c_int64_t), value :: size
      type(weft_vector), intent(out) :: vector
    end function

    integer(c_int) function c_vector_check_array(vector, type, length) &
        bind(C, name="weft_vector_check_array")
      import
      type(weft_vector), value :: vector
      integer(c_int), value :: type
      integer(c_int64_t), value :: length
    end function

    integer(c_int) function c_vector_combine_complex(alpha, x, beta, y) &
        bind(C, name="weft_vector_combine_complex")
      import
      type(weft_complex), value :: alpha
      type(weft_vector), value :: x
      type(weft_complex), value :: beta
      type(weft_vector), value :: y
    end function

    integer(c_int) function c_vector_write(vector, path) bind(C, name="weft_vector_write")
      import
      type(weft_vector), value :: vector
      character(kind=c_char), intent(in) :: path(*)
    end function

    subroutine c_vector_destroy(vector) bind(C, name="weft_vector_destroy")
      import
      type(weft_vector), value :: vector
    end subroutine

    integer(c_int) function c_matrix_create_bsr(context, bsr, block_size, is_column_major, matrix) &
        bind(C, name="weft_matrix_create_bsr")
      import
      type(weft_context), value :: context
      type(weft_arrays), intent(in) :: bsr
      integer(c_int), value :: block_size
      logical(c_bool), value :: is_column_major
      type(weft_matrix), intent(out) :: matrix
    end function

    integer(c_int) function c_matrix_check_array(matrix, type, length) &
        bind(C, name="weft_matrix_check_array")
      import
      type(weft_matrix), value :: matrix
      integer(c_int), value :: type
      integer(c_int64_t), value :: length
    end function

    integer(c_int) function c_matrix_check_rows(matrix, name, length) &
        bind(C, name="weft_matrix_check_rows")
      import
      type(weft_matrix), value :: matrix
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int64_t), value :: length
    end function

    integer(c_int) function c_matrix_set_near_null_space(matrix, block_size, count, vectors) &
        bind(C, name="weft_matrix_set_near_null_space")
      import
      type(weft_matrix), value :: matrix
      integer(c_int), value :: block_size, count
      type(weft_vector), intent(in) :: vectors(*)
    end function

    integer(c_int) function c_matrix_set_coordinates(matrix, dimensions, position, memory) &
        bind(C, name="weft_matrix_set_coordinates")
      import
      type(weft_matrix), value :: matrix
      integer(c_int), value :: dimensions, memory
      type(c_ptr), value :: position
    end function

    integer(c_int) function c_matrix_get_info(matrix, info) bind(C, name="weft_matrix_get_info")
      import
      type(weft_matrix), value :: matrix
      type(weft_matrix_info), intent(out) :: info
    end function

    integer(c_int) function c_matrix_get_storage(matrix, storage) &
        bind(C, name="weft_matrix_get_storage")
      import
      type(weft_matrix), value :: matrix
      type(c_ptr), intent(out) :: storage
    end function

    integer(c_int) function c_solver_get_choices(solver, text) &
        bind(C, name="weft_solver_get_choices")
      import
      type(weft_solver), value :: solver
      type(c_ptr), intent(out) :: text
    end function

    integer(c_int) function c_matrix_export(matrix, to, entries) bind(C, name="weft_matrix_export")
      import
      type(weft_matrix), value :: matrix
      type(c_export), intent(in) :: to
      integer(c_int64_t), intent(out) :: entries
    end function

    integer(c_int) function c_matrix_multiply_complex(matrix, alpha, x, beta, y) &
        bind(C, name="weft_matrix_multiply_complex")
      import
      type(weft_matrix), value :: matrix
      type(weft_complex), value :: alpha
      type(weft_vector), value :: x
      type(weft_complex), value :: beta
      type(weft_vector), value :: y
    end function

    integer(c_int) function c_matrix_write(matrix, path) bind(C, name="weft_matrix_write")
      import
      type(weft_matrix), value :: matrix
      character(kind=c_char), intent(in) :: path(*)
    end function

    subroutine c_matrix_destroy(matrix) bind(C, name="weft_matrix_destroy")
      import
      type(weft_matrix), value :: matrix
    end subroutine

    integer(c_int) function c_source_open(context, name, source) bind(C, name="weft_source_open")
      import
      type(weft_context), value :: context
      character(kind=c_char), intent(in) :: name(*)
      type(weft_source), intent(out) :: source
    end function

    subroutine c_source_close(source) bind(C, name="weft_source_close")
      import
      type(weft_source), value :: source
    end subroutine

    integer(c_int) function c_solver_create(matrix, options, solver) &
        bind(C, name="weft_solver_create")
      import
      type(weft_matrix), value :: matrix
      character(kind=c_char), intent(in) :: options(*)
      type(weft_solver), intent(out) :: solver
    end function

    integer(c_int) function c_solver_create_operator(a, pc_matrix, options, solver) &
        bind(C, name="weft_solver_create_operator")
      import
      type(weft_operator), intent(in) :: a
      type(weft_matrix), value :: pc_matrix
      character(kind=c_char), intent(in) :: options(*)
      type(weft_solver), intent(out) :: solver
    end function

    integer(c_int) function c_solver_check_arrays(solver, type, length, shapes_agree) &
        bind(C, name="weft_solver_check_arrays")
      import
      type(weft_solver), value :: solver
      integer(c_int), value :: type
      integer(c_int64_t), value :: length
      logical(c_bool), value :: shapes_agree
    end function

    integer(c_int) function c_solver_set_options(solver, options) &
        bind(C, name="weft_solver_set_options")
      import
      type(weft_solver), value :: solver
      character(kind=c_char), intent(in) :: options(*)
    end function

    integer(c_int) function c_solver_set_preconditioner(solver, inverse) &
        bind(C, name="weft_solver_set_preconditioner")
      import
      type(weft_solver), value :: solver
      type(c_ptr), value :: inverse
    end function

    integer(c_int) function c_solver_set_null_space(solver, has_constant, count, vectors) &
        bind(C, name="weft_solver_set_null_space")
      import
      type(weft_solver), value :: solver
      logical(c_bool), value :: has_constant
      integer(c_int), value :: count
      type(weft_vector), intent(in) :: vectors(*)
    end function

    integer(c_int) function c_solver_set_monitor(solver, monitor, data) &
        bind(C, name="weft_solver_set_monitor")
      import
      type(weft_solver), value :: solver
      type(c_funptr), value :: monitor
      type(c_ptr), value :: data
    end function

    integer(c_int) function c_solver_set_convergence_test(solver, test, data) &
        bind(C, name="weft_solver_set_convergence_test")
      import
      type(weft_solver), value :: solver
      type(c_funptr), value :: test
      type(c_ptr), value :: data
    end function

    subroutine c_solver_destroy(solver) bind(C, name="weft_solver_destroy")
      import
      type(weft_solver), value :: solver
    end subroutine

    integer(c_size_t) function c_strlen(text) bind(C, name="strlen")
      import
      type(c_ptr), value :: text
    end function
  end interface
end module
