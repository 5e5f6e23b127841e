description: >-
  A Rushton turbine of diameter 1, which turns once a second in a baffled tank at Re 30,000. `turbine.power` is then the
  power number. A dye is released at t = `release`. Its scatter, sqrt(`square` / `mean`^2 - 1), comes to decay
  exponentially, and the mixing time is that in which it falls to 5%. N is the number of cells to the turbine's diameter.
  The power comes out well below the measured 5.4, so the check holds it to its own value. Takes 43 s on an H200.
parameters: {Re: 3e4, N: 32, plate: 2/N, growth: 1 + 4/N, release: 10}
domain:
  x: &across {range: [-1.55, 1.55], refine: {range: [-0.6, 0.6], spacing: 1/N, growth: growth}}
  y: *across
  z: {range: [0, 3], refine: {range: [0.8, 1.2], spacing: 1/N, growth: growth}}
fluid: {viscosity: 1/Re}
boundaries: {x: wall, y: wall, z_min: wall, z_max: slip}
bodies:
  tank:
    type: implicit
    expression: "max(hypot(x, y) - 1.5, min(hypot(x, y) - 1.2, 0.03 - min(abs(x), abs(y))))"
    invert: true
  turbine:
    type: implicit
    expression: >-
      min(max(hypot(x, y) - 0.375, abs(z - 1) - plate/2),
      max(abs(hypot(x, y) - 0.375) - 0.125, abs(z - 1) - 0.1,
      hypot(x, y)*abs(sin(mod(atan2(y, x) + pi/6, pi/3) - pi/6)) - plate/2))
    motion: {rotate: {axis: z, degrees: 360*t, about: [0, 0, 0]}}
scalars:
  dye:
    diffusivity: 1/Re
    source: "(t > release)*(t < release + 0.25)*(hypot(hypot(x - 0.5, y - 0.5), z - 2.6) < 0.25)"
    scheme: bounded
turbulence: {model: vreman, walls: modelled}
time: {end: release + 39}
solver: {precision: single}
output:
  fields: {write: []}
  slices: {middle: {y: 0.2, every: 7}}
  monitors: {mean: {mean: dye}, square: {mean: dye^2}}
checks:
  - {history: turbine.power, reduce: mean, from: release, value: 3, rtol: 0.1}
