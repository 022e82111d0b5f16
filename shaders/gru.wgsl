// One step of four units of a GRU, for recurrence.wgsl.

{{^backward}}
fn advance(at: Step, unit: u32) {
  let reset = sigmoid(preactivation(at, unit));
  let update = sigmoid(preactivation(at, H + unit));
  let inner = productAt(at, 2u * H + unit) + vector[unit];
  let first = at.row * ALL + unit;
  let candidate = safeTanh(source[first + 2u * H] + reset * inner);
  let change = select(ZERO, out[u32(max(at.before, 0)) * H + unit], at.before >= 0) - candidate;
  gates[first] = reset;
  gates[first + H] = update;
  gates[first + 2u * H] = candidate;
  cells[2u * at.row * H + unit] = inner;
  cells[(2u * at.row + 1u) * H + unit] = change;
  out[at.row * H + unit] = candidate + update * change;
}
{{/backward}}

{{#backward}}
fn advance(at: Step, unit: u32) {
  let first = at.row * ALL + unit;
  let reset = gates[first];
  let update = gates[first + H];
  let atHidden = gradientAtOutput(at, unit) + carriedTo(at, unit);
  let atCandidate = tanhDerivative(atHidden * (1.0 - update), gates[first + 2u * H]);
  let atReset = sigmoidDerivative(atCandidate * cells[2u * at.row * H + unit], reset);
  let atUpdate = sigmoidDerivative(atHidden * cells[(2u * at.row + 1u) * H + unit], update);
  out[first] = atReset;
  out[first + H] = atUpdate;
  out[first + 2u * H] = atCandidate;
  productGradient[first] = atReset;
  productGradient[first + H] = atUpdate;
  productGradient[first + 2u * H] = atCandidate * reset;
  carried[at.row * H + unit] = atHidden * update;
}
{{/backward}}
