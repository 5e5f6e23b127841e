description: >-
  Convection rolls in a layer heated from below. It is one critical wavelength wide, and rolls grow above Ra 1707.76.
  The diffusivity is 1, so the flux is the Nusselt number. The check holds Millrace's own value at N = 96, where N is
  the cells across the layer.
  Takes 1 s on an H200.
parameters: {Ra: 1e4, Pr: 0.71, N: 48, k: 3.117}
domain:
  x: {range: [0, 2*pi/k], cells: round(4*N/3)}
  y: {range: [0, 1], cells: N}
fluid: {viscosity: Pr}
boundaries: {x: periodic, y: wall}
scalars:
  temperature:
    diffusivity: 1
    initial: 0.5 - y + 1e-3*cos(k*x)*sin(pi*y)
    buoyancy: [0, Ra*Pr]
    boundaries: {y_min: {value: 0.5}, y_max: {value: -0.5}}
time: {end: 1}
checks:
  - {history: temperature.flux.y_min, value: 2.654, rtol: 0.004*(48/N)^2}
