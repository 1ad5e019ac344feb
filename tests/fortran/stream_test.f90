! The CPU ignores streams, so the linker diverts the module's calls to show which stream they are given.
module diverted_calls
  use, intrinsic :: iso_c_binding
  use graphsolve
  implicit none
  type(graphsolve_call) :: seen

contains

  integer(c_int) function enqueue(solver, b, b_type, x, x_type, how) bind(c, name="__wrap_graphsolve_enqueue_typed")
    type(c_ptr), value :: solver, b, x
    integer(c_int32_t), value :: b_type, x_type
    type(graphsolve_call), intent(in) :: how
    seen = how
    enqueue = graphsolve_ok
    if (c_associated(solver) .or. .not. c_associated(b, x) .or. b_type /= x_type) enqueue = graphsolve_input_error
  end function

  integer(c_int) function enqueue_update(solver, stream) bind(c, name="__wrap_graphsolve_enqueue_update")
    type(c_ptr), value :: solver, stream
    seen = graphsolve_call(stream)
    enqueue_update = merge(graphsolve_input_error, graphsolve_ok, c_associated(solver))
  end function

end module

program stream_test
  use diverted_calls
  implicit none
  type(graphsolve_solver) :: solver
  ! Only their addresses are used.
  integer(c_int), target :: own = 0, other = 0, x = 0

  solver%stream = c_loc(own)
  call expect_stream(solver%enqueue(c_loc(x), c_loc(x)), c_loc(own), "with no how")
  call expect_stream(solver%enqueue(c_loc(x), c_loc(x), graphsolve_call(c_loc(other))), c_loc(other), "named in how")
  call expect_stream(solver%enqueue(c_loc(x), c_loc(x), graphsolve_call(start_from_zero=1)), c_loc(own), "left out of how")
  if (seen%start_from_zero /= 1) error stop "the rest of how was dropped"
  seen = graphsolve_call()
  call expect_stream(solver%enqueue_update(), c_loc(own), "of enqueue_update")

contains

  subroutine expect_stream(code, stream, what)
    integer, intent(in) :: code
    type(c_ptr), intent(in) :: stream
    character(*), intent(in) :: what
    if (code /= graphsolve_ok .or. .not. c_associated(seen%stream, stream)) error stop "wrong stream " // what
  end subroutine

end program
