description: >-
  Two-dimensional turbulence, driven by a sinusoidal force and slowed by drag, as in Kochkov et al. (2021). Each seed
  gives another sample of it. N is the cells to a side.
parameters: {Re: 1000, k: 4, N: 256, seed: 1}
domain:
  x: {range: [0, 2*pi], cells: N}
  y: {range: [0, 2*pi], cells: N}
fluid: {viscosity: 1/Re}
boundaries: {x: periodic, y: periodic}
initial: {noise: {amplitude: 2, seed: seed, wavelength: 2*pi/k}}
forcing: {acceleration: [sin(k*y), 0], drag: 0.1}
time: {end: 50}
output:
  fields: {every: 1, start: 10, write: [velocity, vorticity]}
  averages: {start: 10, over: [x], every_steps: 10}
