# Sets GRAPHSOLVE_HAS_FORTRAN. Inside another project, that project decides by enabling the language.

if(GRAPHSOLVE_FORTRAN AND PROJECT_IS_TOP_LEVEL)
  include(CheckLanguage)
  check_language(Fortran)
  if(CMAKE_Fortran_COMPILER)
    enable_language(Fortran)
  endif()
endif()
set(GRAPHSOLVE_HAS_FORTRAN 0)
if(GRAPHSOLVE_FORTRAN AND CMAKE_Fortran_COMPILER_LOADED)
  set(GRAPHSOLVE_HAS_FORTRAN 1)
endif()
