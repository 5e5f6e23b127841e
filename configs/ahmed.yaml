description: >-
  The Ahmed body, a simplified car, at 60 m/s. The drag is that of Ahmed, Ramm & Faltin (1984) at a slant of 25 degrees,
  and scripts/make_ahmed.py writes the file. Takes 32 s on an H200.
parameters: {U: 60, N: 8e6}
domain: {around: car, cells: N, wind: x, ground: z_min}
fluid: {density: 1.2, kinematic_viscosity: 1.5e-5}
boundaries: {x_min: {type: inflow, velocity: [U, 0, 0]}, x_max: outflow, y: slip, z_min: wall, z_max: slip}
initial: {velocity: [U, 0, 0]}
bodies:
  car: {type: mesh, file: meshes/ahmed_25.stl, reference: {velocity: U, area: 0.112, length: 1.044, lift: z}}
turbulence: {model: vreman, walls: modelled}
time: {end: 0.6, until: {mean: car.cd, within: 0.02}}
solver: {precision: single}
output:
  fields: {write: []}
  averages: {start: 0.06, every_steps: 10, surfaces: true}
checks:
  - {history: car.cd, reduce: mean, from: 0.06, value: 0.285, rtol: 0.15}
