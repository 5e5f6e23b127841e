description: A 3D duct with every axis stretched, a pulsing inflow, an outflow, walls and slip.
domain:
  x: {range: [0, 3], refine: {range: [0.5, 1.5], spacing: 0.15, growth: 1.2}}
  y: {range: [0, 1], cells: 10, stretch: {tanh: 1.2}}
  z: {faces: [0, 0.1, 0.25, 0.45, 0.7, 1]}
fluid: {viscosity: 1/50}
boundaries:
  x_min: {type: inflow, velocity: ["6*y*(1-y)*(1 + 0.3*sin(4*t))", 0, "0.2*z*(1-z)"]}
  x_max: outflow
  y: wall
  z_min: wall
  z_max: slip
time: {end: 1.5, dt: 0.01}
output:
  fields: {every: 0.5, precision: double}
checks:
  - {fields: reference/duct.h5, rtol: 1e-10}
