// Applies the epilogue to each value of the source, or to the sum of its parts.

@compute @workgroup_size(16, 4)
fn main(@builtin(global_invocation_id) id: vec3u) {
  if (id.x >= quads(shape.cols)) { return; }
  var sum = source[indexOf(0u, id.y, id.x)];
  for (var part = 1u; part < shape.parts; part++) { sum += source[indexOf(part, id.y, id.x)]; }
  store(id.y, id.x, sum);
}
