description: >-
  Steady flow around a cylinder that spans a square duct. This is case 3D-1Z of Schäfer & Turek (1996), at Re 20, with
  the value of Braack & Richter (2006). N is the number of cells to a diameter.
  Takes 2 s on an H200.
parameters: {N: 20, D: 0.1, H: 0.41, U: 0.2}
domain:
  x: {range: [0, 2.5], refine: {range: [0.4, 0.65], spacing: D/N, growth: 1 + 2/N}}
  y: {range: [0, H], cells: round(N*H/D)}
  z: {range: [0, H], cells: round(2.4*N), stretch: {tanh: 0.8}}
fluid: {viscosity: 0.001}
boundaries:
  x_min: {type: inflow, velocity: [36*U*y*z*(H - y)*(H - z)/H^4, 0, 0]}
  x_max: outflow
  y: wall
  z: wall
initial: {velocity: [36*U*y*z*(H - y)*(H - z)/H^4, 0, 0]}
bodies:
  cylinder:
    {type: cylinder, center: [0.5, 0.2, 0], radius: D/2, axis: z, reference: {velocity: U, area: D*H, length: D}}
time: {end: 30, steady: 1e-3}
checks:
  - {history: cylinder.cd, value: 6.18533, rtol: 0.01*(20/N)^2}
