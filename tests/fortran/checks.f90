! The assertions of the Fortran tests. The first that fails ends the program.
module checks
  use, intrinsic :: iso_fortran_env, only: error_unit
  use weft
  implicit none
  private
  public :: expect, succeeds, is_refused

contains

  subroutine expect(condition, what)
    logical, intent(in) :: condition
    character(*), intent(in) :: what
    if (condition) return
    write (error_unit, '(2a)') "failed: ", what
    error stop 1
  end subroutine

  subroutine succeeds(status)
    integer, intent(in) :: status
    call expect(status == WEFT_OK, weft_error_message())
  end subroutine

  subroutine is_refused(status, words)
    integer, intent(in) :: status
    character(*), intent(in) :: words
    call expect(status == WEFT_BAD_ARGUMENT, "a refusal with '"//words//"'")
    call expect(index(weft_error_message(), words) > 0, "'"//words//"' in: "//weft_error_message())
  end subroutine
end module
