! Times each call that takes Fortran's arrays beside the C function, in turns, on the same objects.
! The module's other calls are C's own, or only convert a string. A solve is 10 GMRES steps without
! a preconditioner, which any matrix allows. Exits with 1 if it costs over both 5% and 100 us more.
!
!     weft-bench-fortran [MATRIX]
program bench_fortran
  use, intrinsic :: iso_c_binding, only: c_loc
  use, intrinsic :: iso_fortran_env, only: int64
  use weft
  implicit none

  interface
    integer(c_int) function create_bsr_in_c(context, bsr, matrix) bind(C)
      import
      type(weft_context), value :: context
      type(weft_arrays), intent(in) :: bsr
      type(weft_matrix), intent(out) :: matrix
    end function

    integer(c_int) function get_csr_in_c(matrix, row_start, column, value) bind(C)
      import
      type(weft_matrix), value :: matrix
      integer(c_int64_t), intent(out) :: row_start(*), column(*)
      type(c_ptr), value :: value
    end function

    subroutine require(status) bind(C)
      import
      integer(c_int), value :: status
    end subroutine
  end interface

  integer, parameter :: in_c = 1, in_fortran = 2, columns = 4
  character(*), parameter :: options = "ksp=gmres pc=none max-it=10 guess=zero"
  character(*), parameter :: titles(*) = [character(16) :: "create from CSR", "create from COO", &
    "create from BSR", "set values", "get CSR", "set vector", "get vector", "precondition", &
    "solve", "solve, strided x", "solve 4"]

  type(weft_context) :: context
  type(weft_matrix) :: a, made
  type(weft_solver) :: solver
  type(weft_vector) :: v
  type(weft_arrays) :: csr, coo
  type(weft_result) :: results(columns)
  integer(c_int64_t) :: rows
  integer(c_int64_t), allocatable, target :: start(:), row(:), column(:)
  integer(c_int64_t), allocatable :: got_start(:), got_column(:)
  real(c_double), allocatable :: given(:)
  real(c_double) :: ms(in_c:in_fortran, WEFT_DOUBLE:WEFT_COMPLEX_FLOAT, size(titles)) = huge(1d0)
  integer :: turns

  call require(weft_context_create("", context))
  call load()
  turns = 3 + 1000000/(size(given) + 2000)
  call time_double(WEFT_DOUBLE)
  call time_float(WEFT_FLOAT)
  call time_complex_double(WEFT_COMPLEX_DOUBLE)
  call time_complex_float(WEFT_COMPLEX_FLOAT)
  call weft_context_destroy(context)
  call report()

contains

  subroutine load()
    character(4096) :: name = "gallery:poisson:8"
    type(weft_source) :: source
    integer(c_int64_t) :: i

    if (command_argument_count() > 0) call get_command_argument(1, name)
    call require(weft_source_open(context, name, source))
    call require(weft_source_get_matrix(source, WEFT_DOUBLE, a))
    call require(weft_matrix_get_csr(a, start, column, given))
    call weft_matrix_destroy(a)
    call weft_source_close(source)
    rows = size(start) - 1
    allocate (row, got_column, mold=column)
    allocate (got_start, mold=start)
    do i = 1, rows
      row(start(i):start(i + 1) - 1) = i
    end do
    print '(2a)', trim(name), ": ms in C and in Fortran"
  end subroutine

  subroutine report()
    integer :: task
    print '(16x, 4a19)', "double", "float", "complex", "complex float"
    print '((a16, 4(f10.3, f9.3)))', (titles(task), ms(:, :, task), task=1, size(titles))
    associate (solve => ms(:, :, findloc(titles == "solve", .true., 1)))
      if (any(solve(in_fortran, :) - solve(in_c, :) > max(solve(in_c, :)/20, 0.1d0))) stop 1
    end associate
  end subroutine

  ! The module's calls that take addresses are the C functions themselves.
  integer(c_int) function run_in_c(task, value, b, x) result(status)
    integer, intent(in) :: task
    type(c_ptr), intent(in) :: value, b, x
    select case (titles(task))
    case ("create from CSR")
      status = weft_matrix_create_csr(context, csr, made)
    case ("create from COO")
      status = weft_matrix_create_coo(context, coo, made)
    case ("create from BSR")
      status = create_bsr_in_c(context, csr, made)
    case ("set values")
      status = weft_matrix_set_values(a, value, WEFT_HOST)
    case ("get CSR")
      status = get_csr_in_c(a, got_start, got_column, value)
    case ("set vector")
      status = weft_vector_set(v, b, WEFT_HOST)
    case ("get vector")
      status = weft_vector_get(v, x, WEFT_HOST)
    case ("precondition")
      status = weft_solver_precondition_arrays(solver, b, x, WEFT_HOST)
    case ("solve 4")
      status = weft_solver_solve_arrays(solver, int(columns, int64), b, x, rows, WEFT_HOST, results)
    case default
      status = weft_solver_solve_arrays(solver, 1_int64, b, x, rows, WEFT_HOST, results)
    end select
  end function

  subroutine time_double(scalar_type)
    real(c_double), allocatable, target :: value(:), got_value(:), b(:, :), x(:, :)
    real(c_double), contiguous, pointer :: blocks(:, :, :), x_whole(:, :)
    include "contests.f90"
  end subroutine

  subroutine time_float(scalar_type)
    real(c_float), allocatable, target :: value(:), got_value(:), b(:, :), x(:, :)
    real(c_float), contiguous, pointer :: blocks(:, :, :), x_whole(:, :)
    include "contests.f90"
  end subroutine

  subroutine time_complex_double(scalar_type)
    complex(c_double), allocatable, target :: value(:), got_value(:), b(:, :), x(:, :)
    complex(c_double), contiguous, pointer :: blocks(:, :, :), x_whole(:, :)
    include "contests.f90"
  end subroutine

  subroutine time_complex_float(scalar_type)
    complex(c_float), allocatable, target :: value(:), got_value(:), b(:, :), x(:, :)
    complex(c_float), contiguous, pointer :: blocks(:, :, :), x_whole(:, :)
    include "contests.f90"
  end subroutine
end program
