description: >-
  The Taylor-Green vortex at Re 1600. The peak dissipation is checked against the 512^3 spectral result of the 1st
  International Workshop on High-Order CFD Methods (case C3.5).
  Takes 11 s on an H200, with its 21 frames.
parameters: {Re: 1600, N: 256}
domain:
  x: {range: [0, 2*pi], cells: N}
  y: {range: [0, 2*pi], cells: N}
  z: {range: [0, 2*pi], cells: N}
fluid: {viscosity: 1/Re}
boundaries: {x: periodic, y: periodic, z: periodic}
initial:
  velocity: ["sin(x)*cos(y)*cos(z)", "-cos(x)*sin(y)*cos(z)", 0]
time: {end: 10}
output:
  history: {every_steps: 2}
checks:
  - {history: dissipation, reduce: max, value: 0.0128575, rtol: "if(N < 512, 0.05, 0.015)"}
