description: >-
  A cylinder on a spring, which its own vortices shake across the stream, at Re 150: the case of Ahn & Kallinderis (2006).
  Ur is U / (f D), with the spring's frequency f in a vacuum, and N the number of cells to a diameter.
  Takes 2 s on an H200.
parameters: {Re: 150, Ur: 4, amplitude: 0.562, N: 32, mass: 2}
domain:
  x: {range: [-10, 20], refine: {range: [-0.75, 2], spacing: 1/N, growth: 1.06}}
  y: {range: [-15, 15], refine: {range: [-1.25, 1.25], spacing: 1/N, growth: 1.1}}
fluid: {viscosity: 1/Re}
boundaries: {x_min: {type: inflow, velocity: [1, 0]}, x_max: outflow, y: slip}
initial: {velocity: [1, 0]}
bodies:
  riser:
    type: cylinder
    center: [0, 0]
    radius: 0.5
    motion: {free: [y], mass: mass, stiffness: mass*(2*pi/Ur)^2, velocity: [0, 0.2]}
    reference: {velocity: 1, area: 1}
time: {end: 120}
output:
  history: {every_steps: 2}
  fields: {write: []}
checks:
  - {history: riser.y, reduce: max, from: 100, value: amplitude, atol: 0.04}
