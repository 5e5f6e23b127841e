description: >-
  An office in winter, in metres, seconds, watts and degrees Celsius. Air enters under the ceiling and leaves by the floor,
  and a panel heater stands under the window. `occupied` is the mean temperature where people are. N is the number of cells
  to a metre. Takes 12 s on an H200.
parameters: {N: 12, Q: 0.1, supplied: 18, heat: 600}
domain:
  x: {range: [0, 4], cells: 4*N}
  y: {range: [0, 3], cells: 3*N}
  z: {range: [0, 2.5], cells: 2.5*N}
fluid: {density: 1.2, kinematic_viscosity: 1.5e-5}
boundaries:
  x_min:
    type: wall
    patches:
      supply: {y: [1, 2], z: [2, 7/3], type: inflow, flow_rate: Q}
      return: {y: [1, 2], z: [0, 0.5], type: outflow}
  x_max:
    type: wall
    patches:
      window: {y: [0.5, 2.5], z: [1, 2], type: wall}
      heater: {y: [0.5, 2.5], z: [1/6, 5/6], type: wall}
  y: wall
  z: wall
scalars:
  T:
    conductivity: 0.026
    heat_capacity: 1005
    initial: 23
    buoyancy: [0, 0, 9.81/293]
    reference: 23
    scheme: bounded
    boundaries: {supply: {value: supplied}, window: {transfer: 1.4, ambient: -5}, heater: {power: heat}}
turbulence: {model: vreman, walls: modelled}
time: {end: 1500}
solver: {precision: single}
output:
  fields: {write: []}
  monitors:
    occupied: {mean: T, within: {x: [0.5, 3.5], z: [0, 1.8]}}
    draught: {max: speed, within: {x: [0.5, 3.5], z: [0, 1.8]}}
    exhaust: {mean: T, at: return}
  slices: {middle: {y: 1.5}}
checks:
  # The air carries away what the window does not, which is about 50 W.
  - {history: exhaust, reduce: mean, from: 1000, value: supplied + (heat - 50)/(1.2*1005*Q), atol: 0.3}
