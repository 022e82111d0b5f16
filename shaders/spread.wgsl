// Gives each row of a run the source's row for that run.

fn valueOf(row: u32, quad: u32) -> vec4f {
  let place = placeOf(row);
  let run = place.time / {{window}};
  let x = source[u32(segmentOf(place.segment).first + run) * quads(shape.cols) + quad];
  return x{{#shared}} / f32(min({{window}}, place.length - run * {{window}})){{/shared}};
}
