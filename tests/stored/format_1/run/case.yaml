# Written by Millrace: the case as run, with overrides and defaults.
domain:
  x: {range: [0, 2], cells: 12}
  "y": {range: [0, 1], cells: 8, stretch: {tanh: 0.5, toward: both}}
  z: {range: [0, 0.5], cells: 3}
fluid:
  viscosity: 0.02
boundaries:
  x: periodic
  "y": wall
  z: periodic
initial:
  velocity: [1, 0, 0]
  noise: {amplitude: 0.1, seed: 1, wavelength: 0.5}
forcing:
  bulk_velocity: {x: 1}
scalars:
  heat: {diffusivity: 0.02, buoyancy: [0, 1, 0], boundaries: {y_min: {value: 0}, pin: {value: 1}}, initial: 0, scheme: central}
bodies:
  pin: {type: cylinder, center: [0.8, 0.47, 0], radius: 0.2, axis: z}
time:
  max_steps: 10
  cfl: 1.5
  diffusion: explicit
solver:
  tolerance: "1e-13"
  precision: double
  path: auto
  preconditioner: auto
  max_iterations: 200
output:
  fields: {every: 10, start: 0, write: [velocity, pressure, heat], precision: single, format: hdf5, coarsen: 1}
  slices: {cut: {z: 0.25, every: 10, start: 0, write: [velocity, pressure, heat], precision: single}}
  averages: {over: [z], start: 0, every_steps: 1}
  checkpoints: {every_steps: 10, keep: 2}
  directory: run
  history: {every_steps: 10}
name: case
