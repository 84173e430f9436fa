! The constants, structures and callbacks of the C headers, which describe them.
module weft_types
  use, intrinsic :: iso_c_binding
  implicit none

  enum, bind(C)
    enumerator :: WEFT_OK = 0, WEFT_BAD_ARGUMENT, WEFT_BAD_FILE, WEFT_OUT_OF_MEMORY, &
                  WEFT_SYSTEM_FAILURE
    enumerator :: WEFT_DOUBLE = 0, WEFT_FLOAT, WEFT_COMPLEX_DOUBLE, WEFT_COMPLEX_FLOAT
    enumerator :: WEFT_INT32 = 0, WEFT_INT64
    enumerator :: WEFT_HOST = 0, WEFT_DEVICE
    enumerator :: WEFT_CONVERGED = 0, WEFT_ITERATION_LIMIT, WEFT_STAGNATED, WEFT_BREAKDOWN, &
                  WEFT_INDEFINITE, WEFT_DIVERGED, WEFT_ACCEPTED, WEFT_STOPPED, WEFT_INTERRUPTED
    enumerator :: WEFT_KEPT = 0, WEFT_REFRESHED, WEFT_REBUILT
    enumerator :: WEFT_GO_ON = 0, WEFT_ACCEPT, WEFT_GIVE_UP
    enumerator :: WEFT_MOST_NEAR_NULL_VECTORS = 8
  end enum

  ! A handle is C's pointer in a type of its own, so that the compiler tells a matrix from a vector.
  ! Linux's calling conventions pass a structure of one pointer as they pass the pointer.
  type, bind(C) :: weft_context
    type(c_ptr) :: handle = c_null_ptr
  end type

  type, bind(C) :: weft_matrix
    type(c_ptr) :: handle = c_null_ptr
  end type

  type, bind(C) :: weft_vector
    type(c_ptr) :: handle = c_null_ptr
  end type

  type, bind(C) :: weft_source
    type(c_ptr) :: handle = c_null_ptr
  end type

  type, bind(C) :: weft_solver
    type(c_ptr) :: handle = c_null_ptr
  end type

  type, bind(C) :: weft_complex
    real(c_double) :: re, im
  end type

  type, bind(C) :: weft_option_info
    type(c_ptr) :: key, values, default_value, description
  end type

  type, bind(C) :: weft_context_info
    logical(c_bool) :: on_gpu
    type(c_ptr) :: device_name
    integer(c_int) :: lanes, rank, ranks
    integer(c_int64_t) :: bytes, peak_bytes, allocations, copied_bytes
  end type

  type, bind(C) :: weft_arrays
    integer(c_int64_t) :: rows = 0, cols = 0, entries = 0
    type(c_ptr) :: row = c_null_ptr, column = c_null_ptr, value = c_null_ptr
    integer(c_int) :: type = WEFT_DOUBLE
    integer(c_int) :: index_type = WEFT_INT32
    integer(c_int) :: index_base = 1 ! unlike C's
    integer(c_int) :: memory = WEFT_HOST
  end type

  type, bind(C) :: weft_matrix_info
    integer(c_int64_t) :: rows, cols, entries
    integer(c_int) :: type
    real(c_double) :: frobenius
    logical(c_bool) :: symmetric, hermitian
    integer(c_int64_t) :: first_row, local_rows, local_cols, local_entries
  end type

  type, bind(C) :: weft_source_info
    integer(c_int64_t) :: rows, cols
    logical(c_bool) :: is_complex, has_rhs
  end type

  ! It starts as a solve that failed, so that a refused call never looks converged.
  type, bind(C) :: weft_result
    logical(c_bool) :: converged = .false.
    integer(c_int) :: reason = WEFT_BREAKDOWN
    integer(c_int64_t) :: iterations = 0, float_iterations = 0
    real(c_double) :: residual = 0
    type(c_ptr) :: ksp = c_null_ptr, pc = c_null_ptr, ordering = c_null_ptr
    integer(c_int) :: block_size = 0
    real(c_double) :: shift = 0
    logical(c_bool) :: repartitioned = .false.
    real(c_double) :: setup_seconds = 0, solve_seconds = 0
    integer(c_int) :: reuse = WEFT_KEPT
    real(c_double) :: initial_residual = 0, b_norm = 0, inconsistency = 0
  end type

  type, bind(C) :: weft_operator
    type(weft_matrix) :: matrix = weft_matrix()
    type(c_ptr) :: graph = c_null_ptr
    type(weft_vector) :: input = weft_vector(), output = weft_vector()
    type(c_funptr) :: callback = c_null_funptr
    type(c_ptr) :: data = c_null_ptr
  end type

  type, bind(C) :: weft_progress
    integer(c_int64_t) :: iteration
    real(c_double) :: residual_norm, b_norm
    type(weft_vector) :: x, residual
  end type

  abstract interface
    ! y = F x. Returns a status.
    integer(c_int) function weft_callback(data, x, y) bind(C)
      import
      type(c_ptr), value :: data
      type(weft_vector), value :: x, y
    end function

    subroutine weft_monitor(data, progress) bind(C)
      import
      type(c_ptr), value :: data
      type(weft_progress), intent(in) :: progress
    end subroutine

    ! Returns WEFT_GO_ON, WEFT_ACCEPT or WEFT_GIVE_UP.
    integer(c_int) function weft_convergence_test(data, progress) bind(C)
      import
      type(c_ptr), value :: data
      type(weft_progress), intent(in) :: progress
    end function
  end interface
end module
