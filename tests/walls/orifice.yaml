description: >-
  A thin, sharp orifice in a round pipe at Re 1e5. `beta` is the ratio of the diameters, and N the number of cells across.
parameters: {beta: 0.6, N: 64, side: 1 + 2/N}
domain:
  x: {range: [-2.5, 8], refine: {range: [-0.5, 2], spacing: 1/N, growth: 1.01}}
  y: {range: [-side/2, side/2], cells: N + 2}
  z: {range: [-side/2, side/2], cells: N + 2}
fluid: {viscosity: 1e-5}
boundaries: {x_min: {type: inflow, flow_rate: pi/4, profile: developed}, x_max: outflow, y: wall, z: wall}
initial: {noise: {amplitude: 0.1, wavelength: 0.3}}
bodies:
  pipe: {type: cylinder, center: [0, 0, 0], radius: 0.5, axis: x, invert: true}
  plate: {type: implicit, expression: "max(-x, x - 1/N, beta/2 - hypot(y, z))"}
turbulence: {model: vreman, walls: modelled}
time: {end: 14}
solver: {precision: single}
output:
  fields: {write: []}
  monitors: {before: {mean: p, at: {x: -1.5}}, behind: {mean: p, at: {x: 6.5}}}
