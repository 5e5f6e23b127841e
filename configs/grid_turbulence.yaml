description: >-
  Turbulence that decays behind a grid. It is a large-eddy simulation of the experiment of Comte-Bellot & Corrsin (1971),
  in cm and s. It starts from their spectrum at tU/M = 42, and is checked against the later two, from k = 0.3, in the
  box's fourth shell, to the grid's highest wavenumber. N is the cells to a side.
  Takes 1 s on an H200.
parameters: {N: 96, M: 5.08, U: 1000, L: 16*M, first: (98 - 42)*M/U, second: (171 - 42)*M/U}
tables:
  measured: [  # in logarithms, so that powers of k join the points
    [log(0.2), log(129)], [log(0.25), log(230)], [log(0.3), log(322)], [log(0.4), log(435)], [log(0.5), log(457)],
    [log(0.7), log(380)], [log(1), log(270)], [log(1.5), log(168)], [log(2), log(120)], [log(2.5), log(89)],
    [log(3), log(70.3)], [log(4), log(47)], [log(6), log(24.7)], [log(8), log(12.6)], [log(10), log(7.42)],
    [log(12.5), log(3.96)], [log(15), log(2.33)], [log(20), log(0.8)]]
domain:
  x: {range: [0, L], cells: N}
  y: {range: [0, L], cells: N}
  z: {range: [0, L], cells: N}
fluid: {viscosity: 0.15}
boundaries: {x: periodic, y: periodic, z: periodic}
turbulence: {model: vreman}
initial: {noise: {spectrum: "exp(measured(log(k)))*min(1, k/0.2)^4", seed: 1}}
time: {end: second}
output:
  spectra: {E: {times: [first]}}
  fields: {write: []}
checks:
  - {spectrum: E, time: first, curve: reference/comte_bellot_corrsin.csv, columns: {value: E_98}, within: {k: [0.3, pi*N/L]}, rtol: 0.25}
  - {spectrum: E, time: second, curve: reference/comte_bellot_corrsin.csv, columns: {value: E_171}, within: {k: [0.3, pi*N/L]}, rtol: 0.25}
