! Steps the heat equation on the unit square by implicit Euler, with a time step that grows. Each
! rank assembles its own rows once. A step changes only the values, and starts from the last state.
!
!     mpirun -n 2 heat ['key=value ...']
program heat
  use, intrinsic :: iso_fortran_env, only: error_unit, real64
  use mpi_f08
  use weft
  implicit none

  integer, parameter :: side = 40, points = side*side, steps = 10
  real(real64), parameter :: pi = acos(-1.0_real64), h = 1.0_real64/(side + 1)
  ! The first state is an eigenvector of the discrete -laplace, so each step only scales it.
  real(real64), parameter :: eigenvalue = 8*(sin(pi*h/2)/h)**2

  integer :: rank, ranks, first, rows, step, point
  integer, allocatable :: row_start(:), column(:)
  real(real64), allocatable :: identity(:), laplacian(:), u(:), previous(:), exact(:)
  real(real64) :: dt, error
  character(256) :: options
  type(weft_context) :: context
  type(weft_matrix) :: a
  type(weft_solver) :: solver
  type(weft_result) :: result

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)
  call get_command_argument(1, options)
  call check(weft_context_create_mpi(MPI_COMM_WORLD, options, context))

  first = points*rank/ranks + 1
  rows = points*(rank + 1)/ranks + 1 - first
  call assemble()
  allocate (exact(rows), u(rows), previous(rows))
  exact = [(sin(pi*h*i_of(point))*sin(pi*h*j_of(point)), point=first, first + rows - 1)]
  u = exact

  dt = 1e-3_real64
  call check(weft_matrix_create_csr(context, points, row_start, column, identity + dt*laplacian, a))
  call check(weft_solver_create(a, "ksp=cg pc=ic rtol=1e-10", solver))
  do step = 1, steps
    previous = u
    call check(weft_solver_solve_arrays(solver, previous, u, result))
    if (.not. result%converged) call give_up(weft_reason_advice(result%reason))
    if (rank == 0) print '("step ", i0, ": ", i0, " iterations")', step, result%iterations
    exact = exact/(1 + dt*eigenvalue)

    dt = 1.2_real64*dt
    call check(weft_matrix_set_values(a, identity + dt*laplacian))
  end do

  error = maxval(abs(u - exact))
  call MPI_Allreduce(MPI_IN_PLACE, error, 1, MPI_DOUBLE_PRECISION, MPI_MAX, MPI_COMM_WORLD)
  if (rank == 0) print '("largest error on ", i0, " ranks:", es8.1)', ranks, error
  if (error > 1e-7_real64) call give_up("the error is too large")

  call weft_solver_destroy(solver)
  call weft_matrix_destroy(a)
  call weft_context_destroy(context)
  call MPI_Finalize()

contains

  integer function i_of(p)
    integer, intent(in) :: p
    i_of = mod(p - 1, side) + 1
  end function

  integer function j_of(p)
    integer, intent(in) :: p
    j_of = (p - 1)/side + 1
  end function

  ! The five-point stencil. Columns are numbered over all ranks: Weft finds the halo.
  subroutine assemble()
    integer, parameter :: di(5) = [0, -1, 0, 1, 0], dj(5) = [-1, 0, 0, 0, 1]
    integer, parameter :: weight(5) = [-1, -1, 4, -1, -1]
    integer :: row, k, i, j, next

    allocate (row_start(rows + 1), column(5*rows))
    allocate (identity(5*rows), laplacian(5*rows), source=0.0_real64)
    next = 1
    do row = 1, rows
      row_start(row) = next
      do k = 1, 5
        i = i_of(first + row - 1) + di(k)
        j = j_of(first + row - 1) + dj(k)
        if (min(i, j) < 1 .or. max(i, j) > side) cycle
        column(next) = (j - 1)*side + i
        laplacian(next) = weight(k)/h**2
        if (weight(k) > 0) identity(next) = 1
        next = next + 1
      end do
    end do
    row_start(rows + 1) = next
  end subroutine

  subroutine check(status)
    integer, intent(in) :: status
    if (status /= WEFT_OK) call give_up(weft_error_message())
  end subroutine

  subroutine give_up(why)
    character(*), intent(in) :: why
    write (error_unit, '(a)') why
    call MPI_Abort(MPI_COMM_WORLD, 1)
  end subroutine
end program
