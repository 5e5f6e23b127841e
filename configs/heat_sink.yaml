description: >-
  A chip of 15 W under an aluminium heat sink, in a duct with a fan. `T.max.chip` is the hottest point, in degrees Celsius.
  The solids are quasi-steady, so they settle as fast as the air. N is the number of cells to a fin's pitch. The checks hold
  it to its own values. Takes 36 s on an H200.
parameters: {N: 24, pitch: 0.007, fin: 0.0015, chip_power: 15}
domain:
  x: {range: [-0.05, 0.07], cells: 4*N}
  y: {range: [-3*pitch, 3*pitch], cells: 6*N}
  z: {range: [0, 0.028], cells: 1.5*N}
fluid: {density: 1.2, kinematic_viscosity: 1.5e-5}
boundaries: {x: pressure, y: wall, z: wall}
bodies:
  chip: {type: box, min: [-0.008, -0.008, 0], max: [0.008, 0.008, 0.002]}
  board: {type: box, min: [-0.02, -1, -1], max: [0.02, 1, 0.002]}
  sink:
    type: implicit
    expression: "max(abs(x) - 0.02, min(z - 0.006, max(abs(mod(y, pitch) - pitch/2) - fin/2, z - 0.025)))"
zones:
  fan: {type: box, min: [-0.045, -1, -1], max: [-0.035, 1, 1], axis: x, fan: {curve: [[0, 12], [0.001, 9], [0.003, 0]]}}
scalars:
  T:
    conductivity: 0.026
    heat_capacity: 1005
    initial: 25
    solids: {chip: {conductivity: 120, power: chip_power}, sink: {conductivity: 200}}
    boundaries: {x_min: {value: 25}}
    scheme: bounded
time: {end: 2, until: {mean: T.max.chip, within: 0.002}}
solver: {precision: single, advection: upwind}
output:
  fields: {write: []}
  slices: {across: {x: 0, every: 1}}
checks:
  - {history: T.max.chip, value: 71.8, atol: 1}
  - {history: fan.flow, value: 0.00169, rtol: 0.02}
