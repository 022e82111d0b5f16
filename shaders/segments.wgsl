// Finds rows within segments, for the ops of src/backends/time-ops.ts.

struct Segment { first: i32, length: i32 }
struct Place { segment: u32, time: i32, length: i32 }

fn segmentCount() -> u32 { return params.rows[0].y; }

{{#hasSegments}}
fn segmentOf(number: u32) -> Segment {
  let entry = segments[params.firstSegment + number];
  return Segment(entry.x, entry.y);
}
{{/hasSegments}}

{{#hasPlaces}}
// A row of padding is given the last row's.
fn placeOf(row: u32) -> Place {
  let entry = places[min(row, frames() - 1u)];
  return Place(u32(entry.x), i32(entry.y), i32(entry.z));
}
{{/hasPlaces}}

{{#taps}}
const TAPS = {{count}}u;
const OFFSETS = array<i32, TAPS>({{#offsets}}{{.}}, {{/offsets}});
{{/taps}}

{{#byQuad}}
// The file that follows gives `valueOf`.
@compute @workgroup_size(16, 4)
fn main(@builtin(global_invocation_id) id: vec3u) {
  if (id.x < quads(shape.cols)) { store(id.y, id.x, valueOf(min(id.y, frames() - 1u), id.x)); }
}
{{/byQuad}}
