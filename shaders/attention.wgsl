// Self-attention and its gradient. An invocation takes one head of one row, and keeps it in registers while it passes
// over the rows in sight, in order, so nothing is added up across invocations. On a GPU a workgroup brings the rows that
// its own see into workgroup memory, a tile at a time. Each pass gives `fetch`, `begin`, `visit` and `finish`.

const HEADS = {{heads}}u;
const HEAD = {{head.length}}u;
const WIDTH = HEADS * HEAD;
const SCALE = inverseSqrt(f32(4u * HEAD));

alias Head = array<vec4f, HEAD>;

// `part` is 0 for the query, 1 for the key and 2 for the value.
fn indexOfHead(row: u32, part: u32, head: u32) -> u32 { return (3u * row + part) * WIDTH + head * HEAD; }

fn sourceHead(row: u32, part: u32, head: u32) -> Head {
  let at = indexOfHead(row, part, head);
  return Head({{#head}}source[at + {{.}}u], {{/head}});
}

fn storeHead(at: u32, x: Head, factor: f32) { {{#head}}out[at + {{.}}u] = x[{{.}}] * factor; {{/head}}}

fn product(x: Head, y: Head) -> f32 { return dot(ZERO{{#head}} + x[{{.}}] * y[{{.}}]{{/head}}, vec4f(1.0)); }

fn combine(x: Head, a: f32, y: Head, b: f32) -> Head { return Head({{#head}}x[{{.}}] * a + y[{{.}}] * b, {{/head}}); }

// The first row in sight, and the one after the last. A row of padding sees none.
fn sight(row: u32) -> vec2u {
  let place = placeOf(row);
  let rows = vec2u(row - u32(min({{before}}, place.time)), row + u32(min({{after}} + 1, place.length - place.time)));
  return select(vec2u(0u), rows, row < frames());
}

fn indexOfLogSum(row: u32, head: u32) -> u32 { return row * 4u * quads(2u * HEADS) + 2u * head; }

{{#biased}}
const REACH = {{reach}};
const BIAS_STRIDE = {{biasStride}}u;
fn indexOfBias(row: u32, other: u32, head: u32) -> u32 {
  return (row * HEADS + head) * BIAS_STRIDE + u32(clamp(i32(other) - i32(row), -REACH, REACH) + REACH);
}
{{/biased}}

fn score(query: Head, key: Head, row: u32, other: u32, head: u32) -> f32 {
  return SCALE * (product(query, key){{#biased}} + bias[indexOfBias(row, other, head)]{{/biased}});
}

{{^software}}
// The two heads of a row lie side by side. The odd length puts neighbouring rows in different banks.
const PITCH = 2u * HEAD + 1u;
const TILE = min(LANES, {{workgroupQuads}}u / PITCH);
var<workgroup> tile: array<vec4f, TILE * PITCH>;

fn tiledHead(at: u32) -> Head { return Head({{#head}}tile[at + {{.}}u], {{/head}}); }
{{/software}}

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let row = group.x * LANES + lane;
  let head = group.y;
  let rows = sight(row);
  var own = begin(min(row, frames() - 1u), head);
  {{#biased}}{{#toQueries}}
  if (row * HEADS + head < 4u * quads(frames() * HEADS)) {
    for (var i = 0u; i < BIAS_STRIDE; i++) { biasGradient[(row * HEADS + head) * BIAS_STRIDE + i] = 0.0; }
  }
  {{/toQueries}}{{/biased}}

  {{#software}}
  for (var other = rows.x; other < rows.y; other++) {
    let first = Head({{#head}}fetch(other, head, 0u, {{.}}u), {{/head}});
    visit(&own, row, other, head, first, Head({{#head}}fetch(other, head, 1u, {{.}}u), {{/head}}));
  }
  {{/software}}
  {{^software}}
  let end = sight(min(group.x * LANES + LANES, frames()) - 1u).y;
  for (var top = sight(group.x * LANES).x; top < end; top += TILE) {
    for (var i = lane; i < min(TILE, end - top) * HEAD; i += LANES) {
      let at = i / HEAD * PITCH + i % HEAD;
      tile[at] = fetch(top + i / HEAD, head, 0u, i % HEAD);
      tile[at + HEAD] = fetch(top + i / HEAD, head, 1u, i % HEAD);
    }
    workgroupBarrier();
    for (var other = max(rows.x, top); other < min(rows.y, top + TILE); other++) {
      let at = (other - top) * PITCH;
      visit(&own, row, other, head, tiledHead(at), tiledHead(at + HEAD));
    }
    workgroupBarrier();
  }
  {{/software}}
  if (row < 4u * quads(frames())) { finish(own, row, head); }
}

{{^toKeys}}
// A quad of another row's key, or of its value.
fn fetch(other: u32, head: u32, which: u32, quad: u32) -> vec4f { return source[indexOfHead(other, 1u + which, head) + quad]; }
{{/toKeys}}

{{#forward}}
struct Own { query: Head, mixed: Head, top: f32, sum: f32 }

fn begin(row: u32, head: u32) -> Own { return Own(sourceHead(row, 0u, head), Head(), -1e30, 0.0); }

// The softmax is taken as the keys come: when a higher score comes up, the sums so far shrink to match.
fn visit(own: ptr<function, Own>, row: u32, other: u32, head: u32, key: Head, value: Head) {
  let x = score((*own).query, key, row, other, head);
  let top = (*own).top;
  let fall = exp(-min(abs(x - top), 100.0));
  let kept = select(1.0, fall, x > top);
  let weight = select(fall, 1.0, x > top);
  (*own).mixed = combine((*own).mixed, kept, value, weight);
  (*own).sum = (*own).sum * kept + weight;
  (*own).top = max(top, x);
}

fn finish(own: Own, row: u32, head: u32) {
  let sum = own.sum + f32(row >= frames());
  storeHead(row * WIDTH + head * HEAD, own.mixed, 1.0 / sum);
  logSums[indexOfLogSum(row, head)] = own.top + log(sum);
}
{{/forward}}

{{#toQueries}}
// `mean` is the weighted mean of the gradients at the weights, which a softmax takes from each. The keys' pass needs it too.
struct Own { query: Head, atResult: Head, atQuery: Head, mean: f32, logSum: f32 }

fn begin(row: u32, head: u32) -> Own {
  let at = row * WIDTH + head * HEAD;
  let atResult = Head({{#head}}gradient[at + {{.}}u], {{/head}});
  let mean = product(atResult, Head({{#head}}result[at + {{.}}u], {{/head}}));
  return Own(sourceHead(row, 0u, head), atResult, Head(), mean, logSums[indexOfLogSum(row, head)]);
}

fn visit(own: ptr<function, Own>, row: u32, other: u32, head: u32, key: Head, value: Head) {
  let weight = exp(score((*own).query, key, row, other, head) - (*own).logSum);
  let atProduct = SCALE * weight * (product((*own).atResult, value) - (*own).mean);
  (*own).atQuery = combine((*own).atQuery, 1.0, key, atProduct);
  {{#biased}}biasGradient[indexOfBias(row, other, head)] += atProduct;{{/biased}}
}

fn finish(own: Own, row: u32, head: u32) {
  storeHead(indexOfHead(row, 0u, head), own.atQuery, 1.0);
  logSums[indexOfLogSum(row, head) + 1u] = own.mean;
}
{{/toQueries}}

{{#toKeys}}
// Here the other rows are the queries that see this one.
struct Own { key: Head, value: Head, atKey: Head, atValue: Head }

// A quad of another row's query, or of the gradient at its result.
fn fetch(other: u32, head: u32, which: u32, quad: u32) -> vec4f {
  if (which == 0u) { return source[indexOfHead(other, 0u, head) + quad]; }
  return gradient[other * WIDTH + head * HEAD + quad];
}

fn begin(row: u32, head: u32) -> Own { return Own(sourceHead(row, 1u, head), sourceHead(row, 2u, head), Head(), Head()); }

fn visit(own: ptr<function, Own>, row: u32, other: u32, head: u32, query: Head, atResult: Head) {
  let at = indexOfLogSum(other, head);
  let weight = exp(score(query, (*own).key, other, row, head) - logSums[at]);
  (*own).atKey = combine((*own).atKey, 1.0, query, weight * (product(atResult, (*own).value) - logSums[at + 1u]));
  (*own).atValue = combine((*own).atValue, 1.0, atResult, weight);
}

fn finish(own: Own, row: u32, head: u32) {
  storeHead(indexOfHead(row, 1u, head), own.atKey, SCALE);
  storeHead(indexOfHead(row, 2u, head), own.atValue, 1.0);
}
{{/toKeys}}
