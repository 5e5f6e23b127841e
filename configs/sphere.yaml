description: >-
  A sphere at Re 100, read from an STL. The drag is that of Clift, Grace & Weber's correlation (1978), and
  scripts/make_sphere.py writes the file. N is the number of cells to a diameter.
  Takes 3 s on an H200.
parameters: {Re: 100, N: 24}
domain:
  x: {range: [-8, 14], refine: {range: [-0.7, 1.5], spacing: 1/N, growth: 1 + 2.4/N}}
  y: {range: [-8, 8], refine: {range: [-0.7, 0.7], spacing: 1/N, growth: 1 + 3.6/N}}
  z: {range: [-8, 8], refine: {range: [-0.7, 0.7], spacing: 1/N, growth: 1 + 3.6/N}}
fluid: {viscosity: 1/Re}
boundaries:
  x_min: {type: inflow, velocity: [1, 0, 0]}
  x_max: outflow
  y: slip
  z: slip
initial: {velocity: [1, 0, 0]}
bodies:
  ball: {type: mesh, file: meshes/sphere.stl, reference: {velocity: 1, area: pi/4, length: 1}}
time: {end: 20}
checks:
  - {history: ball.cd, value: 1.087, rtol: 0.03*(24/N)^2}
