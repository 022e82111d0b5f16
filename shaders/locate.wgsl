// Finds each row's segment by bisection.

fn valueOf(row: u32, quad: u32) -> vec4f {
  var low = 0u;
  for (var high = segmentCount(); high - low > 1u;) {
    let middle = (low + high) / 2u;
    if (segmentOf(middle).first <= i32(row)) { low = middle; } else { high = middle; }
  }
  let segment = segmentOf(low);
  return vec4f(f32(low), f32(i32(row) - segment.first), f32(segment.length), 0.0);
}

fn store(row: u32, quad: u32, value: vec4f) { put(row, select(ZERO, value, inside(row, quad))); }
