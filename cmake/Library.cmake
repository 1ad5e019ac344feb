# libgraphsolve: every layer, from the bottom up.

graphsolve_libraries(graphsolve EXPORT_NAME graphsolve
                     LAYERS graphs text linalg operators krylov preconditioners fields amr engine study c)
foreach(kind static shared)
  target_link_libraries(graphsolve_${kind} PRIVATE GraphSolve::yaml_for_${kind} GraphSolve::zip ZLIB::ZLIB)
endforeach()
