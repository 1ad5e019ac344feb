# Symmetric with a positive diagonal, but indefinite: CG is chosen, and given up.
problem: {matrix: indefinite.mtx}
solver: {preconditioner: jacobi}
