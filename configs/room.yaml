description: >-
  A ventilated room with a warm cabinet. Units are metres, seconds and degrees Celsius. Cool air enters under the
  ceiling and leaves by the floor. The scalar `age` is the time that the air has spent inside. N is the cells to a
  metre. It warns that its walls are not resolved, so take their friction and heat transfer as rough.
  Takes 38 s on an H200.
parameters: {N: 20, U: 0.5, flow: U*2*0.3, heat: 300/1200}
domain:
  x: {range: [0, 4], cells: 4*N}
  y: {range: [0, 3], cells: 3*N}
  z: {range: [0, 2.4], cells: 2.4*N}
fluid: {density: 1.2, kinematic_viscosity: 1.5e-5}
boundaries:
  x_min: {type: wall, patches: {inlet: {y: [0.5, 2.5], z: [2.1, 2.4], type: inflow, velocity: [U, 0, 0]}}}
  x_max: {type: wall, patches: {outlet: {y: [0.5, 2.5], z: [0, 0.3], type: outflow}}}
  y: wall
  z: wall
bodies:
  cabinet: {type: box, min: [1.5, 1, -1], max: [2.5, 2, 1]}
scalars:
  temperature:
    diffusivity: 2.1e-5
    initial: 20 + heat/flow
    buoyancy: [0, 0, 9.81/293]
    reference: 20
    scheme: bounded
    boundaries: {inlet: {value: 20}, cabinet: {flux: heat/5}}
  age: {diffusivity: 2.1e-5, source: 1, scheme: bounded, boundaries: {inlet: {value: 0}}}
turbulence: {model: vreman}
time: {end: 600}
output:
  probes: {desk: [3.2, 1.5, 1.1]}
  slices: {middle: {y: 1.5, every: 5}}
  averages: {start: 350, every_steps: 10}
checks:
  # The air that leaves carries the cabinet's heat, and is as old as the room's volume over the flow rate.
  - {history: temperature.flux.outlet, reduce: mean, from: 350, value: -U*(20 + heat/flow), atol: 0.1*U*heat/flow}
  - {history: age.flux.outlet, reduce: mean, from: 350, value: -U*(4*3*2.4 - 1)/flow, rtol: 0.1}
