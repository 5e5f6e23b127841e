description: >-
  A hot cylinder in a stream at Re 40. Its flux times Re Pr is the Nusselt number. The check holds Millrace's own value
  at N = 48, where N is the number of cells to a diameter.
  Takes 1 s on an H200.
parameters: {Re: 40, Pr: 0.71, N: 24}
domain:
  x: {range: [-15, 25], refine: {range: [-0.75, 2], spacing: 1/N, growth: 1.07}}
  y: {range: [-20, 20], refine: {range: [-0.75, 0.75], spacing: 1/N, growth: 1.1}}
fluid: {viscosity: 1/Re}
boundaries:
  x_min: {type: inflow, velocity: [1, 0]}
  x_max: outflow
  y: slip
initial: {velocity: [1, 0]}
bodies:
  cylinder: {type: cylinder, center: [0, 0], radius: 0.5, reference: {velocity: 1, area: 1}}
scalars:
  temperature:
    diffusivity: 1/(Re*Pr)
    boundaries: {x_min: {value: 0}, cylinder: {value: 1}}
time: {end: 60, steady: 1e-4}
checks:
  - {history: temperature.flux.cylinder, value: 3.281/(Re*Pr), rtol: 0.003*(24/N)^2}
