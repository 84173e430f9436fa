  ! Matrices from 1-based arrays, for the SCALAR and the INDEX_KIND that arrays.F90 has defined.

  ! Fills in the arrays' types and addresses, once they are seen to hold arrays%entries entries.
  ! `value` has `stored` of them.
  integer(c_int) function DESCRIBE(context, row, column, value, stored, arrays) result(status)
    type(weft_context), intent(in) :: context
    integer(INDEX_KIND), intent(in), contiguous, target :: row(:), column(:)
    SCALAR, intent(in), target :: value(*)
    integer(c_int64_t), intent(in) :: stored
    type(weft_arrays), intent(inout) :: arrays

    status = c_context_check_array(context, "column"//c_null_char, COUNT_OF(column), arrays%entries)
    if (status /= WEFT_OK) return
    status = c_context_check_array(context, "value"//c_null_char, stored, arrays%entries)
    arrays%type = SCALAR_TYPE
    arrays%index_type = INDEX_WIDTH
    if (COUNT_OF(row) > 0) arrays%row = c_loc(row)
    if (COUNT_OF(column) > 0) arrays%column = c_loc(column)
    arrays%value = address_of(value, stored)
  end function

  ! The last start tells the number of entries, so the other arrays may have room to spare.
  type(weft_arrays) function DESCRIBE_ROWS(cols, row_start) result(arrays)
    integer(INDEX_KIND), intent(in) :: cols, row_start(:)
    arrays%cols = cols
    if (COUNT_OF(row_start) == 0) return
    arrays%rows = COUNT_OF(row_start) - 1
    arrays%entries = row_start(arrays%rows + 1) - 1_c_int64_t
  end function

  integer(c_int) function CREATE_CSR(context, cols, row_start, column, value, matrix) &
      result(status)
    type(weft_context), intent(in) :: context
    integer(INDEX_KIND), intent(in) :: cols
    integer(INDEX_KIND), intent(in), contiguous, target :: row_start(:), column(:)
    SCALAR, intent(in), contiguous, target :: value(:)
    type(weft_matrix), intent(out) :: matrix
    type(weft_arrays) :: csr

    csr = DESCRIBE_ROWS(cols, row_start)
    status = DESCRIBE(context, row_start, column, value, COUNT_OF(value), csr)
    if (status == WEFT_OK) status = weft_matrix_create_csr(context, csr, matrix)
  end function

  integer(c_int) function CREATE_COO(context, rows, cols, row, column, value, matrix) &
      result(status)
    type(weft_context), intent(in) :: context
    integer(INDEX_KIND), intent(in) :: rows, cols
    integer(INDEX_KIND), intent(in), contiguous, target :: row(:), column(:)
    SCALAR, intent(in), contiguous, target :: value(:)
    type(weft_matrix), intent(out) :: matrix
    type(weft_arrays) :: coo

    coo = weft_arrays(rows=rows, cols=cols, entries=COUNT_OF(row))
    status = DESCRIBE(context, row, column, value, COUNT_OF(value), coo)
    if (status == WEFT_OK) status = weft_matrix_create_coo(context, coo, matrix)
  end function

  ! value(i, j, k) is in row i and column j of block k.
  integer(c_int) function CREATE_BSR(context, cols, row_start, column, value, matrix) &
      result(status)
    type(weft_context), intent(in) :: context
    integer(INDEX_KIND), intent(in) :: cols
    integer(INDEX_KIND), intent(in), contiguous, target :: row_start(:), column(:)
    SCALAR, intent(in), contiguous, target :: value(:, :, :)
    type(weft_matrix), intent(out) :: matrix
    type(weft_arrays) :: bsr
    integer(c_int64_t) :: sides(3)

    sides = shape(value, c_int64_t)
    status = c_context_check_array(context, "the shorter side of a block"//c_null_char, &
                                   minval(sides(:2)), max(1_c_int64_t, maxval(sides(:2))))
    if (status /= WEFT_OK) return
    bsr = DESCRIBE_ROWS(cols, row_start)
    status = DESCRIBE(context, row_start, column, value, sides(3), bsr)
    if (status /= WEFT_OK) return
    status = c_matrix_create_bsr(context, bsr, int(sides(1), c_int), .true._c_bool, matrix)
  end function

#undef INDEX_KIND
#undef INDEX_WIDTH
#undef DESCRIBE
#undef DESCRIBE_ROWS
#undef CREATE_CSR
#undef CREATE_COO
#undef CREATE_BSR
