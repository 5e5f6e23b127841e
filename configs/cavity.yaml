description: >-
  The lid-driven cavity at Re 1000. It runs to its steady state, and is checked against the centrelines of Botella &
  Peyret (1998).
  Takes 1 s on an H200, and 4 s on two CPU cores.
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
