! Solves a small matrix from one-based CSR arrays, then Poisson's equation inside ghost cells.
program poisson
  use, intrinsic :: iso_c_binding, only: c_double
  use graphsolve
  implicit none
  integer, parameter :: n = 64
  real(c_double), parameter :: pi = acos(-1.0_c_double), values(7) = [2, -1, -1, 2, -1, -1, 2], b(3) = [0, 0, 4]
  type(graphsolve_solver) :: solver
  type(graphsolve_result) :: outcome
  real(c_double) :: x(3), exact(n, n), u(0:n + 1, 0:n + 1)
  integer :: i, j

  call check(solver%create([1, 3, 6, 8], [1, 2, 1, 2, 3, 2, 3], values))
  call check(solver%solve(b, x, start_from_zero=.true.))
  if (maxval(abs(x - [1, 2, 3])) > 1e-9) error stop "wrong x"
  call check(solver%update(2*values))
  call check(solver%solve(b, x))
  if (maxval(abs(2*x - [1, 2, 3])) > 1e-9) error stop "wrong x for the new values"
  if (solver%solve(b(:2), x) /= graphsolve_input_error) error stop "a short b was accepted"

  do concurrent(i=1:n, j=1:n)
    exact(i, j) = sin(pi*(i - 0.5)/n)*sin(2*pi*(j - 0.5)/n)
  end do
  u = 0
  call check(solver%create(graphsolve_unit_grid([n, n]), "solver: {rtol: 1e-10}"))
  associate (inside => u(1:n, 1:n))
    call check(solver%solve(5*pi**2*exact, inside, outcome))
  end associate
  if (solver%solve(reshape(exact, [2*n, n/2]), u(1:n, 1:n)) /= graphsolve_input_error) error stop "a wrong shape was accepted"
  print "(a, ' in ', i0, ' iterations; max error ', es8.2)", graphsolve_status_name(outcome%status), &
    outcome%iterations, maxval(abs(u(1:n, 1:n) - exact))
  if (maxval(abs(u(1:n, 1:n) - exact)) > 1e-3) error stop "wrong u"
  call solver%destroy()

contains

  subroutine check(code)
    integer, intent(in) :: code
    if (code /= graphsolve_ok) error stop graphsolve_last_error()
  end subroutine

end program
