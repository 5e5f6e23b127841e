description: >-
  Large-eddy simulation of that channel. It has a fortieth of the cells of channel.yaml.
  Takes 4 s on an H200.
parameters: {Re: 2793, Re_tau: 178.12}
domain:
  x: {range: [0, 4*pi], cells: 64}
  y: {range: [-1, 1], cells: 64, stretch: {tanh: 1.8}}
  z: {range: [0, 4*pi/3], cells: 64}
fluid: {viscosity: 1/Re}
boundaries: {x: periodic, y: wall, z: periodic}
initial:
  velocity: [1.25*(1 - y^4), 0, 0]
  noise: {amplitude: 0.2, wavelength: 1}
forcing: {bulk_velocity: {x: 1}}
turbulence: {model: vreman}
time: {end: 600, diffusion: implicit}
output:
  averages: {start: 150, over: [x, z], every_steps: 10}
checks:
  # This holds Re_tau to 7% of the direct simulation of Moser, Kim & Mansour (1999).
  - {history: forcing.x, reduce: mean, from: 150, value: (Re_tau/Re)^2, rtol: 0.135}
