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
  enum, bind(c)
    enumerator :: graphsolve_converged = 0, graphsolve_rounding_limit, graphsolve_max_iterations, graphsolve_stagnated
    enumerator :: graphsolve_breakdown, graphsolve_indefinite, graphsolve_diverged, graphsolve_not_finite
    enumerator :: graphsolve_interrupted, graphsolve_refinement_limit, graphsolve_stale_graph, graphsolve_not_run
    enumerator :: graphsolve_bad_matrix
  end enum
  enum, bind(c)
    enumerator :: graphsolve_refresh = 0, graphsolve_keep, graphsolve_rebuild
  end enum
  ! What a c_ptr points to. Where a type is left out, it is graphsolve_float64.
  enum, bind(c)
    enumerator :: graphsolve_float64 = 0, graphsolve_float32
  end enum
  enum, bind(c)
    enumerator :: graphsolve_cartesian = 0, graphsolve_cylindrical
  end enum
  public :: graphsolve_cartesian, graphsolve_cylindrical
  public :: graphsolve_float64, graphsolve_float32, graphsolve_bad_matrix
  public :: graphsolve_refresh, graphsolve_keep, graphsolve_rebuild
  public :: graphsolve_converged, graphsolve_rounding_limit, graphsolve_max_iterations, graphsolve_stagnated
  public :: graphsolve_breakdown, graphsolve_indefinite, graphsolve_diverged, graphsolve_not_finite
  public :: graphsolve_interrupted, graphsolve_refinement_limit, graphsolve_stale_graph, graphsolve_not_run
  public :: graphsolve_ok, graphsolve_not_solved, graphsolve_input_error, graphsolve_machine_error
  public :: graphsolve_out_of_memory, graphsolve_callback_error

  type, bind(c), public :: graphsolve_result
    integer(c_int32_t) :: status
    integer(c_int64_t) :: iterations
    real(c_double) :: relative_residual, rounding_floor, projected_out, scaled_residual
  end type

  ! Arrays on the device and enqueue_update need this type. Other host arrays can be passed to create as they are.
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

  ! A grid's real32 arrays. Each that is set replaces that coefficient's values, and takes its strides.
  type, bind(c), public :: graphsolve_grid_floats
    type(c_ptr) :: diffusion(3) = c_null_ptr, reaction = c_null_ptr, boundary(6) = c_null_ptr
  end type

  ! One number, or an array of either type.
  type, bind(c), public :: graphsolve_field
    real(c_double) :: constant = 0
    type(c_ptr) :: values = c_null_ptr
    integer(c_int32_t) :: type = graphsolve_float64
    integer(c_int64_t) :: strides(3) = 0
  end type

  ! What makes a grid rough. The edges are real64 on the host, one more than the axis has cells.
  type, bind(c), public :: graphsolve_rough
    type(c_ptr) :: edges(3) = c_null_ptr
    integer(c_int32_t) :: coordinates = graphsolve_cartesian, has_face_diffusion = 0
    type(graphsolve_field) :: face_diffusion(3) = graphsolve_field(), solid = graphsolve_field()
    type(graphsolve_field) :: fixed_where = graphsolve_field(), fixed_value = graphsolve_field()
    type(graphsolve_field) :: boundary_a(6) = graphsolve_field(), boundary_b(6) = graphsolve_field()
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

  ! The module graphsolve_mpi fills this in.
  type, bind(c), public :: graphsolve_ranks
    integer(c_int32_t) :: rank = 0, count = 0
    integer(c_intptr_t) :: handle = 0
    type(c_funptr) :: calls(4) = c_null_funptr
  end type

  ! The part of a grid that one of several ranks owns: its first cell, counting from 0, and how many there are.
  type, bind(c), public :: graphsolve_box
    integer(c_int64_t) :: first(3) = 0, cells(3) = 0
  end type

  ! Options are YAML text in `options`, or a file named by `options_file`. Copies of a solver share its handle.
  type, public :: graphsolve_solver
    type(c_ptr) :: handle = c_null_ptr
    ! The cudaStream_t of every call whose graphsolve_call does not name another.
    type(c_ptr) :: stream = c_null_ptr
    ! For several ranks, set these before create. A matrix needs no box.
    type(graphsolve_ranks) :: ranks = graphsolve_ranks()
    type(graphsolve_box) :: box = graphsolve_box()
    ! The counts are zero unless the matrix is a grid.
    integer(c_int64_t), private :: cells(3) = 0
    ! Whether the CSR values came from a copy that is gone. It is shared, as the handle is.
    logical, pointer, private :: values_are_gone => null()
  contains
    procedure, private :: create_csr, create_csr32, create_csr64, create_grid, create_operator
    procedure, private :: create_csr32_f32, create_csr64_f32
    procedure, private :: solve_1d, solve_2d, solve_3d, solve_1d_f32, solve_2d_f32, solve_3d_f32, solve_pointers
    procedure, private :: update_csr, update_grid, update_values, update_values_f32, update_values_at
    generic :: create => create_csr, create_csr32, create_csr64, create_csr32_f32, create_csr64_f32, create_grid, &
      create_operator
    generic :: update => update_csr, update_grid, update_values, update_values_f32, update_values_at
    generic :: solve => solve_1d, solve_2d, solve_3d, solve_1d_f32, solve_2d_f32, solve_3d_f32, solve_pointers
    procedure :: set_options, prepare, enqueue, enqueue_update, precondition, wait, device_result, sealed_regions, destroy
  end type

  ! Each interface has its own body: through a shared abstract one, gfortran 12 loses `value` after the first call.
  interface
    integer(c_int) function c_create_csr(solver, matrix, floats, options, stream) &
        bind(c, name="graphsolve_create_csr_f32")
      import
      type(c_ptr), intent(out) :: solver
      type(c_ptr), value :: matrix, floats, options, stream
    end function
    integer(c_int) function c_create_grid(solver, matrix, floats, rough, options, stream) &
        bind(c, name="graphsolve_create_rough_grid")
      import
      type(c_ptr), intent(out) :: solver
      type(c_ptr), value :: matrix, floats, options, stream
      type(graphsolve_rough), intent(in), optional :: rough
    end function
    integer(c_int) function c_create_shared_csr(solver, ranks, matrix, floats, options, stream) &
        bind(c, name="graphsolve_create_shared_csr")
      import
      type(c_ptr), intent(out) :: solver
      type(graphsolve_ranks), intent(in) :: ranks
      type(c_ptr), value :: matrix, floats, options, stream
    end function
    integer(c_int) function c_create_shared_grid(solver, ranks, matrix, floats, rough, box, options, stream) &
        bind(c, name="graphsolve_create_shared_grid")
      import
      type(c_ptr), intent(out) :: solver
      type(graphsolve_ranks), intent(in) :: ranks
      type(c_ptr), value :: matrix, floats, options, stream
      type(graphsolve_rough), intent(in), optional :: rough
      type(graphsolve_box), intent(in) :: box
    end function
    integer(c_int) function c_agree(ranks, code) bind(c, name="graphsolve_agree")
      import
      type(graphsolve_ranks), intent(in) :: ranks
      integer(c_int32_t), value :: code
    end function
    integer(c_int) function c_parse_options(options, text) bind(c, name="graphsolve_options_parse")
      import
      type(c_ptr), intent(out) :: options
      character(kind=c_char), intent(in) :: text(*)
    end function
    integer(c_int) function c_load_options(options, text) bind(c, name="graphsolve_options_load")
      import
      type(c_ptr), intent(out) :: options
      character(kind=c_char), intent(in) :: text(*)
    end function
    integer(c_int) function c_enqueue(solver, b, b_type, x, x_type, how) bind(c, name="graphsolve_enqueue_typed")
      import
      type(c_ptr), value :: solver, b, x
      integer(c_int32_t), value :: b_type, x_type
      type(graphsolve_call), intent(in) :: how
    end function
    integer(c_int) function c_prepare(solver, b, b_type, x, x_type, how) bind(c, name="graphsolve_prepare_typed")
      import
      type(c_ptr), value :: solver, b, x
      integer(c_int32_t), value :: b_type, x_type
      type(graphsolve_call), intent(in) :: how
    end function
    integer(c_int) function c_precondition(solver, b, b_type, x, x_type, how) &
        bind(c, name="graphsolve_precondition_typed")
      import
      type(c_ptr), value :: solver, b, x
      integer(c_int32_t), value :: b_type, x_type
      type(graphsolve_call), intent(in) :: how
    end function
    integer(c_int) function c_update_csr(solver, matrix, floats, stream) bind(c, name="graphsolve_update_csr_f32")
      import
      type(c_ptr), value :: solver, matrix, floats, stream
    end function
    integer(c_int) function c_update_grid(solver, matrix, floats, rough, stream) &
        bind(c, name="graphsolve_update_rough_grid")
      import
      type(c_ptr), value :: solver, matrix, floats, stream
      type(graphsolve_rough), intent(in), optional :: rough
    end function
    integer(c_int) function c_sealed_regions(solver, stream, count) bind(c, name="graphsolve_sealed_regions")
      import
      type(c_ptr), value :: solver, stream
      integer(c_int64_t), intent(out) :: count
    end function
    integer(c_int) function c_update_values(solver, values, count, reuse, stream) &
        bind(c, name="graphsolve_update_values")
      import
      type(c_ptr), value :: solver, values, stream
      integer(c_int64_t), value :: count
      integer(c_int32_t), value :: reuse
    end function
    integer(c_int) function c_update_values_f32(solver, values, count, reuse, stream) &
        bind(c, name="graphsolve_update_values_f32")
      import
      type(c_ptr), value :: solver, values, stream
      integer(c_int64_t), value :: count
      integer(c_int32_t), value :: reuse
    end function
    subroutine c_destroy_options(handle) bind(c, name="graphsolve_options_destroy")
      import
      type(c_ptr), value :: handle
    end subroutine
    subroutine c_destroy(handle) bind(c, name="graphsolve_destroy")
      import
      type(c_ptr), value :: handle
    end subroutine
    integer(c_int) function c_create_operator(solver, matrix, options, stream) &
        bind(c, name="graphsolve_create_operator")
      import
      type(c_ptr), intent(out) :: solver
      type(c_ptr), value :: matrix, options, stream
    end function
    integer(c_int) function c_set_options(solver, options, stream) bind(c, name="graphsolve_set_options")
      import
      type(c_ptr), value :: solver, options, stream
    end function
    integer(c_int) function c_enqueue_update(solver, stream) bind(c, name="graphsolve_enqueue_update")
      import
      type(c_ptr), value :: solver, stream
    end function
    integer(c_int) function c_solve(solver, b, b_type, x, x_type, how, outcome) bind(c, name="graphsolve_solve_typed")
      import
      type(c_ptr), value :: solver, b, x
      integer(c_int32_t), value :: b_type, x_type
      type(graphsolve_call), intent(in), optional :: how
      type(graphsolve_result), intent(out), optional :: outcome
    end function
    pure integer(c_int64_t) function c_rows(solver) bind(c, name="graphsolve_rows")
      import
      type(c_ptr), value :: solver
    end function
    type(c_ptr) function c_device_result(solver) bind(c, name="graphsolve_device_result")
      import
      type(c_ptr), value :: solver
    end function
    integer(c_int) function c_refuse(solver, text) bind(c, name="graphsolve_refuse_call")
      import
      type(c_ptr), value :: solver
      character(kind=c_char), intent(in) :: text(*)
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

  integer function create_csr(self, matrix, options, options_file, value_type) result(code)
    class(graphsolve_solver), intent(inout) :: self
    type(graphsolve_csr), intent(in), target :: matrix
    character(*), intent(in), optional :: options, options_file
    integer, intent(in), optional :: value_type
    type(c_ptr) :: floats, parsed
    floats = c_null_ptr
    code = start_over(self, parsed, options, options_file)
    if (code == graphsolve_ok) code = floats_among(matrix%values, value_type, floats)
    code = agreed(self, code)
    if (code == graphsolve_ok .and. is_shared(self)) then
      code = c_create_shared_csr(self%handle, self%ranks, c_loc(matrix), floats, parsed, self%stream)
    else if (code == graphsolve_ok) then
      code = c_create_csr(self%handle, c_loc(matrix), floats, parsed, self%stream)
    end if
    call c_destroy_options(parsed)
    if (code == graphsolve_ok) allocate (self%values_are_gone, source=.false.)
  end function

  ! Indices count from 1. Here and below, sections are packed by hand: gfortran ignores `contiguous` for associate
  ! names.
  integer function create_csr32(self, offsets, columns, values, options, options_file) result(code)
    class(graphsolve_solver), intent(inout) :: self
    integer(c_int32_t), intent(in) :: offsets(:), columns(:)
    real(c_double), intent(in) :: values(:)
    character(*), intent(in), optional :: options, options_file
    code = create_csr64(self, int(offsets, c_int64_t), int(columns, c_int64_t), values, options, options_file)
  end function

  integer function create_csr64(self, offsets, columns, values, options, options_file) result(code)
    class(graphsolve_solver), intent(inout) :: self
    integer(c_int64_t), intent(in) :: offsets(:), columns(:)
    real(c_double), intent(in) :: values(:)
    character(*), intent(in), optional :: options, options_file
    integer(c_int64_t), allocatable, target :: own_offsets(:), own_columns(:)
    real(c_double), allocatable, target :: own_values(:)
    ! One of several ranks may have no rows, and so a single offset.
    if (min(size(offsets), size(columns), size(values)) == 0 .and. .not. (is_shared(self) .and. size(offsets) == 1)) then
      code = agreed(self, refuse("offsets, columns or values is empty"))
      return
    end if
    allocate (own_offsets, source=offsets)
    allocate (own_columns(max(size(columns), 1)), own_values(max(size(values), 1)))
    own_columns(:size(columns)) = columns
    own_values(:size(values)) = values
    code = create_csr(self, graphsolve_csr(size(offsets) - 1, c_loc(own_offsets), c_loc(own_columns), c_loc(own_values), &
                                           min(size(columns), size(values)), 8, 8), options, options_file)
    call note_values(self, are_gone=.true.)
  end function

  integer function create_csr32_f32(self, offsets, columns, values, options, options_file) result(code)
    class(graphsolve_solver), intent(inout) :: self
    integer(c_int32_t), intent(in) :: offsets(:), columns(:)
    real(c_float), intent(in) :: values(:)
    character(*), intent(in), optional :: options, options_file
    code = create_csr32(self, offsets, columns, real(values, c_double), options, options_file)
  end function

  integer function create_csr64_f32(self, offsets, columns, values, options, options_file) result(code)
    class(graphsolve_solver), intent(inout) :: self
    integer(c_int64_t), intent(in) :: offsets(:), columns(:)
    real(c_float), intent(in) :: values(:)
    character(*), intent(in), optional :: options, options_file
    code = create_csr64(self, offsets, columns, real(values, c_double), options, options_file)
  end function

  integer function create_grid(self, grid, options, options_file, floats, rough) result(code)
    class(graphsolve_solver), intent(inout) :: self
    type(graphsolve_grid), intent(in), target :: grid
    character(*), intent(in), optional :: options, options_file
    type(graphsolve_grid_floats), intent(in), optional :: floats
    type(graphsolve_rough), intent(in), optional :: rough
    type(graphsolve_grid_floats), target :: own_floats
    type(c_ptr) :: parsed
    if (present(floats)) own_floats = floats
    code = start_over(self, parsed, options, options_file)
    code = agreed(self, code)
    if (code == graphsolve_ok .and. is_shared(self)) then
      code = c_create_shared_grid(self%handle, self%ranks, c_loc(grid), c_loc(own_floats), rough, self%box, parsed, &
                                  self%stream)
    else if (code == graphsolve_ok) then
      code = c_create_grid(self%handle, c_loc(grid), c_loc(own_floats), rough, parsed, self%stream)
    end if
    call c_destroy_options(parsed)
    if (code == graphsolve_ok) allocate (self%values_are_gone, source=.false.)
    if (code == graphsolve_ok) self%cells = cells_of(self, grid)
  end function

  integer function create_operator(self, matrix, options, options_file) result(code)
    class(graphsolve_solver), intent(inout) :: self
    type(graphsolve_operator), intent(in), target :: matrix
    character(*), intent(in), optional :: options, options_file
    type(c_ptr) :: parsed
    code = start_over(self, parsed, options, options_file)
    if (is_shared(self)) code = refuse("a custom operator does not work on several ranks")
    if (code == graphsolve_ok) code = c_create_operator(self%handle, c_loc(matrix), parsed, self%stream)
    call c_destroy_options(parsed)
    if (code == graphsolve_ok) allocate (self%values_are_gone, source=.false.)
  end function

  integer function update_grid(self, grid, floats, rough) result(code)
    class(graphsolve_solver), intent(inout) :: self
    type(graphsolve_grid), intent(in), target :: grid
    type(graphsolve_grid_floats), intent(in), optional :: floats
    type(graphsolve_rough), intent(in), optional :: rough
    type(graphsolve_grid_floats), target :: own_floats
    if (present(floats)) own_floats = floats
    code = c_update_grid(self%handle, c_loc(grid), c_loc(own_floats), rough, self%stream)
    if (code /= graphsolve_ok) return
    self%cells = cells_of(self, grid)
    call note_values(self, are_gone=.false.)
  end function

  integer function update_csr(self, matrix, value_type) result(code)
    class(graphsolve_solver), intent(inout) :: self
    type(graphsolve_csr), intent(in), target :: matrix
    integer, intent(in), optional :: value_type
    type(c_ptr) :: floats
    code = floats_among(matrix%values, value_type, floats, self)
    if (code == graphsolve_ok) code = c_update_csr(self%handle, c_loc(matrix), floats, self%stream)
    if (code /= graphsolve_ok) return
    self%cells = 0
    call note_values(self, are_gone=.false.)
  end function

  integer function update_values(self, values, reuse) result(code)
    class(graphsolve_solver), intent(inout) :: self
    real(c_double), intent(in) :: values(:)
    integer, intent(in), optional :: reuse
    real(c_double), allocatable, target :: own_values(:)
    if (size(values) == 0 .and. .not. has_no_rows(self)) then
      code = refuse("values is empty", self)
      return
    end if
    allocate (own_values(max(size(values), 1)))
    own_values(:size(values)) = values
    code = c_update_values(self%handle, c_loc(own_values), size(values, kind=c_int64_t), &
                           reuse_or_refresh(reuse), self%stream)
    ! A refresh that fails may still have taken the copy's address.
    if (self%cells(1) == 0) call note_values(self, are_gone=.true.)
  end function

  integer function update_values_f32(self, values, reuse) result(code)
    class(graphsolve_solver), intent(inout) :: self
    real(c_float), intent(in) :: values(:)
    integer, intent(in), optional :: reuse
    real(c_float), allocatable, target :: own_values(:)
    if (size(values) == 0 .and. .not. has_no_rows(self)) then
      code = refuse("values is empty", self)
      return
    end if
    allocate (own_values(max(size(values), 1)))
    own_values(:size(values)) = values
    code = c_update_values_f32(self%handle, c_loc(own_values), size(values, kind=c_int64_t), &
                               reuse_or_refresh(reuse), self%stream)
    if (self%cells(1) == 0) call note_values(self, are_gone=.true.)
  end function

  integer function update_values_at(self, values, reuse, value_type) result(code)
    class(graphsolve_solver), intent(inout) :: self
    type(c_ptr), intent(in) :: values
    integer, intent(in), optional :: reuse, value_type
    type(c_ptr) :: floats
    code = floats_among(values, value_type, floats, self)
    if (code /= graphsolve_ok) return
    if (c_associated(floats)) then
      code = c_update_values_f32(self%handle, floats, 0_c_int64_t, reuse_or_refresh(reuse), self%stream)
    else
      code = c_update_values(self%handle, values, 0_c_int64_t, reuse_or_refresh(reuse), self%stream)
    end if
    if (code == graphsolve_ok) call note_values(self, are_gone=.false.)
  end function

  ! Reads the arrays behind the matrix's c_ptr values again. An array that was passed as it is may have been a
  ! temporary, which a procedure cannot tell, so its address is never kept.
  integer function enqueue_update(self) result(code)
    class(graphsolve_solver), intent(inout) :: self
    if (associated(self%values_are_gone)) then
      if (self%values_are_gone) then
        code = refuse("enqueue_update cannot read values again that were copied; pass c_loc(values) to update first", &
                      self)
        return
      end if
    end if
    code = c_enqueue_update(self%handle, self%stream)
  end function

  integer(c_int32_t) function reuse_or_refresh(reuse)
    integer, intent(in), optional :: reuse
    reuse_or_refresh = graphsolve_refresh
    if (present(reuse)) reuse_or_refresh = reuse
  end function

  integer function set_options(self, options, options_file) result(code)
    class(graphsolve_solver), intent(inout) :: self
    character(*), intent(in), optional :: options, options_file
    type(c_ptr) :: parsed
    code = agreed(self, make_options(parsed, options, options_file))
    if (code == graphsolve_ok) code = c_set_options(self%handle, parsed, self%stream)
    call c_destroy_options(parsed)
  end function

  ! These take vectors or grid-shaped arrays on the host. Sections, such as the inside of ghost cells, work too.
  integer function solve_1d(self, b, x, outcome, start_from_zero) result(code)
    class(graphsolve_solver), intent(inout) :: self
    real(c_double), intent(in) :: b(:)
    real(c_double), intent(inout) :: x(:)
    type(graphsolve_result), intent(out), optional :: outcome
    logical, intent(in), optional :: start_from_zero
    code = solve_packed(self, graphsolve_float64, shape(b), shape(x), b, x, outcome, start_from_zero)
  end function

  integer function solve_2d(self, b, x, outcome, start_from_zero) result(code)
    class(graphsolve_solver), intent(inout) :: self
    real(c_double), intent(in) :: b(:, :)
    real(c_double), intent(inout) :: x(:, :)
    type(graphsolve_result), intent(out), optional :: outcome
    logical, intent(in), optional :: start_from_zero
    code = solve_packed(self, graphsolve_float64, shape(b), shape(x), b, x, outcome, start_from_zero)
  end function

  integer function solve_3d(self, b, x, outcome, start_from_zero) result(code)
    class(graphsolve_solver), intent(inout) :: self
    real(c_double), intent(in) :: b(:, :, :)
    real(c_double), intent(inout) :: x(:, :, :)
    type(graphsolve_result), intent(out), optional :: outcome
    logical, intent(in), optional :: start_from_zero
    code = solve_packed(self, graphsolve_float64, shape(b), shape(x), b, x, outcome, start_from_zero)
  end function

  integer function solve_1d_f32(self, b, x, outcome, start_from_zero) result(code)
    class(graphsolve_solver), intent(inout) :: self
    real(c_float), intent(in) :: b(:)
    real(c_float), intent(inout) :: x(:)
    type(graphsolve_result), intent(out), optional :: outcome
    logical, intent(in), optional :: start_from_zero
    code = solve_packed(self, graphsolve_float32, shape(b), shape(x), b, x, outcome, start_from_zero)
  end function

  integer function solve_2d_f32(self, b, x, outcome, start_from_zero) result(code)
    class(graphsolve_solver), intent(inout) :: self
    real(c_float), intent(in) :: b(:, :)
    real(c_float), intent(inout) :: x(:, :)
    type(graphsolve_result), intent(out), optional :: outcome
    logical, intent(in), optional :: start_from_zero
    code = solve_packed(self, graphsolve_float32, shape(b), shape(x), b, x, outcome, start_from_zero)
  end function

  integer function solve_3d_f32(self, b, x, outcome, start_from_zero) result(code)
    class(graphsolve_solver), intent(inout) :: self
    real(c_float), intent(in) :: b(:, :, :)
    real(c_float), intent(inout) :: x(:, :, :)
    type(graphsolve_result), intent(out), optional :: outcome
    logical, intent(in), optional :: start_from_zero
    code = solve_packed(self, graphsolve_float32, shape(b), shape(x), b, x, outcome, start_from_zero)
  end function

  ! b and x arrive dense, so no strides are passed, and a CSR solver takes arrays of any shape.
  integer function solve_packed(self, value_type, b_shape, x_shape, b, x, outcome, start_from_zero) result(code)
    class(graphsolve_solver), intent(inout) :: self
    integer, intent(in) :: value_type, b_shape(:), x_shape(:)
    type(*), intent(in), target :: b(*)
    type(*), intent(inout), target :: x(*)
    type(graphsolve_result), intent(out), optional :: outcome
    logical, intent(in), optional :: start_from_zero
    type(graphsolve_call) :: how
    how = graphsolve_call(self%stream, b_size=product(b_shape), x_size=product(x_shape))
    if (present(start_from_zero)) how%start_from_zero = merge(1, 0, start_from_zero)
    if (has_no_rows(self)) then
      code = c_solve(self%handle, c_null_ptr, value_type, c_null_ptr, value_type, how, outcome)
    else if (how%b_size == 0 .or. how%x_size == 0) then
      code = refuse("b or x is empty", self)
    else if (size(b_shape) > 1 .and. self%cells(1) /= 0 .and. &
             any(b_shape /= self%cells(:size(b_shape)) .or. x_shape /= b_shape)) then
      code = refuse("b and x must have the grid's shape, x first", self)
    else
      code = c_solve(self%handle, c_loc(b), value_type, c_loc(x), value_type, how, outcome)
    end if
  end function

  integer function solve_pointers(self, b, x, outcome, how, b_type, x_type) result(code)
    class(graphsolve_solver), intent(inout) :: self
    type(c_ptr), intent(in) :: b, x
    type(graphsolve_result), intent(out), optional :: outcome
    type(graphsolve_call), intent(in), optional :: how
    integer, intent(in), optional :: b_type, x_type
    code = c_solve(self%handle, b, type_of(b_type), x, type_of(x_type), call_or_default(self, how), outcome)
  end function

  integer function prepare(self, b, x, how, b_type, x_type) result(code)
    class(graphsolve_solver), intent(inout) :: self
    type(c_ptr), intent(in) :: b, x
    type(graphsolve_call), intent(in), optional :: how
    integer, intent(in), optional :: b_type, x_type
    code = c_prepare(self%handle, b, type_of(b_type), x, type_of(x_type), call_or_default(self, how))
  end function

  integer function enqueue(self, b, x, how, b_type, x_type) result(code)
    class(graphsolve_solver), intent(inout) :: self
    type(c_ptr), intent(in) :: b, x
    type(graphsolve_call), intent(in), optional :: how
    integer, intent(in), optional :: b_type, x_type
    code = c_enqueue(self%handle, b, type_of(b_type), x, type_of(x_type), call_or_default(self, how))
  end function

  integer function precondition(self, r, z, how, r_type, z_type) result(code)
    class(graphsolve_solver), intent(inout) :: self
    type(c_ptr), intent(in) :: r, z
    type(graphsolve_call), intent(in), optional :: how
    integer, intent(in), optional :: r_type, z_type
    code = c_precondition(self%handle, r, type_of(r_type), z, type_of(z_type), call_or_default(self, how))
  end function

  integer function wait(self, outcome) result(code)
    class(graphsolve_solver), intent(inout) :: self
    type(graphsolve_result), intent(out), optional :: outcome
    code = c_wait(self%handle, self%stream, outcome)
  end function

  ! Counts the sealed regions that the last solve projected, and waits for that solve.
  integer function sealed_regions(self, count) result(code)
    class(graphsolve_solver), intent(in) :: self
    integer(c_int64_t), intent(out) :: count
    code = c_sealed_regions(self%handle, self%stream, count)
  end function

  ! Points to a graphsolve_result in device memory.
  type(c_ptr) function device_result(self)
    class(graphsolve_solver), intent(in) :: self
    device_result = c_device_result(self%handle)
  end function

  subroutine destroy(self)
    class(graphsolve_solver), intent(inout) :: self
    call c_destroy(self%handle)
    self%handle = c_null_ptr
    self%cells = 0
    if (associated(self%values_are_gone)) deallocate (self%values_are_gone)
  end subroutine

  integer function start_over(self, parsed, options, options_file) result(code)
    class(graphsolve_solver), intent(inout) :: self
    type(c_ptr), intent(out) :: parsed
    character(*), intent(in), optional :: options, options_file
    call destroy(self)
    code = make_options(parsed, options, options_file)
  end function

  subroutine note_values(self, are_gone)
    class(graphsolve_solver), intent(inout) :: self
    logical, intent(in) :: are_gone
    if (associated(self%values_are_gone)) self%values_are_gone = are_gone
  end subroutine

  integer(c_int32_t) function type_of(given)
    integer, intent(in), optional :: given
    type_of = graphsolve_float64
    if (present(given)) type_of = given
  end function

  ! `floats` becomes `values` if those are real32, and null otherwise.
  integer function floats_among(values, value_type, floats, self) result(code)
    class(graphsolve_solver), intent(in), optional :: self
    type(c_ptr), intent(in) :: values
    integer, intent(in), optional :: value_type
    type(c_ptr), intent(out) :: floats
    code = graphsolve_ok
    floats = c_null_ptr
    if (type_of(value_type) == graphsolve_float32) then
      floats = values
    else if (type_of(value_type) /= graphsolve_float64) then
      code = refuse("value_type must be graphsolve_float64 or graphsolve_float32", self)
    end if
  end function

  integer function make_options(parsed, options, options_file) result(code)
    type(c_ptr), intent(out) :: parsed
    character(*), intent(in), optional :: options, options_file
    parsed = c_null_ptr
    code = graphsolve_ok
    if (present(options) .and. present(options_file)) then
      code = refuse("give options or options_file, not both")
    else if (present(options_file)) then
      code = c_load_options(parsed, trim(options_file) // c_null_char)
    else if (present(options)) then
      code = c_parse_options(parsed, trim(options) // c_null_char)
    end if
  end function

  type(graphsolve_call) function call_or_default(self, how)
    class(graphsolve_solver), intent(in) :: self
    type(graphsolve_call), intent(in), optional :: how
    call_or_default = graphsolve_call()
    if (present(how)) call_or_default = how
    if (.not. c_associated(call_or_default%stream)) call_or_default%stream = self%stream
  end function

  function cells_of(self, grid) result(cells)
    class(graphsolve_solver), intent(in) :: self
    type(graphsolve_grid), intent(in) :: grid
    integer(c_int64_t) :: cells(3)
    cells = 1
    cells(:grid%dimensions) = grid%cells(:grid%dimensions)
    if (is_shared(self)) cells(:grid%dimensions) = self%box%cells(:grid%dimensions)
  end function

  ! With a solver, the refusal stands in for a call that the other ranks are making.
  integer function refuse(text, self)
    character(*), intent(in) :: text
    class(graphsolve_solver), intent(in), optional :: self
    if (present(self)) then
      refuse = c_refuse(self%handle, text // c_null_char)
    else
      refuse = c_refuse(c_null_ptr, text // c_null_char)
    end if
  end function

  pure logical function is_shared(self)
    class(graphsolve_solver), intent(in) :: self
    is_shared = c_associated(self%ranks%calls(1))
  end function

  pure logical function has_no_rows(self)
    class(graphsolve_solver), intent(in) :: self
    has_no_rows = .false.
    if (c_associated(self%handle)) has_no_rows = c_rows(self%handle) == 0
  end function

  ! No rank may go on to the next call while another has failed.
  integer function agreed(self, code)
    class(graphsolve_solver), intent(in) :: self
    integer, intent(in) :: code
    agreed = code
    if (is_shared(self)) agreed = c_agree(self%ranks, code)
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
