// One step of four units of an LSTM, for recurrence.wgsl.

const LIMIT = vec4f({{cellLimit}});

fn peephole(gate: u32, unit: u32) -> vec4f { return {{#hasVector}}vector[gate * H + unit]{{/hasVector}}{{^hasVector}}ZERO{{/hasVector}}; }

fn cellAt(row: i32, unit: u32) -> vec4f { return select(ZERO, cells[u32(max(row, 0)) * H + unit], row >= 0); }

{{^backward}}
fn advance(at: Step, unit: u32) {
  let old = cellAt(at.before, unit);
  let input = sigmoid(preactivation(at, unit) + peephole(0u, unit) * old);
  let forget = sigmoid(preactivation(at, H + unit) + peephole(1u, unit) * old);
  let candidate = safeTanh(preactivation(at, 2u * H + unit));
  let cell = clamp(forget * old + input * candidate, -LIMIT, LIMIT);
  let output = sigmoid(preactivation(at, 3u * H + unit) + peephole(2u, unit) * cell);
  let first = at.row * ALL + unit;
  gates[first] = input;
  gates[first + H] = forget;
  gates[first + 2u * H] = candidate;
  gates[first + 3u * H] = output;
  cells[at.row * H + unit] = cell;
  out[at.row * H + unit] = output * safeTanh(cell);
}
{{/backward}}

{{#backward}}
fn advance(at: Step, unit: u32) {
  let first = at.row * ALL + unit;
  let input = gates[first];
  let forget = gates[first + H];
  let candidate = gates[first + 2u * H];
  let output = gates[first + 3u * H];
  let cell = cells[at.row * H + unit];
  let squashed = safeTanh(cell);
  let atHidden = gradientAtOutput(at, unit);
  let atOutput = sigmoidDerivative(atHidden * squashed, output);
  let free = tanhDerivative(atHidden * output, squashed) + carriedTo(at, unit) + atOutput * peephole(2u, unit);
  let atCell = select(free, ZERO, abs(cell) >= LIMIT);
  let atInput = sigmoidDerivative(atCell * candidate, input);
  let atForget = sigmoidDerivative(atCell * cellAt(at.after, unit), forget);
  out[first] = atInput;
  out[first + H] = atForget;
  out[first + 2u * H] = tanhDerivative(atCell * input, candidate);
  out[first + 3u * H] = atOutput;
  carried[at.row * H + unit] = atCell * forget + atInput * peephole(0u, unit) + atForget * peephole(1u, unit);
}
{{/backward}}
