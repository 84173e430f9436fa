! The Fortran module on two ranks, with the integer communicators of `use mpi`. examples/heat.f90
! uses those of mpi_f08.
program test_fortran_ranks
  use checks
  use mpi
  use weft
  implicit none

  integer :: error, rank, alone, rows, k
  real(c_double), allocatable :: b(:), x(:)
  type(weft_context) :: context
  type(weft_context_info) :: info
  type(weft_matrix) :: a
  type(weft_solver) :: solver
  type(weft_result) :: result

  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  call is_refused(weft_context_create_mpi(MPI_COMM_NULL, "", context), "communicator")

  call MPI_Comm_split(MPI_COMM_WORLD, rank, 0, alone, error)
  call succeeds(weft_context_create_mpi(alone, "", context))
  call succeeds(weft_context_get_info(context, info))
  call expect(info%ranks == 1, "a communicator of one rank")
  call weft_context_destroy(context)
  call MPI_Comm_free(alone, error)

  ! The second rank has all three rows, so the first one's arrays are empty.
  call succeeds(weft_context_create_mpi(MPI_COMM_WORLD, "", context))
  rows = 3*rank
  allocate (b(rows), x(rows))
  b = [(k*k, k=1, rows)]
  x = 0*b
  call is_refused(weft_matrix_create_csr(context, 3, [(k, k=1, rows + 1)], [(k, k=1, rows)], &
                                         b(2:), a), "length 2, but needs 3")
  call succeeds(weft_matrix_create_csr(context, 3, [(k, k=1, rows + 1)], [(k, k=1, rows)], b, a))
  call is_refused(weft_matrix_set_values(a, b(2:)), "length 2, but needs 3")
  call succeeds(weft_matrix_set_values(a, sqrt(b)))
  call succeeds(weft_solver_create(a, "", solver))
  call is_refused(weft_solver_solve_arrays(solver, b(2:), x, result), "length 2, but needs 3")
  call succeeds(weft_solver_solve_arrays(solver, b, x, result))
  call expect(result%converged .and. all(abs(x - sqrt(b)) < 1e-6), "the solution")

  call weft_solver_destroy(solver)
  call weft_matrix_destroy(a)
  call weft_context_destroy(context)
  call MPI_Finalize(error)
end program
