domain:
  x: {range: [0, 2], cells: 18}
  y: {range: [0, 1], cells: 10}
fluid: {density: 1.2, kinematic_viscosity: 0.02}
boundaries:
  x_min: {type: wall, patches: {inlet: {y: [0.5, 0.9], type: inflow, velocity: [1 + 0.2*sin(5*t), 0]}}}
  x_max: {type: pressure, value: 0.1}
  y: wall
forcing: {acceleration: [0.3*sin(4*y), 0], drag: 0.1, rotation: 0.5}
scalars:
  heat: {diffusivity: 0.02, source: 0.1*x, buoyancy: [0, 1], scheme: bounded, boundaries: {inlet: {value: 1}}}
time: {dt: 0.01, max_steps: 20}
output: {fields: {write: []}, probes: {middle: [1, 0.5]}, history: {every_steps: 5}, picture: false}
