description: >-
  Water at 20 litres a minute, through a header of 20 mm into three branches of 12 mm. The history has each branch's flow,
  and the pressure drop as `x_min.p`. The mesh is the bore, from scripts/make_manifold.py. N is the number of cells across
  the header. The checks hold it to its own values. Takes 6 s on an H200.
parameters: {Q: 20/60000, N: 24, h: 0.02/N}
domain:
  x: {range: [0, 0.12], cells: 6*N}
  y: {range: [-0.01 - h, 0.06 - h], cells: 3.5*N}
  z: {range: [-0.01 - 2*h, 0.01 + 2*h], cells: N + 4}
fluid: {density: 998, kinematic_viscosity: 1e-6}
boundaries:
  x_min: {type: inflow, flow_rate: Q, profile: developed}
  x_max: wall
  y_min: wall
  y_max:
    type: wall
    patches:
      first: {x: [0.03, 0.05], type: pressure, loss: 1}
      second: {x: [0.06, 0.08], type: pressure, loss: 1}
      third: {x: [0.09, 0.11], type: pressure, loss: 1}
  z: wall
bodies:
  bore: {type: mesh, file: meshes/manifold.stl, scale: 0.001, invert: true}
turbulence: {model: vreman, walls: modelled}
time: {end: 5, until: {mean: first.flow, within: 0.005}}
solver: {precision: single}
output: {fields: {write: []}}
checks:
  - {history: first.flow, reduce: mean, from: 0.3, value: -0.321*Q, rtol: 0.05}
  - {history: x_min.p, reduce: mean, from: 0.3, value: 1108, rtol: 0.05}
