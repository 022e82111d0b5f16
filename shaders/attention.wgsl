// Self-attention and its gradient. An invocation takes one head of one row, and keeps it in registers while it passes
// over the rows in sight. Its neighbours read the same rows, and nothing is added up across invocations.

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
fn sight(row: u32, before: i32, after: i32) -> vec2u {
  let place = placeOf(row);
  let rows = vec2u(row - u32(min(before, place.time)), row + u32(min(after + 1, place.length - place.time)));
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

{{^forward}}
fn gradientHead(row: u32, head: u32) -> Head { return Head({{#head}}gradient[row * WIDTH + head * HEAD + {{.}}u], {{/head}}); }
{{/forward}}

@compute @workgroup_size(LANES)
fn main(@builtin(global_invocation_id) id: vec3u) {
  if (id.x < 4u * quads(frames())) { attend(id.x, id.y); }
}

{{#forward}}
// The softmax is taken as the keys come: when a higher score comes up, the sums so far shrink to match.
fn attend(row: u32, head: u32) {
  let query = sourceHead(row, 0u, head);
  let rows = sight(row, {{left}}, {{right}});
  var mixed: Head;
  var top = -1e30;
  var sum = f32(row >= frames());
  for (var other = rows.x; other < rows.y; other++) {
    let x = score(query, sourceHead(other, 1u, head), row, other, head);
    let fall = exp(-min(abs(x - top), 100.0));
    let kept = select(1.0, fall, x > top);
    let weight = select(fall, 1.0, x > top);
    mixed = combine(mixed, kept, sourceHead(other, 2u, head), weight);
    sum = sum * kept + weight;
    top = max(top, x);
  }
  storeHead(row * WIDTH + head * HEAD, mixed, 1.0 / sum);
  logSums[indexOfLogSum(row, head)] = top + log(sum);
}
{{/forward}}

{{#toQueries}}
fn attend(row: u32, head: u32) {
  let query = sourceHead(row, 0u, head);
  let atResult = gradientHead(row, head);
  // The weighted mean of the gradients at the weights, which a softmax takes from each. The keys' kernel needs it too.
  let mean = product(atResult, Head({{#head}}result[row * WIDTH + head * HEAD + {{.}}u], {{/head}}));
  let logSum = logSums[indexOfLogSum(row, head)];
  logSums[indexOfLogSum(row, head) + 1u] = mean;
  {{#biased}}
  if (row * HEADS + head < 4u * quads(frames() * HEADS)) {
    for (var i = 0u; i < BIAS_STRIDE; i++) { biasGradient[(row * HEADS + head) * BIAS_STRIDE + i] = 0.0; }
  }
  {{/biased}}
  let rows = sight(row, {{left}}, {{right}});
  var atQuery: Head;
  for (var other = rows.x; other < rows.y; other++) {
    let key = sourceHead(other, 1u, head);
    let weight = exp(score(query, key, row, other, head) - logSum);
    let atProduct = SCALE * weight * (product(atResult, sourceHead(other, 2u, head)) - mean);
    atQuery = combine(atQuery, 1.0, key, atProduct);
    {{#biased}}biasGradient[indexOfBias(row, other, head)] += atProduct;{{/biased}}
  }
  storeHead(indexOfHead(row, 0u, head), atQuery, 1.0);
}
{{/toQueries}}

{{#toKeys}}
// Here the other rows are the queries that see this one.
fn attend(row: u32, head: u32) {
  let key = sourceHead(row, 1u, head);
  let value = sourceHead(row, 2u, head);
  let rows = sight(row, {{right}}, {{left}});
  var atKey: Head;
  var atValue: Head;
  for (var other = rows.x; other < rows.y; other++) {
    let query = sourceHead(other, 0u, head);
    let atResult = gradientHead(other, head);
    let at = indexOfLogSum(other, head);
    let weight = exp(score(query, key, other, row, head) - logSums[at]);
    atKey = combine(atKey, 1.0, query, weight * (product(atResult, value) - logSums[at + 1u]));
    atValue = combine(atValue, 1.0, atResult, weight);
  }
  storeHead(indexOfHead(row, 1u, head), atKey, SCALE);
  storeHead(indexOfHead(row, 2u, head), atValue, 1.0);
}
{{/toKeys}}
