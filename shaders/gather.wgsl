// Splices and selects columns. Each pick is the distance of a value from the start of the centre row.

const NO_PICK = {{noPick}};

fn picked(start: i32, pick: i32) -> f32 {
  if (pick == NO_PICK) { return 0.0; }
  return source[start + pick];
}

@compute @workgroup_size(16, 4)
fn main(@builtin(global_invocation_id) id: vec3u) {
  if (id.x >= quads(shape.cols)) { return; }
  let row = min(id.y, knobs.frames - 1u);
  let centre = {{#indexed}}examples[knobs.cursor + row].x{{/indexed}}{{^indexed}}i32(row){{/indexed}};
  let start = centre * shape.inner;
  let pick = picks[id.x];
  store(id.y, id.x, vec4f(picked(start, pick.x), picked(start, pick.y), picked(start, pick.z), picked(start, pick.w)));
}
