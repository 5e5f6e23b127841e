description: >-
  Vortex shedding from a cylinder in a channel. This is case 2D-2 of Schäfer & Turek (1996), at Re 100, with the values
  of FeatFlow's finest published run. N is the number of cells to a diameter.
  Takes 1 s on an H200.
parameters: {N: 40, D: 0.1, H: 0.41, U: 1}
domain:
  x: {range: [0, 2.2], refine: {range: [0.1, 0.7], spacing: D/N, growth: 1 + 0.8/N}}
  y: {range: [0, H], cells: round(N*H/D)}
fluid: {viscosity: 0.001}
boundaries:
  x_min: {type: inflow, velocity: [6*U*y*(H - y)/H^2, 0]}
  x_max: outflow
  y: wall
initial: {velocity: [6*U*y*(H - y)/H^2, 0]}
bodies:
  cylinder: {type: cylinder, center: [0.2, 0.2], radius: D/2, reference: {velocity: U, area: D}}
time: {end: 10}
output:
  history: {every_steps: 2}
  fields: {write: [velocity, pressure, vorticity]}
checks:
  - {history: cylinder.cd, reduce: max, from: 8, value: 3.2274, rtol: 0.005*(40/N)^2}
  - {history: cylinder.cl, reduce: max, from: 8, value: 0.9866, rtol: 0.02*(40/N)^2}
  - {history: cylinder.cl, reduce: frequency, from: 8, value: 0.3018*U/D, rtol: 0.01*(40/N)^2}
