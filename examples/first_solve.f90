! Solves a 3 x 3 system given as 1-based CSR arrays, on a GPU if there is one. The answer is 1 2 3.
program first_solve
  use, intrinsic :: iso_fortran_env, only: error_unit, real64
  use weft
  implicit none

  integer :: row_start(4) = [1, 3, 6, 8], column(7) = [1, 2, 1, 2, 3, 2, 3]
  real(real64) :: value(7) = [2, -1, -1, 2, -1, -1, 2], b(3) = [0, 0, 4], x(3) = 0
  type(weft_context) :: context
  type(weft_matrix) :: a
  type(weft_solver) :: solver
  type(weft_result) :: result

  call check(weft_context_create("", context))
  call check(weft_matrix_create_csr(context, 3, row_start, column, value, a))
  call check(weft_solver_create(a, "ksp=cg pc=jacobi rtol=1e-10", solver))
  call check(weft_solver_solve_arrays(solver, b, x, result))
  print '(a, ": x =", 3f4.1)', weft_reason_name(result%reason), x

  call weft_solver_destroy(solver)
  call weft_matrix_destroy(a)
  call weft_context_destroy(context)
  if (.not. result%converged) error stop 1

contains

  subroutine check(status)
    integer, intent(in) :: status
    if (status == WEFT_OK) return
    write (error_unit, '(a)') weft_error_message()
    error stop 1
  end subroutine
end program
