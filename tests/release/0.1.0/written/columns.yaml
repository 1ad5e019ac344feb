problem: {matrix: ../configs/data/river.mtx, rhs: ../configs/data/river_spills.mtx}
solver: {method: gmres, preconditioner: amg, rtol: 1e-12}
