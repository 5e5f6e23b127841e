description: >-
  A cylinder with two jets, for a program to control. It is that of cylinder_shedding, with the jets of Rabault et al.
  (2019): one blows as the other sucks. Q is their flow rate over the stream's through one diameter; left at 0, it
  changes nothing. N is the number of cells to a diameter.
  Takes 2 s on an H200.
parameters: {N: 20, D: 0.1, H: 0.41, U: 1, stream: 1.47*U*D}
inputs:
  Q: {value: 0, range: [-0.06, 0.06], ramp: 0.025}
domain:
  x: {range: [0, 2.2], refine: {range: [0.1, 0.7], spacing: D/N, growth: 1 + 0.8/N}}
  y: {range: [0, H], cells: round(N*H/D)}
fluid: {viscosity: 0.001}
boundaries:
  x_min: {type: inflow, velocity: [6*U*y*(H - y)/H^2, 0]}
  x_max: outflow
  y: wall
initial: {velocity: [6*U*y*(H - y)/H^2, 0]}
bodies:
  cylinder:
    type: cylinder
    center: [0.2, 0.2]
    radius: D/2
    reference: {velocity: U, area: D}
    jets:
      top: {angle: 90, width: 10, flow_rate: Q*stream}
      bottom: {angle: -90, width: 10, flow_rate: -Q*stream}
time: {end: 10}
output:
  history: {every_steps: 2}
  fields: {write: [velocity, pressure, vorticity]}
  probes: {near: [0.3, 0.2], middle: [0.4, 0.2], far: [0.5, 0.2], above: [0.35, 0.25], below: [0.35, 0.15]}
checks:
  - {history: cylinder.cd, reduce: max, from: 8, value: 3.2274, rtol: 0.005*(40/N)^2}
