// The element-wise stages, and the store that applies an op's own.

// exp may overflow to anything in WGSL, so its argument is kept at or below zero.
fn sigmoid(x: vec4f) -> vec4f {
  let e = exp(-abs(x));
  return select(vec4f(1.0), e, x < vec4f(0.0)) / (1.0 + e);
}

fn sigmoidSlope(error: vec4f, y: vec4f) -> vec4f { return error * y * (1.0 - y); }

fn sgd(parameter: vec4f, velocity: vec4f, decay: f32) -> vec4f {
  let moved = parameter - knobs.step * velocity;
  return moved - decay * moved;
}

fn store(row: u32, quad: u32, value: vec4f) {
  if (row >= 4u * quads(live(shape.rows)) || quad >= quads(shape.cols)) { return; }
  let at = row * quads(shape.cols) + quad;
  var x = value;
  {{#stages}}
  {{{.}}}
  {{/stages}}
  out[at] = select(vec4f(0.0), x, inside(row, quad));
}
