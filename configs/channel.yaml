description: >-
  Direct simulation of a turbulent channel. It is that of Moser, Kim & Mansour (1999), whose Re_tau is 178.12. The mean
  profile and the Reynolds stresses end in profile.csv.
  Takes 84 s on an H200.
parameters: {Re: 2793, Re_tau: 178.12}
domain:
  x: {range: [0, 4*pi], cells: 256}
  y: {range: [-1, 1], cells: 160, stretch: {tanh: 1.8}}
  z: {range: [0, 4*pi/3], cells: 256}
fluid: {viscosity: 1/Re}
boundaries: {x: periodic, y: wall, z: periodic}
initial:
  velocity: [1.25*(1 - y^4), 0, 0]
  noise: {amplitude: 0.2, wavelength: 1}
forcing: {bulk_velocity: {x: 1}}
time: {end: 600, diffusion: implicit}
output:
  fields: {every: 200}
  averages: {start: 150, over: [x, z], every_steps: 20}
checks:
  # The forcing is the square of the friction velocity, so this holds Re_tau to 2%.
  - {history: forcing.x, reduce: mean, from: 150, value: (Re_tau/Re)^2, rtol: 0.0396}
