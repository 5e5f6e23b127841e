description: >-
  A cylinder in the open at Re 100. The drag is that of Park, Kwon & Choi (1998), and the Strouhal number that of
  Williamson (1989). It sits a little off the grid's line of symmetry, which is all that starts the shedding. N is the
  number of cells to a diameter.
  Takes 1 s on an H200.
parameters: {Re: 100, N: 32}
domain:
  x: {range: [-30, 40], refine: {range: [-0.75, 3], spacing: 1/N, growth: 1 + 1.6/N}}
  y: {range: [-40, 40], refine: {range: [-1, 1], spacing: 1/N, growth: 1 + 2.4/N}}
fluid: {viscosity: 1/Re}
boundaries:
  x_min: {type: inflow, velocity: [1, 0]}
  x_max: outflow
  y: slip
initial: {velocity: [1, 0]}
bodies:
  cylinder: {type: cylinder, center: [0, 0.3/N], radius: 0.5, reference: {velocity: 1, area: 1}}
time: {end: 160}
output:
  fields: {write: [velocity, pressure, vorticity]}
checks:
  - {history: cylinder.cd, reduce: mean, from: 120, value: 1.33, rtol: 0.02*(32/N)^2}
  - {history: cylinder.cl, reduce: frequency, from: 120, value: 0.1643, rtol: 0.02*(32/N)^2}
