domain:
  x: {range: [0, 4], cells: 16}
  y: {range: [-1, 1], cells: 10, stretch: {tanh: 2.5}}
  z: {range: [0, 1], cells: 3}
fluid: {viscosity: 0.01}
boundaries: {x: periodic, y: wall, z: periodic}
initial: {velocity: [1.5*(1 - y^2), 0, 0], noise: {amplitude: 0.2, wavelength: 1}}
forcing: {bulk_velocity: {x: 1}}
turbulence: {model: vreman}
time: {dt: 0.02, max_steps: 20, diffusion: implicit}
output: {fields: {write: []}, averages: {over: [x, z], every_steps: 4}, history: {every_steps: 5}, picture: false}
