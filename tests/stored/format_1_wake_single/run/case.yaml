# Written by Millrace: the case as run, with overrides and defaults.
domain:
  x: {range: [0, 2], cells: 24}
  "y": {range: [0, 1], cells: 12}
fluid:
  viscosity: 0.02
boundaries:
  x_min: {type: inflow, velocity: [1, 0]}
  x_max: outflow
  "y": slip
initial:
  velocity: [1, 0]
bodies:
  pin: {type: cylinder, center: [0.7, 0.47], radius: 0.2, reference: {velocity: 1, area: 0.4, drag: x}, axis: z}
time:
  dt: 0.02
  max_steps: 10
  diffusion: explicit
solver:
  precision: single
  path: auto
  preconditioner: auto
  tolerance: "1e-5"
  max_iterations: 200
output:
  fields: {write: [], start: 0, precision: single, format: hdf5, coarsen: 1}
  history: {every_steps: 5}
  picture: "false"
  directory: run
  checkpoints: {every_wall: "15min", keep: 2}
name: case
