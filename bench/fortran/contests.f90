    ! The body of a routine that has declared the arrays, with values of `scalar_type`.
    integer(c_int), intent(in) :: scalar_type
    integer :: task, turn, language
    integer(int64) :: began, ended, rate

    allocate (value(size(given)), b(rows, columns), x(2*rows, columns))
    value(:) = real(given, kind(value))
    b(:, :) = spread([(mod(turn, 101)/50.0 - 0.9, turn=1, int(rows))], 2, columns)
    csr = weft_arrays(rows, rows, size(value), c_loc(start), c_loc(column), c_loc(value), &
                      scalar_type, WEFT_INT64)
    coo = csr
    coo%row = c_loc(row)
    call require(weft_matrix_create_csr(context, csr, a))
    call require(weft_solver_create(a, options, solver))
    call require(weft_vector_create(context, scalar_type, rows, v))
    blocks(1:1, 1:1, 1:size(value)) => value
    x_whole(1:rows, 1:columns) => x

    do task = 1, size(titles)
      do turn = 1, turns
        do language = in_c, in_fortran
          call system_clock(began, rate)
          if (language == in_c) then
            call require(run_in_c(task, c_loc(value), c_loc(b), c_loc(x)))
          else
            select case (titles(task))
            case ("create from CSR")
              call require(weft_matrix_create_csr(context, rows, start, column, value, made))
            case ("create from COO")
              call require(weft_matrix_create_coo(context, rows, rows, row, column, value, made))
            case ("create from BSR")
              call require(weft_matrix_create_bsr(context, rows, start, column, blocks, made))
            case ("set values")
              call require(weft_matrix_set_values(a, value))
            case ("get CSR")
              call require(weft_matrix_get_csr(a, got_start, got_column, got_value))
            case ("set vector")
              call require(weft_vector_set(v, b(:, 1)))
            case ("get vector")
              call require(weft_vector_get(v, x(:, 1)))
            case ("precondition")
              call require(weft_solver_precondition_arrays(solver, b(:, 1), x(:, 1)))
            case ("solve")
              call require(weft_solver_solve_arrays(solver, b(:, 1), x(:, 1), results(1)))
            case ("solve, strided x")
              call require(weft_solver_solve_arrays(solver, b(:, 1), x(::2, 1), results(1)))
            case ("solve 4")
              call require(weft_solver_solve_arrays(solver, b, x_whole, results))
            end select
          end if
          call weft_matrix_destroy(made)
          call system_clock(ended)
          associate (least => ms(language, scalar_type, task))
            least = min(least, 1d3*real(ended - began, c_double)/real(rate, c_double))
          end associate
        end do
      end do
    end do
    call weft_vector_destroy(v)
    call weft_solver_destroy(solver)
    call weft_matrix_destroy(a)
