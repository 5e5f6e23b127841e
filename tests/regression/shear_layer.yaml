description: A doubly periodic shear layer that rolls up.
domain:
  x: {range: [0, 1], cells: 32}
  y: {range: [0, 1], cells: 32}
fluid: {viscosity: 1/500}
boundaries: {x: periodic, y: periodic}
initial:
  velocity: ["tanh(15*(0.25 - abs(y - 0.5)))", "0.05*sin(2*pi*x)"]
time: {end: 1, dt: 0.01}
checks:
  - {fields: reference/shear_layer.h5, rtol: 1e-10}
