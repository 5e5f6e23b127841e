description: >-
  A gusty wind around a tower and its neighbours. Units are metres and seconds. The wind is U at 10 m, over ground of
  roughness z0. N is the number of cells in 10 m. averages.h5 has the mean speed, and bodies/ the pressures on each wall.
  Takes 9 s on an H200.
parameters: {U: 5, z0: 0.3, N: 5, rise: U/log(1 + 10/z0)}
domain:
  x: {range: [-160, 400], refine: {range: [-70, 110], spacing: 10/N, growth: 1.03}}
  y: {range: [-250, 250], refine: {range: [-70, 70], spacing: 10/N, growth: 1.08}}
  z: {range: [0, 300], refine: {range: [0, 76], spacing: 10/N, growth: 1.08}}
fluid: {density: 1.2, kinematic_viscosity: 1.5e-5}
boundaries:
  x_min:
    type: inflow
    velocity: [rise*log(1 + z/z0), 0, 0]
    turbulence: {intensity: 0.8/log(2 + z/z0), length: 40}
  x_max: outflow
  y: slip
  z_min: {type: wall, roughness: {z0: z0}}
  z_max: slip
initial: {velocity: [rise*log(1 + z/z0), 0, 0]}
bodies:
  tower: {type: box, min: [-12, -12, -1], max: [12, 12, 60], reference: {velocity: rise*log(1 + 60/z0), area: 24*60}}
  flats: {type: box, min: [-55, 15, -1], max: [-40, 55, 18]}
  school: {type: box, min: [-20, -8, -1], max: [20, 8, 12], rotate: {axis: z, degrees: 30}, translate: [-35, -40, 0]}
  offices: {type: box, min: [40, -30, -1], max: [60, 30, 24]}
turbulence: {model: vreman, walls: modelled}
time: {end: 900}
solver: {precision: single}
output:
  fields: {write: []}
  probes: {upwind: [-90, 0, 10], square: [26, -20, 2]}
  averages: {start: 150, every_steps: 10, surfaces: true}
checks:
  # The wind arrives at the speed that it was given, less what the buildings hold back.
  - {history: upwind.u, reduce: mean, from: 150, value: 0.9*U, rtol: 0.15}
