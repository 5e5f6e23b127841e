description: >-
  A square cylinder at Re 22,000, with modelled walls. The drag and the frequency are those of Lyn et al. (1995) and
  Trias et al. (2015). N is the number of cells to a side.
  Takes 17 s on an H200.
parameters: {Re: 22000, N: 32}
domain:
  x: {range: [-10, 20], refine: {range: [-0.75, 2.5], spacing: 1/N, growth: 1.06}}
  y: {range: [-12, 12], refine: {range: [-1, 1], spacing: 1/N, growth: 1.08}}
  z: {range: [0, pi], cells: 2*N}
fluid: {viscosity: 1/Re}
boundaries: {x_min: {type: inflow, velocity: [1, 0, 0]}, x_max: outflow, y: slip, z: periodic}
initial:
  velocity: [1, 0.3*exp(-(x - 1.5)^2 - y^2), 0]
  noise: {amplitude: 0.01, wavelength: 1}
bodies:
  bar: {type: box, min: [-0.5, -0.5, -1], max: [0.5, 0.5, 5], reference: {velocity: 1, area: pi, length: 1}}
turbulence: {model: vreman, walls: modelled}
time: {end: 200}
solver: {precision: single}
output: {fields: {write: []}}
checks:
  - {history: bar.cd, reduce: mean, from: 50, value: 2.18, rtol: 0.07}
  - {history: bar.cl, reduce: frequency, from: 50, value: 0.132, rtol: 0.05}
