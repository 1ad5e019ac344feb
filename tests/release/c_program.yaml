solver: {method: cg, rtol: 1e-12}
execution: {device: cpu}
