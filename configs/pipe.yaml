description: >-
  Turbulent flow in a round pipe, with a modelled wall. `forcing.x` is the pressure gradient, half of Darcy's friction
  factor f, which Colebrook's formula gives. N is the number of cells to a diameter, and `sand` the roughness.
  Takes 4 s on an H200.
parameters: {Re: 1e5, f: 0.018, sand: 0, N: 40, side: 1 + 2/N}
domain:
  x: {range: [0, 4], cells: 3*N}
  y: {range: [-side/2, side/2], cells: N + 2}
  z: {range: [-side/2, side/2], cells: N + 2}
fluid: {viscosity: 1/Re}
boundaries: {x: periodic, y: wall, z: wall}
initial:
  velocity: ["1.22*max(1 - 2*hypot(y, z), 0)^(1/7)", 0, 0]
  noise: {amplitude: 0.15, wavelength: 0.3}
forcing: {bulk_velocity: {x: pi/4/side^2}}
bodies:
  pipe: {type: cylinder, center: [0, 0, 0], radius: 0.5, axis: x, invert: true, roughness: {sand: sand}}
turbulence: {model: vreman, walls: modelled}
time: {end: 120}
solver: {precision: single}
output:
  averages: {start: 50, over: [x], every_steps: 10}
checks:
  - {history: forcing.x, reduce: mean, from: 50, value: f/2, rtol: 0.12}
