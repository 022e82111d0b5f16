// Splices and selects columns. Each pick is the distance of a value from the start of the centre row.

const NO_PICK = {{noPick}};

@compute @workgroup_size(16, 4)
fn main(@builtin(global_invocation_id) id: vec3u) {
  if (id.x >= quads(shape.cols)) { return; }
  let row = min(id.y, frames() - 1u);
  let centre = {{#indexed}}examples[params.cursor + row].x{{/indexed}}{{^indexed}}i32(row){{/indexed}};
  let pick = picks[id.x];
  let none = pick == vec4i(NO_PICK);
  let at = centre * shape.inner + select(pick, vec4i(0), none);
  store(id.y, id.x, select(vec4f(source[at.x], source[at.y], source[at.z], source[at.w]), ZERO, none));
}
