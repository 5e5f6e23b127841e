description: >-
  A round pipe with a right-angled bend, at Re 200. The bend sets up Dean vortices, and before it the flow is
  Poiseuille's. The pipe is an implicit body turned inside out. N is the number of cells to a diameter.
  Takes 4 s on an H200.
parameters: {Re: 200, N: 32, bend: 1.5}
domain:
  x: {range: [-1, bend + 0.625], cells: round(N*(bend + 1.625))}
  y: {range: [-3, bend + 0.625], cells: round(N*(bend + 3.625))}
  z: {range: [-0.625, 0.625], cells: round(1.25*N)}
fluid: {viscosity: 1/Re}
boundaries:
  x_min: {type: inflow, velocity: ["max(0, 2 - 8*((y - bend)^2 + z^2))", 0, 0]}
  x_max: wall
  y_min: outflow
  y_max: wall
  z: wall
bodies:
  pipe:
    type: implicit
    expression: hypot(hypot(max(x, 0), max(y, 0)) - bend, z) - 0.5
    invert: true
    reference: {velocity: 1, area: pi/4, length: 1}
time: {end: 30, steady: 1e-4}
output:
  probes: {axis: [-0.5, bend, 0]}
checks:
  - {history: axis.u, value: 2, rtol: 0.01}
