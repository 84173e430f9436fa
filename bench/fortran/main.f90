! Times a solve on host arrays through the Fortran module and through C, on a small and a large
! system. The two take turns on one solver, and the overhead is the median of their differences.
! Exits with 1 if that is over both 5% and 100 us.
!
!     weft-bench-fortran ['key=value ...']
program bench_fortran
  use, intrinsic :: iso_fortran_env, only: int64
  use weft
  implicit none

  interface
    subroutine solve_in_c(solver, b, x, result) bind(C)
      import
      type(weft_solver), value :: solver
      real(c_double), intent(in) :: b(*)
      real(c_double), intent(inout) :: x(*)
      type(weft_result), intent(out) :: result
    end subroutine

    subroutine require(status) bind(C)
      import
      integer(c_int), value :: status
    end subroutine
  end interface

  integer, parameter :: in_c = 1, in_fortran = 2
  character(256) :: options
  type(weft_context) :: context
  logical :: meets_target

  call get_command_argument(1, options)
  call require(weft_context_create(options, context))
  print '(a20, 3a14, a10)', "system", "C (us)", "Fortran (us)", "overhead (us)", "overhead"
  meets_target = .true.
  call compare("gallery:poisson:8", 2001)
  call compare("gallery:poisson:100", 21)
  call weft_context_destroy(context)
  if (.not. meets_target) stop 1

contains

  subroutine compare(name, trials)
    character(*), intent(in) :: name
    integer, intent(in) :: trials
    type(weft_source) :: source
    type(weft_matrix) :: a
    type(weft_solver) :: solver
    integer(c_int64_t) :: rows, cols
    real(c_double), allocatable :: b(:), x(:)
    real(c_double) :: times(0:trials, 2), base, overhead ! trial 0 warms up
    integer :: trial, turn, language

    call require(weft_source_open(context, name, source))
    call require(weft_source_get_matrix(source, WEFT_DOUBLE, a))
    call require(weft_matrix_get_local_size(a, rows, cols))
    call require(weft_solver_create(a, "", solver))
    allocate (b(rows), x(cols), source=1.0_c_double)
    do trial = 0, trials
      do turn = 1, 2
        language = mod(trial + turn, 2) + 1
        times(trial, language) = microseconds_to_solve(language, solver, b, x)
      end do
    end do

    base = median(times(1:, in_c))
    overhead = median(times(1:, in_fortran) - times(1:, in_c))
    print '(a20, 3f14.1, f9.2, "%")', name, base, median(times(1:, in_fortran)), overhead, &
      100*overhead/base
    if (overhead > max(base/20, 100.0_c_double)) meets_target = .false.
    call weft_solver_destroy(solver)
    call weft_matrix_destroy(a)
    call weft_source_close(source)
  end subroutine

  real(c_double) function microseconds_to_solve(language, solver, b, x)
    integer, intent(in) :: language
    type(weft_solver), intent(in) :: solver
    real(c_double), intent(in), contiguous :: b(:)
    real(c_double), intent(out), contiguous :: x(:)
    type(weft_result) :: result
    integer(int64) :: began, ended, rate

    x = 0
    call system_clock(began, rate)
    if (language == in_c) then
      call solve_in_c(solver, b, x, result)
    else
      call require(weft_solver_solve_arrays(solver, b, x, result))
    end if
    call system_clock(ended)
    if (.not. result%converged) error stop "the solve did not converge"
    microseconds_to_solve = 1e6_c_double*real(ended - began, c_double)/real(rate, c_double)
  end function

  ! Of an odd number of values: the least that more than half of them do not exceed.
  real(c_double) function median(values)
    real(c_double), intent(in) :: values(:)
    integer :: i
    median = minval(values, [(2*count(values <= values(i)) > size(values), i=1, size(values))])
  end function
end program
