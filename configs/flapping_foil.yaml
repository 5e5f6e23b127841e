description: >-
  A foil that heaves and pitches, at Re 500 and a Strouhal number of 0.3. Its thrust is -`foil.fx`, and its efficiency that
  thrust over `foil.power`, since the stream's speed is 1. N is the number of cells to the chord. The checks hold it to
  its own values.
  Takes 1 s on an H200, and 7 s on two CPU cores.
parameters: {Re: 500, heave: 0.5, pitch: 25, St: 0.3, period: 2*heave/St, N: 64}
domain:
  x: {range: [-6, 12], refine: {range: [-0.2, 2.5], spacing: 1/N, growth: 1.04}}
  y: {range: [-7, 7], refine: {range: [-0.9, 0.9], spacing: 1/N, growth: 1.08}}
fluid: {viscosity: 1/Re}
boundaries: {x_min: {type: inflow, velocity: [1, 0]}, x_max: outflow, y: slip}
initial: {velocity: [1, 0]}
bodies:
  foil:
    type: naca
    code: "0015"
    chord: 1
    motion:
      translate: [0, heave*cos(2*pi*t/period)]
      rotate: {degrees: pitch*sin(2*pi*t/period), about: [1/3, 0]}
    reference: {velocity: 1, area: 1}
time: {end: 4*period}
output:
  history: {every_steps: 2}
  fields: {write: [velocity, vorticity], every: period/16}
checks:
  - {history: foil.fx, reduce: mean, from: 2*period, value: -0.0805, rtol: 0.05}
  - {history: foil.power, reduce: mean, from: 2*period, value: 0.428, rtol: 0.05}
