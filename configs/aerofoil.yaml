description: >-
  A NACA 2412 section at Re 1000 and 8 degrees of incidence. The flow separates and sheds vortices. The checks hold
  Millrace's own values at N = 256, where N is the number of cells to a chord.
  Takes 1 s on an H200.
parameters: {Re: 1000, incidence: 8, N: 128}
domain:
  x: {range: [-8, 12], refine: {range: [-0.1, 1.5], spacing: 1/N, growth: 1.04}}
  y: {range: [-8, 8], refine: {range: [-0.25, 0.2], spacing: 1/N, growth: 1.06}}
fluid: {viscosity: 1/Re}
boundaries:
  x_min: {type: inflow, velocity: [1, 0]}
  x_max: outflow
  y: slip
initial: {velocity: [1, 0]}
bodies:
  wing:
    type: naca
    code: "2412"
    chord: 1
    rotate: {degrees: -incidence, about: [0.25, 0]}
    reference: {velocity: 1, area: 1, center: [0.25, 0]}
time: {end: 20}
output:
  fields: {write: [velocity, pressure, vorticity]}
checks:
  - {history: wing.cd, reduce: mean, from: 10, value: 0.1442, rtol: 0.02*128/N}
  - {history: wing.cl, reduce: mean, from: 10, value: 0.371, rtol: 0.05*128/N}
