! Uses the Fortran module as a program would. The argument names the case.
program module_test
  use, intrinsic :: iso_c_binding
  use graphsolve
  implicit none
  ! On the CPU, host arrays can stand in for those of a device.
  character(*), parameter :: on_cpu = "execution: {device: cpu, threads: 1}" // new_line("a")
  character(*), parameter :: tight = "solver: {rtol: 1e-11}"
  ! tridiag(-1, 2, -1), for which small_b gives small_x.
  integer(c_int32_t), target :: offsets(4) = [1, 3, 6, 8], columns(7) = [1, 2, 1, 2, 3, 2, 3]
  real(c_double), parameter :: small_values(7) = [2, -1, -1, 2, -1, -1, 2]
  real(c_double), parameter :: small_b(3) = [0, 0, 4], small_x(3) = [1, 2, 3]
  type(graphsolve_solver) :: solver
  type(graphsolve_result) :: outcome
  character(32) :: name

  call get_command_argument(1, name)
  select case (name)
  case ("grid_update")
    call grid_update()
  case ("csr_update")
    call csr_update()
  case ("copied_values")
    call copied_values()
  case ("real32_arrays")
    call real32_arrays()
  case ("real32_pointers")
    call real32_pointers()
  case ("precondition")
    call precondition()
  case ("extrapolation")
    call extrapolation()
  case ("csr_shapes")
    call csr_shapes()
  case ("rough_grid")
    call rough_grid()
  case default
    error stop "no such case"
  end select
  call solver%destroy()

contains

  ! Each row is a rod of stretched cells from u = 0 to a fixed cell. In the second, a solid seals off the middle.
  subroutine rough_grid()
    real(c_double), target :: edges(6) = [0, 2, 4, 8, 10, 22], solid(5, 2), fixed(5, 2)
    real(c_float), target :: kx(0:7, 0:3)
    real(c_double) :: b(5, 2), u(5, 2)
    type(graphsolve_rough) :: rough
    integer(c_int64_t) :: regions
    kx = -1
    kx(1:6, 1:2) = 3
    solid = 0
    solid([2, 4], 2) = 1
    fixed = 0
    fixed(5, :) = 1
    b = 0
    u = 0
    rough%edges(1) = c_loc(edges)
    rough%has_face_diffusion = 1
    rough%face_diffusion(1) = graphsolve_field(values=c_loc(kx(1, 1)), type=graphsolve_float32, strides=[1, 8, 0])
    rough%solid%values = c_loc(solid)
    rough%fixed_where%values = c_loc(fixed)
    rough%fixed_value%constant = 16
    call check(solver%create(graphsolve_unit_grid([5, 2]), on_cpu // tight, rough=rough))
    call check(solver%solve(b, u))
    call check(solver%sealed_regions(regions))
    if (regions /= 1 .or. maxval(abs(reshape(u, [10]) - [1, 3, 6, 9, 16, 0, 0, 0, 0, 16])) > 1e-8) error stop "wrong rods"
    rough%fixed_value%constant = 32
    call check(solver%update(graphsolve_unit_grid([5, 2]), rough=rough))
    call check(solver%solve(b, u))
    if (abs(u(3, 1) - 12) > 1e-8) error stop "the update was lost"
  end subroutine

  ! Heat flows from a wall at u = g to one at u = 0, through two layers. The diffusion is real32 inside ghost cells.
  subroutine grid_update()
    integer, parameter :: nx = 8, ny = 6
    real(c_float), target :: k(0:nx + 1, 0:ny + 1)
    real(c_double), target :: g(ny), b(nx, ny), u(nx, ny)
    type(graphsolve_grid) :: grid
    type(graphsolve_grid_floats) :: floats
    k = -1
    k(1:nx, 1:ny) = 1
    g = 1
    b = 0
    u = 0
    grid = graphsolve_unit_grid([nx, ny])
    grid%diffusion = graphsolve_coefficient(strides=[1, nx + 2, 0])
    floats%diffusion = c_loc(k(1, 1))
    grid%boundary(1)%value%values = c_loc(g)
    grid%boundary(3:4)%is_periodic = 1
    call check(solver%create(grid, on_cpu // tight, floats=floats))
    call check(solver%solve(b, u))
    call expect(abs((u(1, 1) - u(2, 1))*nx - 1) < 1e-8, "the flux through one layer")

    k(nx/2 + 1:nx, 1:ny) = 3
    g = 2
    call check(solver%enqueue_update())
    call check(solver%enqueue(c_loc(b), c_loc(u)))
    call check(solver%wait())
    call expect(abs((u(1, 1) - u(2, 1))*nx - 3) < 1e-8, "the flux through two layers")

    k(4, 5) = -1
    u = 7
    call check(solver%enqueue_update())
    call expect(solver%solve(b, u, outcome) == graphsolve_not_solved, "a negative diffusion fails")
    call expect(outcome%status == graphsolve_bad_matrix, "the status is bad_matrix")
    call expect(graphsolve_status_name(outcome%status) == "bad_matrix", "the status has its name")
    call expect(index(graphsolve_last_error(), "cell (3, 4)") > 0, "the cell is named")
    call expect(maxval(abs(u - 7)) <= 0, "u is left alone")

    k(1:nx, 1:ny) = 5
    call check(solver%update(grid, floats))
    call check(solver%solve(b, u))
    call expect(abs((u(1, 1) - u(2, 1))*nx - 2) < 1e-8, "an update recovers")
  end subroutine

  subroutine csr_update()
    real(c_double), target :: values(7)
    real(c_float), target :: floats(7)
    values = small_values
    call check(solver%create(graphsolve_csr(3, c_loc(offsets), c_loc(columns), c_loc(values)), on_cpu // tight))
    values = 2*small_values
    call check(solver%enqueue_update())
    call expect_solution(small_x/2, "new doubles")

    floats = real(4*small_values, c_float)
    call check(solver%update(c_loc(floats), value_type=graphsolve_float32))
    call expect_solution(small_x/4, "floats in place of doubles")
    floats = 2*floats
    call check(solver%enqueue_update())
    call expect_solution(small_x/8, "new floats")

    floats = 2*floats
    call check(solver%update(graphsolve_csr(3, c_loc(offsets), c_loc(columns), c_loc(floats)), graphsolve_float32))
    call expect_solution(small_x/16, "a new matrix of floats")
    call check(solver%create(graphsolve_csr(3, c_loc(offsets), c_loc(columns), c_loc(floats)), on_cpu // tight, &
                             value_type=graphsolve_float32))
    call expect_solution(small_x/16, "a new solver for floats")
    call expect(solver%update(c_loc(floats), value_type=7) == graphsolve_input_error, "an unknown type is refused")
  end subroutine

  subroutine copied_values()
    real(c_double), target :: values(7)
    type(graphsolve_solver) :: copy
    call check(solver%create(offsets, columns, small_values, on_cpu // tight))
    call expect(solver%enqueue_update() == graphsolve_input_error, "the values of create are not read again")
    call expect(index(graphsolve_last_error(), "c_loc") > 0, "the way out is named")

    values = small_values
    call check(solver%update(c_loc(values)))
    values = 2*small_values
    call check(solver%enqueue_update())
    call expect_solution(small_x/2, "the caller's own values")

    copy = solver
    call check(solver%update(4*small_values))
    call expect(solver%enqueue_update() == graphsolve_input_error, "a temporary is not read again")
    call expect(copy%enqueue_update() == graphsolve_input_error, "nor by a copy of the solver")
    call expect_solution(small_x/4, "the values of the temporary")
  end subroutine

  subroutine real32_arrays()
    integer, parameter :: n = 6
    real(c_float) :: x(3), flat(0:n + 1, 0:n + 1), box(0:n + 1, 0:n + 1, 0:n + 1), ones(n, n, n)
    real(c_double) :: flat64(n, n), box64(n, n, n)
    call check(solver%create(offsets, columns, real(small_values, c_float), tight))
    call check(solver%solve(real(small_b, c_float), x, start_from_zero=.true.))
    call expect(maxval(abs(x - small_x)) < 1e-6, "a vector")
    call check(solver%update(real(2*small_values, c_float)))
    call check(solver%solve(real(small_b, c_float), x))
    call expect(maxval(abs(2*x - small_x)) < 1e-6, "new values")

    ones = 1
    flat = 7
    call check(solver%create(graphsolve_unit_grid([n, n]), tight))
    call check(solver%solve(real(ones(:, :, 1), c_double), flat64, start_from_zero=.true.))
    associate (inside => flat(1:n, 1:n))
      call check(solver%solve(ones(:, 1, :), inside, outcome))
    end associate
    call expect(outcome%status == graphsolve_rounding_limit, "only the rounding misses the tolerance")
    call expect(maxval(abs(flat(1:n, 1:n) - flat64)) < 1e-7, "a section with two axes")
    call expect(count(flat > 6) == (n + 2)**2 - n**2, "its ghost cells")

    box = 7
    call check(solver%create(graphsolve_unit_grid([n, n, n]), tight))
    call check(solver%solve(real(ones, c_double), box64, start_from_zero=.true.))
    call check(solver%solve(ones, box(1:n, 1:n, 1:n)))
    call expect(maxval(abs(box(1:n, 1:n, 1:n) - box64)) < 1e-7, "a section with three axes")
    call expect(count(box > 6) == (n + 2)**3 - n**3, "its ghost cells")
  end subroutine

  subroutine real32_pointers()
    real(c_float), target :: b32(3), x32(3)
    real(c_double), target :: b(3), x(3)
    b = small_b
    b32 = real(small_b, c_float)
    x = 0
    x32 = 0
    call check(solver%create(offsets, columns, small_values, on_cpu // tight))
    call check(solver%solve(c_loc(b32), c_loc(x), b_type=graphsolve_float32))
    call expect(maxval(abs(x - small_x)) < 1e-9, "real32 b with real64 x")
    call check(solver%prepare(c_loc(b), c_loc(x32), x_type=graphsolve_float32))
    call check(solver%enqueue(c_loc(b), c_loc(x32), x_type=graphsolve_float32))
    call check(solver%wait())
    call expect(maxval(abs(x32 - small_x)) < 1e-6, "real64 b with real32 x")
  end subroutine

  subroutine precondition()
    real(c_double), target :: r(3), z(3)
    real(c_float), target :: z32(3)
    r = [2, 4, 6]
    call check(solver%create(offsets, columns, small_values, on_cpu // "solver: {method: cg, preconditioner: jacobi}"))
    call check(solver%precondition(c_loc(r), c_loc(z)))
    call expect(maxval(abs(z - r/2)) <= 0, "Jacobi divides by the diagonal")
    call check(solver%precondition(c_loc(r), c_loc(z32), z_type=graphsolve_float32))
    call expect(maxval(abs(z32 - r/2)) <= 0, "into real32 too")
  end subroutine

  subroutine extrapolation()
    integer, parameter :: n = 24
    real(c_double) :: b(n, n), u(n, n)
    integer(c_int64_t) :: iterations(0:1)
    integer :: order, step, i, j
    iterations = 0
    do order = 0, 1
      call check(solver%create(graphsolve_unit_grid([n, n]), "solver: {extrapolation: " // merge("2", "0", order > 0) // "}"))
      u = 0
      do step = 1, 10
        do concurrent(i=1:n, j=1:n)
          b(i, j) = exp(-((i - 9 - 0.002_c_double*step)**2 + (j - 12)**2)/16)
        end do
        call check(solver%solve(b, u, outcome))
        if (step > 4) iterations(order) = iterations(order) + outcome%iterations
      end do
    end do
    call expect(iterations(0) > 0 .and. 10*iterations(1) <= 6*iterations(0), "extrapolation saves iterations")
  end subroutine

  ! A CSR solver has one axis, but takes sections of any shape, since those are packed.
  subroutine csr_shapes()
    real(c_double), target :: b(2, 2), x(0:3, 0:3)
    real(c_double), parameter :: diagonal(4) = [1, 2, 4, 8]
    b = 8
    x = -1
    call check(solver%create([1, 2, 3, 4, 5], [1, 2, 3, 4], diagonal, on_cpu // tight))
    call check(solver%solve(b, x(1:2, 1:2)))
    call expect(maxval(abs(reshape(x(1:2, 1:2), [4]) - 8/diagonal)) < 1e-9, "a section")
    call expect(count(x < 0) == 12, "its ghost cells")
    x = -1
    call expect(solver%solve(c_loc(b), c_loc(x(1, 1)), how=graphsolve_call(x_strides=[1, 3, 0])) == graphsolve_input_error, &
                "strides for a second axis are refused")
    call expect(all(x < 0), "nothing is written then")
  end subroutine

  subroutine expect_solution(expected, what)
    real(c_double), intent(in) :: expected(3)
    character(*), intent(in) :: what
    real(c_double) :: x(3)
    call check(solver%solve(small_b, x, start_from_zero=.true.))
    call expect(maxval(abs(x - expected)) < 1e-9, what)
  end subroutine

  subroutine expect(holds, what)
    logical, intent(in) :: holds
    character(*), intent(in) :: what
    if (.not. holds) error stop "failed: " // what
  end subroutine

  subroutine check(code)
    integer, intent(in) :: code
    if (code /= graphsolve_ok) error stop graphsolve_last_error()
  end subroutine

end program
