description: >-
  Steady flow around a cylinder in a channel. This is case 2D-1 of Schäfer & Turek (1996), at Re 20, with the values of
  Nabh (1998). N is the number of cells to a diameter.
  Takes 1 s on an H200.
parameters: {Re: 20, N: 40, D: 0.1, H: 0.41, U: 0.2}
domain:
  x: {range: [0, 2.2], refine: {range: [0.1, 0.4], spacing: D/N, growth: 1 + 2/N}}
  y: {range: [0, H], cells: round(N*H/D)}
fluid: {viscosity: U*D/Re}
boundaries:
  x_min: {type: inflow, velocity: [6*U*y*(H - y)/H^2, 0]}
  x_max: outflow
  y: wall
initial: {velocity: [6*U*y*(H - y)/H^2, 0]}
bodies:
  cylinder: {type: cylinder, center: [0.2, 0.2], radius: D/2, reference: {velocity: U, area: D}}
time: {end: 30, steady: 1e-4}
checks:
  - {history: cylinder.cd, value: 5.57953523, rtol: 0.002*(40/N)^2}
