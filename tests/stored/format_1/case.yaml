# run/ holds this case after ten steps, as release 0.1.0 wrote it. Never rewrite it: every release must resume it.
# final.h5 and averages.h5 are what that release made of the other ten.
domain:
  x: {range: [0, 2], cells: 12}
  y: {range: [0, 1], cells: 8, stretch: {tanh: 0.5}}
  z: {range: [0, 0.5], cells: 3}
fluid: {viscosity: 0.02}
boundaries: {x: periodic, y: wall, z: periodic}
initial: {velocity: [1, 0, 0], noise: {amplitude: 0.1, seed: 1, wavelength: 0.5}}
forcing: {bulk_velocity: {x: 1}}
scalars:
  heat: {diffusivity: 0.02, buoyancy: [0, 1, 0], boundaries: {y_min: {value: 0}, pin: {value: 1}}}
bodies:
  pin: {type: cylinder, center: [0.8, 0.47, 0], radius: 0.2, axis: z}
time: {max_steps: 20}
solver: {tolerance: 1e-13}
output:
  fields: {every: 10}
  slices: {cut: {z: 0.25, every: 10}}
  averages: {over: [z]}
