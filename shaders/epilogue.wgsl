// The store that applies an op's epilogue.

fn store(row: u32, quad: u32, value: vec4f) { storeInPart(0u, row, quad, value); }

fn storeInPart(part: u32, row: u32, quad: u32, value: vec4f) {
  if (row >= 4u * quads(live(shape.rows)) || quad >= quads(shape.cols)) { return; }
  let at = indexOf(part, row, quad);
  var x = value;
  {{#epilogue}}
  {{{.}}}
  {{/epilogue}}
  put(at, select(ZERO, x, inside(row, quad)));
}
