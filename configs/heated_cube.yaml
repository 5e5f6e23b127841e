description: >-
  The heated cavity in 3D, at Ra 1e5. The Nusselt number is that of Tric, Labrosse & Betrouni (2000). N is the cells to
  a side.
  Takes 3 s on an H200.
parameters: {Ra: 1e5, Pr: 0.71, N: 64}
domain:
  x: {range: [0, 1], cells: N, stretch: {tanh: 1}}
  y: {range: [0, 1], cells: N, stretch: {tanh: 1}}
  z: {range: [0, 1], cells: N, stretch: {tanh: 1}}
fluid: {viscosity: Pr}
boundaries: {x: wall, y: wall, z: wall}
scalars:
  temperature:
    diffusivity: 1
    initial: 0.5 - x
    buoyancy: [0, Ra*Pr, 0]
    boundaries: {x_min: {value: 0.5}, x_max: {value: -0.5}}
time: {end: 2, steady: 1e-3*sqrt(Ra)}
checks:
  - {history: temperature.flux.x_min, value: 4.337, rtol: 0.005*(64/N)^2}
