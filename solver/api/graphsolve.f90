! The Fortran interface, over graphsolve.h. Every function returns a code; graphsolve_last_error says more.
module graphsolve
  use, intrinsic :: iso_c_binding
  implicit none
  private
  public :: graphsolve_unit_grid, graphsolve_last_error, graphsolve_status_name

  enum, bind(c)
    enumerator :: graphsolve_ok = 0, graphsolve_not_solved, graphsolve_input_error, graphsolve_machine_error
    enumerator :: graphsolve_out_of_memory, graphsolve_callback_error
  end enum
  public :: graphsolve_ok, graphsolve_not_solved, graphsolve_input_error, graphsolve_machine_error
  public :: graphsolve_out_of_memory, graphsolve_callback_error

  type, bind(c), public :: graphsolve_result
    integer(c_int32_t) :: status
    integer(c_int64_t) :: iterations
    real(c_double) :: relative_residual, rounding_floor, projected_out
  end type

  ! For arrays on the device. Host arrays can be passed to create as they are.
  type, bind(c), public :: graphsolve_csr
    integer(c_int64_t) :: rows
    type(c_ptr) :: offsets, columns, values
    integer(c_int64_t) :: most_nonzeros = 0
    integer(c_int32_t) :: offset_bytes = 4, column_bytes = 4, index_base = 1, null_space = 0
  end type

  type, bind(c), public :: graphsolve_coefficient
    real(c_double) :: constant = 0
    type(c_ptr) :: values = c_null_ptr
    integer(c_int64_t) :: strides(3) = 0
  end type

  type, bind(c), public :: graphsolve_boundary
    real(c_double) :: a = 1, b = 0
    type(graphsolve_coefficient) :: value = graphsolve_coefficient()
    integer(c_int32_t) :: is_periodic = 0
  end type

  type, bind(c), public :: graphsolve_grid
    integer(c_int32_t) :: dimensions = 0
    integer(c_int64_t) :: cells(3) = 0
    real(c_double) :: lower(3) = 0, upper(3) = 1
    type(graphsolve_coefficient) :: diffusion(3) = graphsolve_coefficient(1), reaction = graphsolve_coefficient()
    type(graphsolve_boundary) :: boundary(6) = graphsolve_boundary()
  end type

  type, bind(c), public :: graphsolve_operator
    integer(c_int64_t) :: rows
    type(c_funptr) :: apply
    type(c_ptr) :: context = c_null_ptr, diagonal = c_null_ptr
    integer(c_int32_t) :: has_constant_null_space = 0
  end type

  type, bind(c), public :: graphsolve_call
    type(c_ptr) :: stream = c_null_ptr
    integer(c_int64_t) :: b_strides(3) = 0, x_strides(3) = 0, b_size = 0, x_size = 0
    integer(c_int32_t) :: start_from_zero = 0, skip_prefetch = 0, prefetch_back = 0
  end type

  ! Options are YAML text in `options`, or a file named by `options_file`. Copies of a solver share its handle.
  type, public :: graphsolve_solver
    type(c_ptr) :: handle = c_null_ptr
  contains
    procedure, private :: create_csr, create_csr32, create_csr64, create_grid, create_operator
    procedure, private :: solve_arrays, solve_pointers, update_grid, update_values
    generic :: create => create_csr, create_csr32, create_csr64, create_grid, create_operator
    generic :: update => update_grid, update_values
    procedure :: solve => solve_arrays
    procedure :: solve_at => solve_pointers
    procedure :: set_options, enqueue, wait, destroy
  end type

  abstract interface
    integer(c_int) function c_create(solver, matrix, options, stream) bind(c)
      import
      type(c_ptr), intent(out) :: solver
      type(c_ptr), value :: matrix, options, stream
    end function
    integer(c_int) function c_make_options(options, text) bind(c)
      import
      type(c_ptr), intent(out) :: options
      character(kind=c_char), intent(in) :: text(*)
    end function
    integer(c_int) function c_change(solver, what, stream) bind(c)
      import
      type(c_ptr), value :: solver, what, stream
    end function
    subroutine c_free(handle) bind(c)
      import
      type(c_ptr), value :: handle
    end subroutine
  end interface
  procedure(c_create), bind(c, name="graphsolve_create_csr") :: c_create_csr
  procedure(c_create), bind(c, name="graphsolve_create_grid") :: c_create_grid
  procedure(c_create), bind(c, name="graphsolve_create_operator") :: c_create_operator
  procedure(c_make_options), bind(c, name="graphsolve_options_parse") :: c_parse_options
  procedure(c_make_options), bind(c, name="graphsolve_options_load") :: c_load_options
  procedure(c_change), bind(c, name="graphsolve_update_grid") :: c_update_grid
  procedure(c_change), bind(c, name="graphsolve_set_options") :: c_set_options
  procedure(c_free), bind(c, name="graphsolve_options_destroy") :: c_destroy_options
  procedure(c_free), bind(c, name="graphsolve_destroy") :: c_destroy

  interface
    integer(c_int) function c_update_values(solver, values, count, stream) bind(c, name="graphsolve_update_values")
      import
      type(c_ptr), value :: solver, stream
      real(c_double), intent(in) :: values(*)
      integer(c_int64_t), value :: count
    end function
    integer(c_int) function c_solve(solver, b, x, how, outcome) bind(c, name="graphsolve_solve")
      import
      type(c_ptr), value :: solver, b, x
      type(graphsolve_call), intent(in), optional :: how
      type(graphsolve_result), intent(out), optional :: outcome
    end function
    integer(c_int) function c_enqueue(solver, b, x, how) bind(c, name="graphsolve_enqueue")
      import
      type(c_ptr), value :: solver, b, x
      type(graphsolve_call), intent(in), optional :: how
    end function
    integer(c_int) function c_wait(solver, stream, outcome) bind(c, name="graphsolve_wait")
      import
      type(c_ptr), value :: solver, stream
      type(graphsolve_result), intent(out), optional :: outcome
    end function
    type(c_ptr) function c_last_error() bind(c, name="graphsolve_last_error")
      import
    end function
    type(c_ptr) function c_status_name(status) bind(c, name="graphsolve_status_name")
      import
      integer(c_int32_t), value :: status
    end function
    integer(c_size_t) function c_length(text) bind(c, name="strlen")
      import
      type(c_ptr), value :: text
    end function
  end interface

contains

  ! The unit box with diffusion 1 and u = 0 on its walls. Arrays on it are shaped as `cells`.
  type(graphsolve_grid) function graphsolve_unit_grid(cells) result(grid)
    integer, intent(in) :: cells(:)
    grid%dimensions = size(cells)
    grid%cells(:min(3, size(cells))) = cells(:min(3, size(cells)))
  end function

  function graphsolve_last_error() result(text)
    character(:), allocatable :: text
    call from_c(c_last_error(), text)
  end function

  function graphsolve_status_name(status) result(text)
    integer(c_int32_t), intent(in) :: status
    character(:), allocatable :: text
    call from_c(c_status_name(status), text)
  end function

  integer function create_csr(self, matrix, options, options_file) result(code)
    class(graphsolve_solver), intent(inout) :: self
    type(graphsolve_csr), intent(in), target :: matrix
    character(*), intent(in), optional :: options, options_file
    code = create_with(self, c_create_csr, c_loc(matrix), options, options_file)
  end function

  ! One-based.
  integer function create_csr32(self, offsets, columns, values, options, options_file) result(code)
    class(graphsolve_solver), intent(inout) :: self
    integer(c_int32_t), intent(in), contiguous, target :: offsets(:), columns(:)
    real(c_double), intent(in), contiguous, target :: values(:)
    character(*), intent(in), optional :: options, options_file
    code = create_csr(self, graphsolve_csr(size(offsets) - 1, c_loc(offsets), c_loc(columns), c_loc(values), &
                                           min(size(columns), size(values))), options, options_file)
  end function

  integer function create_csr64(self, offsets, columns, values, options, options_file) result(code)
    class(graphsolve_solver), intent(inout) :: self
    integer(c_int64_t), intent(in), contiguous, target :: offsets(:), columns(:)
    real(c_double), intent(in), contiguous, target :: values(:)
    character(*), intent(in), optional :: options, options_file
    code = create_csr(self, graphsolve_csr(size(offsets) - 1, c_loc(offsets), c_loc(columns), c_loc(values), &
                                           min(size(columns), size(values)), 8, 8), options, options_file)
  end function

  integer function create_grid(self, grid, options, options_file) result(code)
    class(graphsolve_solver), intent(inout) :: self
    type(graphsolve_grid), intent(in), target :: grid
    character(*), intent(in), optional :: options, options_file
    code = create_with(self, c_create_grid, c_loc(grid), options, options_file)
  end function

  integer function create_operator(self, matrix, options, options_file) result(code)
    class(graphsolve_solver), intent(inout) :: self
    type(graphsolve_operator), intent(in), target :: matrix
    character(*), intent(in), optional :: options, options_file
    code = create_with(self, c_create_operator, c_loc(matrix), options, options_file)
  end function

  integer function update_grid(self, grid) result(code)
    class(graphsolve_solver), intent(inout) :: self
    type(graphsolve_grid), intent(in), target :: grid
    code = c_update_grid(self%handle, c_loc(grid), c_null_ptr)
  end function

  integer function update_values(self, values) result(code)
    class(graphsolve_solver), intent(inout) :: self
    real(c_double), intent(in) :: values(:)
    code = c_update_values(self%handle, values, size(values, kind=c_int64_t), c_null_ptr)
  end function

  integer function set_options(self, options, options_file) result(code)
    class(graphsolve_solver), intent(inout) :: self
    character(*), intent(in), optional :: options, options_file
    type(c_ptr) :: parsed
    code = make_options(parsed, options, options_file)
    if (code == graphsolve_ok) code = c_set_options(self%handle, parsed, c_null_ptr)
    call c_destroy_options(parsed)
  end function

  ! Host arrays of any rank. Sections, such as the inside of ghost cells, work too.
  integer function solve_arrays(self, b, x, outcome, start_from_zero) result(code)
    class(graphsolve_solver), intent(inout) :: self
    real(c_double), intent(in), contiguous, target :: b(..)
    real(c_double), intent(inout), contiguous, target :: x(..)
    type(graphsolve_result), intent(out), optional :: outcome
    logical, intent(in), optional :: start_from_zero
    type(graphsolve_call) :: how
    ! A size of 0 would mean unknown, so an empty array counts as one that is too large.
    how%b_size = merge(size(b, kind=c_int64_t), huge(how%b_size), size(b) > 0)
    how%x_size = merge(size(x, kind=c_int64_t), huge(how%x_size), size(x) > 0)
    if (present(start_from_zero)) how%start_from_zero = merge(1, 0, start_from_zero)
    code = c_solve(self%handle, c_loc(b), c_loc(x), how, outcome)
  end function

  integer function solve_pointers(self, b, x, outcome, how) result(code)
    class(graphsolve_solver), intent(inout) :: self
    type(c_ptr), intent(in) :: b, x
    type(graphsolve_result), intent(out), optional :: outcome
    type(graphsolve_call), intent(in), optional :: how
    code = c_solve(self%handle, b, x, how, outcome)
  end function

  integer function enqueue(self, b, x, how) result(code)
    class(graphsolve_solver), intent(inout) :: self
    type(c_ptr), intent(in) :: b, x
    type(graphsolve_call), intent(in), optional :: how
    code = c_enqueue(self%handle, b, x, how)
  end function

  integer function wait(self, outcome, stream) result(code)
    class(graphsolve_solver), intent(inout) :: self
    type(graphsolve_result), intent(out), optional :: outcome
    type(c_ptr), intent(in), optional :: stream
    type(c_ptr) :: on
    on = c_null_ptr
    if (present(stream)) on = stream
    code = c_wait(self%handle, on, outcome)
  end function

  subroutine destroy(self)
    class(graphsolve_solver), intent(inout) :: self
    call c_destroy(self%handle)
    self%handle = c_null_ptr
  end subroutine

  integer function create_with(self, create, matrix, options, options_file) result(code)
    class(graphsolve_solver), intent(inout) :: self
    procedure(c_create) :: create
    type(c_ptr), intent(in) :: matrix
    character(*), intent(in), optional :: options, options_file
    type(c_ptr) :: parsed
    call destroy(self)
    code = make_options(parsed, options, options_file)
    if (code == graphsolve_ok) code = create(self%handle, matrix, parsed, c_null_ptr)
    call c_destroy_options(parsed)
  end function

  integer function make_options(parsed, options, options_file) result(code)
    type(c_ptr), intent(out) :: parsed
    character(*), intent(in), optional :: options, options_file
    parsed = c_null_ptr
    code = graphsolve_ok
    if (present(options_file)) then
      code = c_load_options(parsed, trim(options_file) // c_null_char)
    else if (present(options)) then
      code = c_parse_options(parsed, trim(options) // c_null_char)
    end if
  end function

  subroutine from_c(pointer, text)
    type(c_ptr), intent(in) :: pointer
    character(:), allocatable, intent(out) :: text
    character(kind=c_char), pointer :: letters(:)
    integer :: n
    call c_f_pointer(pointer, letters, [c_length(pointer)])
    allocate (character(size(letters)) :: text)
    do n = 1, size(letters)
      text(n:n) = letters(n)
    end do
  end subroutine

end module
