problem: {grid: {cells: [8]}, exact: &u sin(pi*x)*exp(-pi^2*t)}
time: {initial: *u, end: 0.02, step: 0.01}
