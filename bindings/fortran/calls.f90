! The calls that convert strings, logicals, complex numbers, communicators or callbacks for C, or
! that clear a handle.
module weft_calls
  use weft_types
  use weft_wrapped_calls
  implicit none
  private

  public :: weft_string, weft_version, weft_error_message, weft_reason_name, weft_reason_advice
  public :: weft_option_describe
  public :: weft_context_create, weft_context_create_mpi, weft_context_destroy
  public :: weft_vector_create, weft_vector_combine_complex, weft_vector_write, weft_vector_destroy
  public :: weft_matrix_create_bsr, weft_matrix_get_info, weft_matrix_get_storage
  public :: weft_matrix_set_near_null_space, weft_matrix_set_coordinates
  public :: weft_matrix_multiply_complex, weft_matrix_write, weft_matrix_destroy
  public :: weft_source_open, weft_source_close
  public :: weft_solver_create, weft_solver_create_operator, weft_callback_operator
  public :: weft_solver_get_choices
  public :: weft_solver_set_options, weft_solver_set_preconditioner, weft_solver_set_null_space
  public :: weft_solver_set_monitor, weft_solver_set_convergence_test, weft_solver_destroy

  ! Interoperable types with the same name and components are one type. So this is mpi_f08's, as
  ! the MPI standard defines it, and the module can be built with no MPI module at hand.
  type, bind(C) :: MPI_Comm
    integer(c_int) :: MPI_VAL
  end type

  interface weft_context_create_mpi
    module procedure create_on_integer, create_on_mpi_comm
  end interface

  interface weft_vector_create
    module procedure create_vector_32, create_vector_64
  end interface

  interface weft_matrix_create_bsr
    module procedure create_bsr_at
  end interface

  interface weft_matrix_set_coordinates
    module procedure set_coordinates, set_coordinates_at
  end interface

contains

  ! A string of C's, such as result%ksp. NULL gives an empty one.
  function weft_string(text) result(string)
    type(c_ptr), intent(in) :: text
    character(:), allocatable :: string
    character(kind=c_char), pointer :: letters(:)
    integer :: i

    if (.not. c_associated(text)) then
      string = ""
      return
    end if
    call c_f_pointer(text, letters, [c_strlen(text)])
    allocate (character(size(letters)) :: string)
    do i = 1, size(letters)
      string(i:i) = letters(i)
    end do
  end function

  pure function for_c(string)
    character(*), intent(in) :: string
    character(len_trim(string) + 1, c_char) :: for_c
    for_c = trim(string)//c_null_char
  end function

  pure type(weft_complex) function parts_of(z)
    complex(c_double_complex), intent(in) :: z
    parts_of = weft_complex(real(z), aimag(z))
  end function

  type(c_ptr) function given_or_null(data)
    type(c_ptr), intent(in), optional :: data
    given_or_null = c_null_ptr
    if (present(data)) given_or_null = data
  end function

  function weft_version() result(string)
    character(:), allocatable :: string
    string = weft_string(c_version())
  end function

  function weft_error_message() result(string)
    character(:), allocatable :: string
    string = weft_string(c_error_message())
  end function

  function weft_reason_name(reason) result(string)
    integer(c_int), intent(in) :: reason
    character(:), allocatable :: string
    string = weft_string(c_reason_name(reason))
  end function

  function weft_reason_advice(reason) result(string)
    integer(c_int), intent(in) :: reason
    character(:), allocatable :: string
    string = weft_string(c_reason_advice(reason))
  end function

  ! Options count from 1.
  logical function weft_option_describe(index, info)
    integer(c_int), intent(in) :: index
    type(weft_option_info), intent(out) :: info
    weft_option_describe = c_option_describe(index - 1_c_int, info)
  end function

  ! ---- Contexts ----

  integer(c_int) function weft_context_create(options, context) result(status)
    character(*), intent(in) :: options
    type(weft_context), intent(out) :: context
    status = c_context_create(for_c(options), context)
  end function

  integer(c_int) function create_on_integer(communicator, options, context) result(status)
    integer(c_int), intent(in) :: communicator
    character(*), intent(in) :: options
    type(weft_context), intent(out) :: context
    status = c_context_create_fortran_mpi(communicator, for_c(options), context)
  end function

  integer(c_int) function create_on_mpi_comm(communicator, options, context) result(status)
    type(MPI_Comm), intent(in) :: communicator
    character(*), intent(in) :: options
    type(weft_context), intent(out) :: context
    status = create_on_integer(communicator%MPI_VAL, options, context)
  end function

  subroutine weft_context_destroy(context)
    type(weft_context), intent(inout) :: context
    call c_context_destroy(context)
    context = weft_context()
  end subroutine

  ! ---- Vectors ----

  integer(c_int) function create_vector_32(context, type, size, vector) result(status)
    type(weft_context), intent(in) :: context
    integer(c_int), intent(in) :: type
    integer(c_int32_t), intent(in) :: size
    type(weft_vector), intent(out) :: vector
    status = c_vector_create(context, type, int(size, c_int64_t), vector)
  end function

  integer(c_int) function create_vector_64(context, type, size, vector) result(status)
    type(weft_context), intent(in) :: context
    integer(c_int), intent(in) :: type
    integer(c_int64_t), intent(in) :: size
    type(weft_vector), intent(out) :: vector
    status = c_vector_create(context, type, size, vector)
  end function

  integer(c_int) function weft_vector_combine_complex(alpha, x, beta, y) result(status)
    complex(c_double_complex), intent(in) :: alpha, beta
    type(weft_vector), intent(in) :: x, y
    status = c_vector_combine_complex(parts_of(alpha), x, parts_of(beta), y)
  end function

  integer(c_int) function weft_vector_write(vector, path) result(status)
    type(weft_vector), intent(in) :: vector
    character(*), intent(in) :: path
    status = c_vector_write(vector, for_c(path))
  end function

  subroutine weft_vector_destroy(vector)
    type(weft_vector), intent(inout) :: vector
    call c_vector_destroy(vector)
    vector = weft_vector()
  end subroutine

  ! ---- Matrices and sources ----

  integer(c_int) function create_bsr_at(context, bsr, block_size, is_column_major, matrix) &
      result(status)
    type(weft_context), intent(in) :: context
    type(weft_arrays), intent(in) :: bsr
    integer(c_int), intent(in) :: block_size
    logical, intent(in) :: is_column_major
    type(weft_matrix), intent(out) :: matrix
    status = c_matrix_create_bsr(context, bsr, block_size, logical(is_column_major, c_bool), matrix)
  end function

  ! info%first_row counts from 1.
  integer(c_int) function weft_matrix_get_info(matrix, info) result(status)
    type(weft_matrix), intent(in) :: matrix
    type(weft_matrix_info), intent(out) :: info
    status = c_matrix_get_info(matrix, info)
    if (status == WEFT_OK) info%first_row = info%first_row + 1
  end function

  integer(c_int) function weft_matrix_get_storage(matrix, storage) result(status)
    type(weft_matrix), intent(in) :: matrix
    character(:), allocatable, intent(out) :: storage
    type(c_ptr) :: text
    status = c_matrix_get_storage(matrix, text)
    storage = ""
    if (status == WEFT_OK) storage = weft_string(text)
  end function

  integer(c_int) function weft_solver_get_choices(solver, choices) result(status)
    type(weft_solver), intent(in) :: solver
    character(:), allocatable, intent(out) :: choices
    type(c_ptr) :: text
    status = c_solver_get_choices(solver, text)
    choices = ""
    if (status == WEFT_OK) choices = weft_string(text)
  end function

  integer(c_int) function weft_matrix_multiply_complex(matrix, alpha, x, beta, y) result(status)
    type(weft_matrix), intent(in) :: matrix
    complex(c_double_complex), intent(in) :: alpha, beta
    type(weft_vector), intent(in) :: x, y
    status = c_matrix_multiply_complex(matrix, parts_of(alpha), x, parts_of(beta), y)
  end function

  integer(c_int) function weft_matrix_set_near_null_space(matrix, block_size, vectors) &
      result(status)
    type(weft_matrix), intent(in) :: matrix
    integer(c_int), intent(in) :: block_size
    type(weft_vector), intent(in), optional :: vectors(:)
    type(weft_vector), allocatable :: given(:)
    allocate (given(0))
    if (present(vectors)) given = vectors
    status = c_matrix_set_near_null_space(matrix, block_size, size(given, kind=c_int), given)
  end function

  ! position(:, k) is where node k lies.
  integer(c_int) function set_coordinates(matrix, position) result(status)
    type(weft_matrix), intent(in) :: matrix
    real(c_double), intent(in), contiguous, target :: position(:, :)
    type(c_ptr) :: address
    status = c_matrix_check_rows(matrix, for_c("position"), size(position, kind=c_int64_t))
    if (status /= WEFT_OK) return
    address = c_null_ptr
    if (size(position, kind=c_int64_t) > 0) address = c_loc(position)
    status = c_matrix_set_coordinates(matrix, size(position, 1, c_int), address, WEFT_HOST)
  end function

  integer(c_int) function set_coordinates_at(matrix, dimensions, position, memory) result(status)
    type(weft_matrix), intent(in) :: matrix
    integer(c_int), intent(in) :: dimensions, memory
    type(c_ptr), intent(in) :: position
    status = c_matrix_set_coordinates(matrix, dimensions, position, memory)
  end function

  integer(c_int) function weft_matrix_write(matrix, path) result(status)
    type(weft_matrix), intent(in) :: matrix
    character(*), intent(in) :: path
    status = c_matrix_write(matrix, for_c(path))
  end function

  subroutine weft_matrix_destroy(matrix)
    type(weft_matrix), intent(inout) :: matrix
    call c_matrix_destroy(matrix)
    matrix = weft_matrix()
  end subroutine

  integer(c_int) function weft_source_open(context, name, source) result(status)
    type(weft_context), intent(in) :: context
    character(*), intent(in) :: name
    type(weft_source), intent(out) :: source
    status = c_source_open(context, for_c(name), source)
  end function

  subroutine weft_source_close(source)
    type(weft_source), intent(inout) :: source
    call c_source_close(source)
    source = weft_source()
  end subroutine

  ! ---- Solvers ----

  integer(c_int) function weft_solver_create(matrix, options, solver) result(status)
    type(weft_matrix), intent(in) :: matrix
    character(*), intent(in) :: options
    type(weft_solver), intent(out) :: solver
    status = c_solver_create(matrix, for_c(options), solver)
  end function

  ! Unlike weft_operator(callback=c_funloc(...)), this has the compiler check the callback.
  type(weft_operator) function weft_callback_operator(callback, input, data) result(made)
    procedure(weft_callback) :: callback
    type(weft_vector), intent(in), optional :: input
    type(c_ptr), intent(in), optional :: data
    made%callback = c_funloc(callback)
    made%data = given_or_null(data)
    if (present(input)) made%input = input
  end function

  integer(c_int) function weft_solver_create_operator(a, pc_matrix, options, solver) result(status)
    type(weft_operator), intent(in) :: a
    type(weft_matrix), intent(in) :: pc_matrix
    character(*), intent(in) :: options
    type(weft_solver), intent(out) :: solver
    status = c_solver_create_operator(a, pc_matrix, for_c(options), solver)
  end function

  integer(c_int) function weft_solver_set_options(solver, options) result(status)
    type(weft_solver), intent(in) :: solver
    character(*), intent(in) :: options
    status = c_solver_set_options(solver, for_c(options))
  end function

  integer(c_int) function weft_solver_set_preconditioner(solver, inverse) result(status)
    type(weft_solver), intent(in) :: solver
    type(weft_operator), intent(in), optional, target :: inverse
    type(c_ptr) :: address
    address = c_null_ptr
    if (present(inverse)) address = c_loc(inverse)
    status = c_solver_set_preconditioner(solver, address)
  end function

  integer(c_int) function weft_solver_set_null_space(solver, has_constant, vectors) result(status)
    type(weft_solver), intent(in) :: solver
    logical, intent(in) :: has_constant
    type(weft_vector), intent(in), optional :: vectors(:)
    type(weft_vector), allocatable :: given(:)
    allocate (given(0))
    if (present(vectors)) given = vectors
    status = c_solver_set_null_space(solver, logical(has_constant, c_bool), &
                                     size(given, kind=c_int), given)
  end function

  integer(c_int) function weft_solver_set_monitor(solver, monitor, data) result(status)
    type(weft_solver), intent(in) :: solver
    procedure(weft_monitor), optional :: monitor
    type(c_ptr), intent(in), optional :: data
    type(c_funptr) :: address
    address = c_null_funptr
    if (present(monitor)) address = c_funloc(monitor)
    status = c_solver_set_monitor(solver, address, given_or_null(data))
  end function

  integer(c_int) function weft_solver_set_convergence_test(solver, test, data) result(status)
    type(weft_solver), intent(in) :: solver
    procedure(weft_convergence_test), optional :: test
    type(c_ptr), intent(in), optional :: data
    type(c_funptr) :: address
    address = c_null_funptr
    if (present(test)) address = c_funloc(test)
    status = c_solver_set_convergence_test(solver, address, given_or_null(data))
  end function

  subroutine weft_solver_destroy(solver)
    type(weft_solver), intent(inout) :: solver
    call c_solver_destroy(solver)
    solver = weft_solver()
  end subroutine
end module
