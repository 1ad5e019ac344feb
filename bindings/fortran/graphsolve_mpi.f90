! GraphSolve under MPI, for Fortran. It needs mpi_ranks.c, compiled with the caller's MPI.
module graphsolve_mpi
  use, intrinsic :: iso_c_binding, only: c_int
  use graphsolve, only: graphsolve_ranks
  implicit none
  private
  public :: graphsolve_mpi_ranks

  interface
    ! Gives the value for a solver's `ranks`. With the module mpi_f08, pass comm%mpi_val.
    type(graphsolve_ranks) function graphsolve_mpi_ranks(comm) bind(c, name="graphsolve_mpi_ranks_of_fortran")
      import
      integer(c_int), value :: comm
    end function
  end interface
end module
