// The pointwise functions of src/backends/pointwise.ts.

const ZERO = vec4f(0.0);
const LEAST_NORMAL = vec4f(1.17549435e-38);

// In WGSL an overflow may give anything, so exp is never given a positive argument.
fn sigmoid(x: vec4f) -> vec4f {
  let e = exp(-abs(x));
  return select(vec4f(1.0), e, x < ZERO) / (1.0 + e);
}
fn sigmoidDerivative(gradient: vec4f, y: vec4f) -> vec4f { return gradient * y * (1.0 - y); }

// Metal's own tanh gives NaN above 43.
fn safeTanh(x: vec4f) -> vec4f {
  let e = exp(-2.0 * abs(x));
  return sign(x) * (1.0 - e) / (1.0 + e);
}
fn tanhDerivative(gradient: vec4f, y: vec4f) -> vec4f { return gradient * (1.0 - y * y); }

fn relu(x: vec4f) -> vec4f { return select(x, ZERO, x < ZERO); }
fn reluDerivative(gradient: vec4f, y: vec4f) -> vec4f { return select(ZERO, gradient, y > ZERO); }

fn normalDensity(x: vec4f) -> vec4f { return 0.39894228 * exp(-0.5 * min(x * x, vec4f(200.0))); }
// Φ(x), by Abramowitz and Stegun's 26.2.17.
fn normalShare(x: vec4f) -> vec4f {
  let t = 1.0 / (1.0 + 0.2316419 * abs(x));
  let tail = normalDensity(x) * t * (0.31938153 + t * (-0.356563782 + t * (1.781477937 + t * (-1.821255978 + t * 1.330274429))));
  return select(1.0 - tail, tail, x < ZERO);
}
fn geluDerivative(gradient: vec4f, x: vec4f) -> vec4f { return gradient * (normalShare(x) + x * normalDensity(x)); }

fn swishDerivative(gradient: vec4f, x: vec4f) -> vec4f {
  let s = sigmoid(x);
  return gradient * (s + x * s * (1.0 - s));
}

// `pow` goes through a logarithm and loses bits, so the exponents of the 2-norm do without it.
fn power(x: vec4f, exponent: f32, keepsSign: bool) -> vec4f {
  let size = select(abs(x), vec4f(1.0), x == ZERO);
  var y = size;
  if (exponent == 2.0) { y = size * size; }
  else if (exponent == 0.5) { y = sqrt(size); }
  else if (exponent == -1.0) { y = 1.0 / size; }
  else if (exponent != 1.0) { y = pow(size, vec4f(exponent)); }
  return y * select(abs(sign(x)), sign(x), keepsSign);
}

fn flooredLog(x: vec4f) -> vec4f { return select(log(x), vec4f(LOG_FLOOR), x <= LEAST_NORMAL); }
fn logDerivative(gradient: vec4f, x: vec4f) -> vec4f { return select(gradient / x, ZERO, x <= LEAST_NORMAL); }

// `mix` of src/base/random.ts.
fn scramble(word: vec4u) -> vec4u {
  var x = (word ^ (word >> vec4u(16u))) * 0x85ebca6bu;
  x = (x ^ (x >> vec4u(13u))) * 0xc2b2ae35u;
  return x ^ (x >> vec4u(16u));
}

fn dropout(x: vec4f, index: vec4u, constants: vec4f) -> vec4f {
  let rate = constants.x;
  let key = scramble(vec4u(params.random + u32(constants.y)));
  let draw = vec4f(scramble(key + index * {{golden}}u) >> vec4u(8u));
  return select(x / (1.0 - rate), ZERO, draw < vec4f(rate * 16777216.0));
}

fn clip(x: vec4f, squaredNorm: f32, limit: f32) -> vec4f { return x * (limit / max(sqrt(squaredNorm), limit)); }

fn blend(mean: vec4f, x: vec4f, kept: f32) -> vec4f { return kept * mean + (1.0 - kept) * x; }

// Decay is subtracted, because 1 − decay would round most of a small one away.
fn descend(parameter: vec4f, direction: vec4f, constants: vec4f) -> vec4f {
  let rate = constants.x;
  let decay = constants.y;
  let moved = parameter - (decay * params.decayBefore * parameter + rate * params.step * direction);
  return moved - decay * params.decayAfter * moved;
}
