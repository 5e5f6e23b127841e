description: A 2D channel driven by pressure faces against a moving wall, with a density.
domain:
  x: {range: [-1, 1], cells: 20, stretch: {tanh: 1}}
  y: {range: [2, 6], cells: 27, stretch: {tanh: 0.8, toward: min}}
fluid: {density: 1.2, dynamic_viscosity: 0.06}
boundaries:
  x_min: wall
  x_max: {type: wall, velocity: [0, -0.5]}
  y_min: {type: pressure, value: 3}
  y_max: {type: pressure, value: 1}
initial:
  velocity: ["0.3*sin(3*y)*(1 - x^2)", 0]
time: {end: 2, dt: 0.01}
output:
  fields: {every: 1, precision: double}
checks:
  - {fields: reference/pressure_channel.h5, rtol: 1e-10}
