description: >-
  Two-dimensional turbulence under a sinusoidal force. Drag slows it, as in Kochkov et al. (2021), and each seed gives
  another sample of it. The check holds Millrace's own mean over four seeds. N is the cells to a side.
  Takes 1 s on an H200.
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
checks:
  - {history: kinetic_energy, reduce: mean, from: 10, value: 1.02, rtol: 0.15}
