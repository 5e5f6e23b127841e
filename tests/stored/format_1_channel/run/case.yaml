# Written by Millrace: the case as run, with overrides and defaults.
domain:
  x: {range: [0, 4], cells: 16}
  "y": {range: [-1, 1], cells: 10, stretch: {tanh: 2.5, toward: both}}
  z: {range: [0, 1], cells: 3}
fluid:
  viscosity: 0.01
boundaries:
  x: periodic
  "y": wall
  z: periodic
initial:
  velocity: ["1.5*(1 - y^2)", 0, 0]
  noise: {amplitude: 0.2, wavelength: 1, seed: 1}
forcing:
  bulk_velocity: {x: 1}
turbulence:
  model: vreman
  constant: 0.07
  prandtl: 0.85
time:
  dt: 0.02
  max_steps: 10
  diffusion: implicit
output:
  fields: {write: [], start: 0, precision: single, format: hdf5, coarsen: 1}
  averages: {over: [x, z], every_steps: 4, start: 0}
  history: {every_steps: 5}
  picture: "false"
  directory: run
  checkpoints: {every_wall: "15min", keep: 2}
name: case
solver:
  precision: double
  path: auto
