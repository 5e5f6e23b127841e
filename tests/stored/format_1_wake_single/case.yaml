domain:
  x: {range: [0, 2], cells: 24}
  y: {range: [0, 1], cells: 12}
fluid: {viscosity: 0.02}
boundaries: {x_min: {type: inflow, velocity: [1, 0]}, x_max: outflow, y: slip}
initial: {velocity: [1, 0]}
bodies:
  pin: {type: cylinder, center: [0.7, 0.47], radius: 0.2, reference: {velocity: 1, area: 0.4}}
time: {dt: 0.02, max_steps: 20}
solver: {precision: single}
output: {fields: {write: []}, history: {every_steps: 5}, picture: false}
