description: >-
  A turbulent channel at Re_tau 5200, with modelled walls. `forcing.x` is the square of the friction velocity, here that
  of Lee & Moser (2015). N is the number of cells across.
  Takes 1 s on an H200.
parameters: {nu: 8e-6, u_tau: 0.0414872, N: 32}
domain:
  x: {range: [0, 2*pi], cells: 2*N}
  y: {range: [-1, 1], cells: N}
  z: {range: [0, pi], cells: 1.5*N}
fluid: {viscosity: nu}
boundaries: {x: periodic, y: wall, z: periodic}
initial:
  velocity: [1.1*(1 - abs(y))^0.1, 0, 0]
  noise: {amplitude: 0.15, wavelength: 0.6}
forcing: {bulk_velocity: {x: 1}}
turbulence: {model: vreman, walls: modelled}
time: {end: 300}
solver: {precision: single}
output:
  averages: {start: 100, over: [x, z], every_steps: 10}
checks:
  - {history: forcing.x, reduce: mean, from: 100, value: u_tau^2, rtol: 0.08}
