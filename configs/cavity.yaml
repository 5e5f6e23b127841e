description: Lid-driven cavity at Re 1000, run to steady state and checked against Botella & Peyret's centrelines.
parameters: {Re: 1000}
domain:
  x: {range: [0, 1], cells: 128}
  y: {range: [0, 1], cells: 128}
fluid: {viscosity: 1/Re}
boundaries:
  x: wall
  y_min: wall
  y_max: {type: wall, velocity: [1, 0]}
time: {end: 200, steady: 1e-5}
checks:
  - {sample: reference/botella_peyret_u.csv, atol: 0.01}
  - {sample: reference/botella_peyret_v.csv, atol: 0.01}
