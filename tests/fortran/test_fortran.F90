! Makes every call of the Fortran module, on one process.
module callbacks
  use weft
  implicit none

contains

  ! y = D x, where `data` points to the vector D.
  integer(c_int) function scale_by(data, x, y) bind(C)
    type(c_ptr), value :: data
    type(weft_vector), value :: x, y
    type(weft_vector), pointer :: d
    call c_f_pointer(data, d)
    scale_by = weft_vector_multiply(d, x, y)
  end function

  subroutine note_iteration(data, progress) bind(C)
    type(c_ptr), value :: data
    type(weft_progress), intent(in) :: progress
    integer(c_int64_t), pointer :: last
    call c_f_pointer(data, last)
    last = progress%iteration
  end subroutine

  ! Accepts a residual whose 1-norm is below what `data` points to.
  integer(c_int) function test_1_norm(data, progress) bind(C) result(verdict)
    type(c_ptr), value :: data
    type(weft_progress), intent(in) :: progress
    real(c_double), pointer :: limit
    real(c_double) :: residual(3)
    call c_f_pointer(data, limit)
    verdict = WEFT_GIVE_UP
    if (weft_vector_get(progress%residual, residual) /= WEFT_OK) return
    verdict = merge(WEFT_ACCEPT, WEFT_GO_ON, sum(abs(residual)) < limit)
  end function
end module

program test_fortran
  use callbacks
  use checks
  use weft
  use, intrinsic :: iso_c_binding, only: c_loc
  implicit none

  integer, parameter :: tri_start(4) = [1, 3, 6, 8], tri_column(7) = [1, 2, 1, 2, 3, 2, 3]
  real(c_double), parameter :: tri_value(7) = [2, -1, -1, 2, -1, -1, 2]
  type(weft_context) :: context

  call test_strings()
  call succeeds(weft_context_create("workers=3", context))
  call test_double()
  call test_float()
  call test_complex_double()
  call test_complex_float()
  call test_complex_factors()
  call test_addresses()
  call test_device_addresses()
  call test_refusals()
  call test_long_arrays()
  call test_sources()
  call test_operators()
  call test_watching()
  call test_null_space()
  call test_near_null_space()
  call weft_context_destroy(context)
  call expect(.not. c_associated(context%handle), "destroying clears the handle")
  call weft_context_destroy(context)

contains

#define TEST_NAME test_double
#define SCALAR real(c_double)
#define SCALAR_TYPE WEFT_DOUBLE
#define INDEX_KIND c_int64_t
#define UNIT 1
#include "typed.F90"

#define TEST_NAME test_float
#define SCALAR real(c_float)
#define SCALAR_TYPE WEFT_FLOAT
#define INDEX_KIND c_int32_t
#define UNIT 1
#include "typed.F90"

#define TEST_NAME test_complex_double
#define SCALAR complex(c_double_complex)
#define SCALAR_TYPE WEFT_COMPLEX_DOUBLE
#define INDEX_KIND c_int32_t
#define UNIT (1, 2)
#include "typed.F90"

#define TEST_NAME test_complex_float
#define SCALAR complex(c_float_complex)
#define SCALAR_TYPE WEFT_COMPLEX_FLOAT
#define INDEX_KIND c_int64_t
#define UNIT (2, -1)
#include "typed.F90"

  subroutine test_strings()
    character(40) :: padded
    type(weft_option_info) :: option
    type(weft_context_info) :: info

    call expect(verify(weft_version(), "0123456789.") == 0 .and. len(weft_version()) >= 5, &
                "the version")
    call expect(weft_reason_name(WEFT_ITERATION_LIMIT) == "iteration-limit", "a reason's name")
    call expect(index(weft_reason_advice(WEFT_ITERATION_LIMIT), "max-it") > 0, "its advice")
    call expect(len(weft_string(c_null_ptr)) == 0, "NULL is empty")
    call expect(.not. weft_option_describe(0, option), "options count from 1")
    call expect(weft_option_describe(1, option), "the first option")
    call expect(len(weft_string(option%key)) > 0, "its key")
    call is_refused(weft_context_create("colour=blue", context), "colour")
    call is_refused(weft_context_create_mpi(0, "", context), "MPI is not running")

    padded = "device=cpu workers=2"
    call succeeds(weft_context_create(padded, context))
    call succeeds(weft_context_get_info(context, info))
    call expect(info%lanes == 2 .and. weft_string(info%device_name) == "CPU", "the context's info")
    call weft_context_destroy(context)
  end subroutine

  subroutine test_complex_factors()
    complex(c_double_complex), parameter :: one = (1, 0), alpha = (2, 3), beta = (-1, 5)
    complex(c_double_complex) :: got(1)
    type(weft_matrix) :: a
    type(weft_vector) :: x, y

    call succeeds(weft_matrix_create_coo(context, 1, 1, [1], [1], [2*one], a))
    call succeeds(weft_vector_create(context, WEFT_COMPLEX_DOUBLE, 1, x))
    call succeeds(weft_vector_create(context, WEFT_COMPLEX_DOUBLE, 1, y))
    call succeeds(weft_vector_fill(x, 1d0))
    call succeeds(weft_vector_copy(x, y))
    call succeeds(weft_vector_combine(3d0, x, -1d0, y))
    call succeeds(weft_vector_combine_complex(alpha, x, beta, y))
    call succeeds(weft_matrix_multiply_complex(a, beta, x, alpha, y))
    call succeeds(weft_context_wait(context))
    call succeeds(weft_vector_get(y, got))
    call expect(abs(got(1) - (2*beta + alpha*(alpha + 2*beta))) < 1e-12, "complex factors")
    call weft_vector_destroy(x)
    call weft_vector_destroy(y)
    call weft_matrix_destroy(a)
  end subroutine

  subroutine test_addresses()
    integer, target :: start(4), column(7)
    real(c_double), target :: value(7), b(3), x(3), z(3)
    type(weft_matrix) :: a
    type(weft_solver) :: solver
    type(weft_vector) :: v
    type(weft_result) :: results(1)

    start = tri_start
    column = tri_column
    value = tri_value
    b = [0, 0, 8]
    x = 0
    call succeeds(weft_context_set_stream(context, c_null_ptr))
    call succeeds(weft_matrix_create_csr(context, weft_arrays(rows=3, cols=3, entries=7, &
                  row=c_loc(start), column=c_loc(column), value=c_loc(value)), a))
    call succeeds(weft_solver_create(a, "pc=jacobi", solver))
    value = 2*value
    call succeeds(weft_matrix_set_values(a, c_loc(value), WEFT_HOST))
    call succeeds(weft_solver_refresh(solver))
    call succeeds(weft_solver_solve_arrays(solver, 1_c_int64_t, c_loc(b), c_loc(x), 0_c_int64_t, &
                                           WEFT_HOST, results))
    call expect(results(1)%converged .and. maxval(abs(x - [1, 2, 3])) < 1e-6, "x at an address")
    call succeeds(weft_solver_precondition_arrays(solver, c_loc(b), c_loc(z), WEFT_HOST))
    call expect(maxval(abs(z - b/4)) < 1e-6, "z at an address")

    call succeeds(weft_vector_borrow(context, WEFT_DOUBLE, 3_c_int64_t, c_loc(z), WEFT_HOST, v))
    call succeeds(weft_vector_set(v, c_loc(b), WEFT_HOST))
    call succeeds(weft_vector_get(v, c_loc(x), WEFT_HOST))
    call expect(maxval(abs(x - b)) <= 0 .and. maxval(abs(z - b)) <= 0, "a borrowed address")
    call weft_vector_destroy(v)
    call weft_solver_destroy(solver)
    call weft_matrix_destroy(a)
  end subroutine

  subroutine test_device_addresses()
    interface ! support/harness.h and device_memory.h
      integer(c_int) function harness_set_up(state) bind(C)
        import
        type(c_ptr), value :: state
      end function

      subroutine case_end() bind(C)
      end subroutine

      type(c_ptr) function copy_to_device(host, bytes) bind(C)
        import
        type(c_ptr), value :: host
        integer(c_size_t), value :: bytes
      end function

      type(c_ptr) function copy_to_host(device, bytes) bind(C)
        import
        type(c_ptr), value :: device
        integer(c_size_t), value :: bytes
      end function
    end interface
    integer, target :: start(4) = tri_start, column(7) = tri_column
    real(c_double), target :: value(7) = tri_value, b(3) = [0, 0, 4], x(3) = 0
    real(c_double), pointer :: answer(:)
    type(c_ptr) :: device_b, device_x
    type(weft_context_info) :: info
    type(weft_arrays) :: csr
    type(weft_matrix) :: a
    type(weft_solver) :: solver
    type(weft_result) :: results(1)

    call succeeds(weft_context_get_info(context, info))
    if (.not. info%on_gpu) then
      print '(a)', "skipped: device addresses, as there is no GPU"
      return
    end if
    call expect(harness_set_up(c_null_ptr) == 0, "a case, which owns the copies")
    csr = weft_arrays(rows=3, cols=3, entries=7, memory=WEFT_DEVICE)
    csr%row = copy_to_device(c_loc(start), c_sizeof(start))
    csr%column = copy_to_device(c_loc(column), c_sizeof(column))
    csr%value = copy_to_device(c_loc(value), c_sizeof(value))
    device_b = copy_to_device(c_loc(b), c_sizeof(b))
    device_x = copy_to_device(c_loc(x), c_sizeof(x))
    call succeeds(weft_matrix_create_csr(context, csr, a))
    call succeeds(weft_solver_create(a, "", solver))
    call succeeds(weft_solver_solve_arrays(solver, 1_c_int64_t, device_b, device_x, 0_c_int64_t, &
                                           WEFT_DEVICE, results))
    call c_f_pointer(copy_to_host(device_x, c_sizeof(x)), answer, shape(x))
    call expect(results(1)%converged .and. maxval(abs(answer - [1, 2, 3])) < 1e-6, "x on the GPU")
    call weft_solver_destroy(solver)
    call weft_matrix_destroy(a)
    call case_end()
  end subroutine

  subroutine test_refusals()
    real(c_double) :: b(3, 2), x(3, 2), blocks(2, 3, 1)
    real(c_float) :: floats(7)
    real(c_float), allocatable :: exported(:)
    integer(c_int64_t), allocatable :: start(:), column(:)
    type(weft_matrix) :: a
    type(weft_solver) :: solver
    type(weft_vector) :: v
    type(weft_result) :: result, results(2)

    b = 1
    x = 0
    blocks = 1
    floats = 1
    call is_refused(weft_matrix_create_csr(context, 3, tri_start, tri_column(:6), tri_value, a), &
                    "column has length 6, but needs 7")
    call is_refused(weft_matrix_create_coo(context, 3, 3, tri_column, tri_column, b(:, 1), a), &
                    "value has length 3, but needs 7")
    call is_refused(weft_matrix_create_csr(context, 3, tri_start - 1, tri_column - 1, &
                                           tri_value, a), "row")
    call is_refused(weft_matrix_create_bsr(context, 1, [1, 2], [1], blocks, a), "side of a block")
    call is_refused(weft_matrix_set_values(a, tri_value), "matrix is NULL")
    call is_refused(weft_vector_get(v, x(:, 1)), "vector is NULL")
    call is_refused(weft_solver_solve_arrays(solver, b, x, results), "solver is NULL")

    call succeeds(weft_matrix_create_csr(context, 3, tri_start, [tri_column, 0], &
                                         [tri_value, 9d0], a))
    call is_refused(weft_matrix_set_values(a, tri_value(:6)), "length 6, but needs 7")
    call is_refused(weft_matrix_set_values(a, floats), "of type double, but the array of float")
    call is_refused(weft_matrix_get_csr(a, start, column, exported), "of type double")

    call succeeds(weft_vector_create(context, WEFT_DOUBLE, 3, v))
    call is_refused(weft_vector_set(v, b(:2, 1)), "length 2, but needs 3")
    call is_refused(weft_vector_get(v, floats), "of type double")

    call succeeds(weft_solver_create(a, "", solver))
    call succeeds(weft_solver_solve_arrays(solver, b(:, 1), x(:, 1), result))
    call is_refused(weft_solver_solve_arrays(solver, b(:, 1), x(:2, 1), result), "length 2")
    call expect(logical(.not. result%converged), "a refused solve has not converged")
    call is_refused(weft_solver_solve_arrays(solver, b, x(:, :1), results), "one shape")
    call is_refused(weft_solver_solve_arrays(solver, b, x, results(:1)), "one shape")
    call is_refused(weft_solver_precondition_arrays(solver, floats(:3), floats(4:)), "of float")
    call weft_solver_destroy(solver)
    call weft_vector_destroy(v)
    call weft_matrix_destroy(a)
  end subroutine

  ! Its length is beyond a default integer. Only the entries that the starts name are read.
  subroutine test_long_arrays()
    integer, target :: column(7) = tri_column
    integer, contiguous, pointer :: long(:)
    type(weft_matrix) :: a
    call c_f_pointer(c_loc(column), long, [2_c_int64_t**31])
    call succeeds(weft_matrix_create_csr(context, 3, tri_start, long, tri_value, a))
    call weft_matrix_destroy(a)
  end subroutine

  subroutine test_sources()
    character(64), parameter :: path = "test_fortran.mtx"
    character(:), allocatable :: storage
    integer(c_int64_t) :: rows, cols
    real(c_double) :: got(3)
    type(weft_source) :: source
    type(weft_source_info) :: about
    type(weft_matrix) :: a
    type(weft_matrix_info) :: info
    type(weft_vector) :: v
    integer :: unit

    call succeeds(weft_matrix_create_csr(context, 5, tri_start, tri_column, tri_value, a))
    call succeeds(weft_matrix_write(a, path))
    call weft_matrix_destroy(a)
    call succeeds(weft_source_open(context, path, source))
    call succeeds(weft_source_get_info(source, about))
    call succeeds(weft_source_get_matrix(source, WEFT_FLOAT, a))
    call weft_source_close(source)
    call succeeds(weft_matrix_get_info(a, info))
    call succeeds(weft_matrix_get_local_size(a, rows, cols))
    call succeeds(weft_matrix_get_storage(a, storage))
    call expect(about%cols == 5 .and. rows == 3 .and. cols == 5, "the sizes")
    call expect(info%entries == 7 .and. info%type == WEFT_FLOAT .and. info%first_row == 1, "info")
    call expect(len(storage) > 0, "the storage's name")
    call is_refused(weft_matrix_set_values(a, real(tri_value(:6), c_float)), "needs 7")
    call weft_matrix_destroy(a)

    call succeeds(weft_vector_create(context, WEFT_DOUBLE, 3, v))
    call succeeds(weft_vector_set(v, tri_value))
    call succeeds(weft_vector_write(v, path))
    call succeeds(weft_vector_fill(v, 0d0))
    call succeeds(weft_source_open(context, path, source))
    call succeeds(weft_source_get_vector(source, v))
    call succeeds(weft_vector_get(v, got))
    call expect(maxval(abs(got - tri_value(:3))) <= 0, "a vector's round trip")
    call weft_source_close(source)
    call weft_vector_destroy(v)

    open (newunit=unit, file=path)
    close (unit, status="delete")
    call expect(weft_source_open(context, path, source) == WEFT_BAD_FILE, "a missing file")
  end subroutine

  subroutine test_operators()
    real(c_double), parameter :: diagonal(3) = [1, 2, 4]
    real(c_double) :: got(3)
    type(weft_vector), target :: d, inverse
    type(weft_vector) :: x
    type(weft_solver) :: solver
    type(weft_result) :: result

    call succeeds(weft_vector_create(context, WEFT_DOUBLE, 3, d))
    call succeeds(weft_vector_create(context, WEFT_DOUBLE, 3, inverse))
    call succeeds(weft_vector_create(context, WEFT_DOUBLE, 3, x))
    call succeeds(weft_vector_set(d, diagonal))
    call succeeds(weft_vector_set(inverse, 1/diagonal))
    call succeeds(weft_solver_create_operator(weft_callback_operator(scale_by, x, c_loc(d)), &
                                              weft_matrix(), "ksp=cg", solver))
    call succeeds(weft_solver_set_preconditioner(solver, weft_callback_operator(scale_by, &
                                                 data=c_loc(inverse))))
    call succeeds(weft_solver_precondition(solver, d, x))
    call succeeds(weft_vector_get(x, got))
    call expect(maxval(abs(got - 1)) < 1e-12, "a callback as the preconditioner")

    got = 0
    call succeeds(weft_solver_solve_arrays(solver, diagonal, got, result))
    call expect(result%iterations == 1 .and. maxval(abs(got - 1)) < 1e-7, "an exact preconditioner")
    call succeeds(weft_solver_set_preconditioner(solver))
    call succeeds(weft_vector_fill(x, 0d0))
    call succeeds(weft_solver_solve(solver, d, x, result))
    call expect(result%iterations == 3 .and. weft_string(result%ksp) == "cg", "no preconditioner")
    call weft_solver_destroy(solver)
    call weft_vector_destroy(x)
    call weft_vector_destroy(inverse)
    call weft_vector_destroy(d)
  end subroutine

  type(weft_result) function solve_from_zero(solver) result(result)
    type(weft_solver), intent(in) :: solver
    real(c_double) :: x(3)
    x = 0
    call succeeds(weft_solver_solve_arrays(solver, [0d0, 0d0, 4d0], x, result))
  end function

  subroutine test_watching()
    integer(c_int64_t), target, volatile :: last
    real(c_double), target :: limit
    type(weft_matrix) :: a
    type(weft_solver) :: solver
    type(weft_result) :: result

    call succeeds(weft_matrix_create_csr(context, 3, tri_start, tri_column, tri_value, a))
    call succeeds(weft_solver_create(a, "ksp=cg pc=none precision=double", solver))
    call succeeds(weft_solver_set_monitor(solver, note_iteration, c_loc(last)))
    result = solve_from_zero(solver)
    call expect(last == 3 .and. result%iterations == 3, "the monitor hears the last iteration")

    limit = 3
    call succeeds(weft_solver_set_monitor(solver))
    call succeeds(weft_solver_set_convergence_test(solver, test_1_norm, c_loc(limit)))
    result = solve_from_zero(solver)
    call expect(result%reason == WEFT_ACCEPTED .and. result%iterations == 1, "the caller's test")
    call expect(last == 3, "the monitor is removed")

    call succeeds(weft_solver_set_convergence_test(solver))
    call succeeds(weft_solver_set_options(solver, "max-it=2"))
    result = solve_from_zero(solver)
    call expect(result%reason == WEFT_ITERATION_LIMIT .and. result%reuse == WEFT_KEPT, "max-it")
    call weft_solver_destroy(solver)
    call weft_matrix_destroy(a)
  end subroutine

  ! The rows sum to zero, and b's entries do not.
  subroutine test_null_space()
    type(weft_matrix) :: a
    type(weft_solver) :: solver
    type(weft_vector) :: ones
    type(weft_result) :: result

    call succeeds(weft_matrix_create_csr(context, 3, tri_start, tri_column, &
                                         real([1, -1, -1, 2, -1, -1, 1], c_double), a))
    call succeeds(weft_solver_create(a, "ksp=cg pc=jacobi", solver))
    call succeeds(weft_solver_set_null_space(solver, .true.))
    result = solve_from_zero(solver)
    call expect(result%converged .and. result%inconsistency > 0.1, "the constant null space")

    call succeeds(weft_vector_create(context, WEFT_DOUBLE, 3, ones))
    call succeeds(weft_vector_fill(ones, 1d0))
    call succeeds(weft_solver_set_null_space(solver, .false., [ones]))
    result = solve_from_zero(solver)
    call expect(result%converged .and. result%inconsistency > 0.1, "a given null space")
    call weft_vector_destroy(ones)
    call weft_solver_destroy(solver)
    call weft_matrix_destroy(a)
  end subroutine

  ! Each description replaces the last, and shows in the size of the blocks.
  subroutine test_near_null_space()
    integer, parameter :: n = 6, row(10) = [1, 2, 3, 4, 5, 6, 1, 3, 2, 4]
    integer, parameter :: column(10) = [1, 2, 3, 4, 5, 6, 3, 1, 4, 2]
    real(c_double), parameter :: value(10) = [2, 2, 2, 2, 2, 2, -1, -1, -1, -1]
    real(c_double), target :: position(2, 3)
    type(weft_matrix) :: a
    type(weft_vector) :: v

    position = reshape([0, 0, 1, 0, 2, 1], shape(position))
    call succeeds(weft_matrix_create_coo(context, n, n, row, column, value, a))
    call succeeds(weft_matrix_set_coordinates(a, position))
    call expect(rows_of_a_node(a) == 2, "coordinates in a plane")
    call is_refused(weft_matrix_set_coordinates(a, position(:, :2)), "position has length 4")

    call succeeds(weft_vector_create(context, WEFT_DOUBLE, n, v))
    call is_refused(weft_matrix_set_near_null_space(a, 2, [v]), "zero")
    call succeeds(weft_vector_fill(v, 1d0))
    call succeeds(weft_matrix_set_near_null_space(a, 2, [v]))
    call expect(rows_of_a_node(a) == 2, "a near-null vector")
    call succeeds(weft_matrix_set_near_null_space(a, 1))
    call expect(rows_of_a_node(a) == 1, "no near-null vector")
    call succeeds(weft_matrix_set_coordinates(a, 2, c_loc(position), WEFT_HOST))
    call expect(rows_of_a_node(a) == 2, "coordinates at an address")
    call weft_vector_destroy(v)
    call weft_matrix_destroy(a)
  end subroutine

  integer function rows_of_a_node(a)
    type(weft_matrix), intent(in) :: a
    type(weft_solver) :: solver
    type(weft_result) :: result
    real(c_double) :: x(6)
    x = 0
    call succeeds(weft_solver_create(a, "pc=amg", solver))
    call succeeds(weft_solver_solve_arrays(solver, x + 1, x, result))
    call expect(logical(result%converged), "multigrid converges")
    rows_of_a_node = result%block_size
    call weft_solver_destroy(solver)
  end function
end program
