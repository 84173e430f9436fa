  ! Takes every call for arrays through SCALAR and INDEX_KIND, on a matrix that is not symmetric.
  subroutine TEST_NAME()
    integer(INDEX_KIND), parameter :: n = 4, start(5) = [1, 3, 5, 8, 10]
    integer(INDEX_KIND), parameter :: row(9) = [1, 1, 2, 2, 3, 3, 3, 4, 4]
    integer(INDEX_KIND), parameter :: column(9) = [1, 2, 1, 2, 1, 3, 4, 3, 4]
    integer(INDEX_KIND), parameter :: block_start(3) = [1, 2, 4], block_column(3) = [1, 1, 2]
    SCALAR :: value(9), dense(n, n), blocks(2, 2, 3), answer(n), x(n), z(n)
    SCALAR :: b(n + 1, 2), xs(n + 1, 2)
    SCALAR, target :: lent(n)
    SCALAR, allocatable :: exported(:)
    integer(c_int64_t), allocatable :: exported_start(:), exported_column(:)
    type(weft_matrix) :: a(3)
    type(weft_solver) :: solver
    type(weft_vector) :: v, w
    type(weft_result) :: result, results(2)
    integer :: k

    value = [4, 1, -2, 5, 1, 6, 2, -1, 7]*UNIT
    answer = [1, 2, 3, 4]*UNIT
    dense = 0
    do k = 1, size(value)
      dense(row(k), column(k)) = value(k)
    end do
    blocks = reshape([dense(1:2, 1:2), dense(3:4, 1:2), dense(3:4, 3:4)], shape(blocks))

    call succeeds(weft_matrix_create_csr(context, n, start, column, value, a(1)))
    call succeeds(weft_matrix_create_coo(context, n, n, row(9:1:-1), column(9:1:-1), &
                                         value(9:1:-1), a(2)))
    call succeeds(weft_matrix_create_bsr(context, n/2, block_start, block_column, blocks, a(3)))
    call succeeds(weft_matrix_get_csr(a(2), exported_start, exported_column, exported))
    call expect(all(exported_start == start) .and. all(exported_column == column) .and. &
                maxval(abs(exported - value)) <= 0, "the exported CSR")
    call succeeds(weft_matrix_set_values(a(1), 2*value))
    call succeeds(weft_matrix_set_values(a(2), 2*value(9:1:-1)))
    call succeeds(weft_matrix_set_values(a(3), 2*blocks))

    lent = answer
    call succeeds(weft_vector_borrow(context, lent, v))
    call succeeds(weft_vector_create(context, SCALAR_TYPE, n, w))
    do k = 1, size(a)
      call succeeds(weft_vector_set(w, answer))
      call succeeds(weft_matrix_multiply(a(k), 0.5d0, v, 1d0, w))
      call succeeds(weft_vector_get(w, x(n:1:-1)))
      call expect(maxval(abs(x(n:1:-1) - matmul(dense, answer) - answer)) < 1e-3, "the product")
    end do

    b = 0
    b(:n, 1) = 2*matmul(dense, answer)
    b(:, 2) = -b(:, 1)
    x = 0
    xs = 0
    xs(n + 1, :) = 9
    call succeeds(weft_solver_create(a(1), "ksp=gmres pc=jacobi rtol=1e-6", solver))
    call succeeds(weft_solver_solve_arrays(solver, b(:, 1), x, result))
    call expect(result%converged .and. maxval(abs(x - answer)) < 1e-3, "one solution")
    call succeeds(weft_solver_solve_arrays(solver, b, xs, results))
    call expect(all(results%converged) .and. maxval(abs(xs(:n, 1) - answer)) < 1e-3 .and. &
                maxval(abs(xs(:n, 2) + answer)) < 1e-3, "two solutions")
    call expect(maxval(abs(xs(n + 1, :) - 9)) <= 0, "the padding is left alone")
    call succeeds(weft_solver_precondition_arrays(solver, answer, z))
    call expect(maxval(abs([(2*dense(k, k), k=1, n)]*z - answer)) < 1e-3, "Jacobi")

    call weft_solver_destroy(solver)
    call weft_vector_destroy(v)
    call weft_vector_destroy(w)
    do k = 1, size(a)
      call weft_matrix_destroy(a(k))
    end do
  end subroutine

#undef TEST_NAME
#undef SCALAR
#undef SCALAR_TYPE
#undef INDEX_KIND
#undef UNIT
