description: >-
  The cavity on twice the cells along each axis. That brings it four times as close to the reference.
  Takes 1 s on an H200.
parameters: {Re: 1000}
domain:
  x: {range: [0, 1], cells: 256}
  y: {range: [0, 1], cells: 256}
fluid: {viscosity: 1/Re}
boundaries:
  x: wall
  y_min: wall
  y_max: {type: wall, velocity: [1, 0]}
time: {end: 200, steady: 1e-5}
checks:
  - {sample: reference/botella_peyret_u.csv, atol: 0.003}
  - {sample: reference/botella_peyret_v.csv, atol: 0.003}
