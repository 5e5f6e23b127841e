description: >-
  Natural convection in a square with a hot and a cold side. The Nusselt numbers are those of Hortmann, Perić &
  Scheuerer (1990) for Ra 1e4, 1e5 and 1e6. The diffusivity is 1, so the flux is the Nusselt number. N is the cells to a
  side.
  Takes 2 s on an H200.
parameters:
  Ra: 1e5
  Pr: 0.71
  N: 128
  Nu: if(Ra < 3e4, 2.24475, if(Ra < 3e5, 4.52164, 8.82513))
domain:
  x: {range: [0, 1], cells: N, stretch: {tanh: 1}}
  y: {range: [0, 1], cells: N, stretch: {tanh: 1}}
fluid: {viscosity: Pr}
boundaries: {x: wall, y: wall}
scalars:
  temperature:
    diffusivity: 1
    initial: 0.5 - x
    buoyancy: [0, Ra*Pr]
    boundaries: {x_min: {value: 0.5}, x_max: {value: -0.5}}
time: {end: 2, steady: 1e-4*sqrt(Ra)}
checks:
  - {history: temperature.flux.x_min, value: Nu, rtol: 0.003*(128/N)^2}
  - {history: temperature.flux.x_max, value: -Nu, rtol: 0.003*(128/N)^2}
