// The ops of src/backends/time-ops.ts in plain float64. Each gives row r of its output, as in interpreter.ts.
import { CTC_FLOOR } from '../../src/backends/constants.ts';
import { liveRows } from '../../src/backends/ops.ts';
import { range, sum } from '../../src/base/lists.ts';

const sigmoid = (x) => 1 / (1 + Math.exp(-x));
const clamp = (x, low, high) => Math.min(Math.max(x, low), high);
const dot = (x, y) => x.reduce((total, value, i) => total + value * y[i], 0);
const byColumn = ({ cols }, term) => range(cols).map(term);
const remembered = ({ memo }, key, work) => memo.get(key) ?? memo.set(key, work()).get(key);

const segmentsOf = ({ segments }, { row, params }) =>
  range(params.rows[1]).map((s) => row(segments, params.firstSegment + s));

/** Where row r of the output lies, and the same segment in the source. */
function placeOf(op, r, context) {
  const [segment, time, length] = context.row(op.places, r);
  const [first, sourceLength] = op.segments ? segmentsOf(op, context)[segment] : [];
  return { time, length, first, sourceLength };
}

/** The time that a tap reads, or −1. */
function tapAt({ stride = 1, edges }, time, offset, length) {
  const wanted = time * stride + offset;
  return edges === 'repeat' || (wanted >= 0 && wanted < length) ? clamp(wanted, 0, length - 1) : -1;
}

function tapped(op, r, offset, c, context) {
  const { time, length } = placeOf(op, r, context);
  return tapAt(op, time, offset, length) < 0 ? 0 : context.at(op.source, r + offset, c);
}

/** One query of one head: the rows that it sees, with their weights and their columns of the bias. */
function attend(op, r, head, context) {
  const { source, bias, heads, left, right } = op;
  const size = source.cols / 3 / heads;
  const columns = (part) => range(size, (part * heads + head) * size);
  const of = (tensor, row, part = 0) => columns(part).map((c) => context.at(tensor, row, c));
  const { time, length } = placeOf(op, r, context);
  const seen = range(length, r - time).filter((row) => row >= r - left && row <= r + right);
  const distance = (row) => clamp(row - r + (bias.cols - 1) / 2, 0, bias.cols - 1);
  const scores = seen.map(
    (row) =>
      (dot(of(source, r), of(source, row, 1)) +
        (bias ? context.at(bias, r * heads + head, distance(row)) : 0)) /
      Math.sqrt(size),
  );
  const terms = scores.map((score) => Math.exp(score - Math.max(...scores)));
  return { size, columns, of, seen, distance, weights: terms.map((term) => term / sum(terms)) };
}

function attentionGradients(op, context) {
  const { source, gradient, biasGradient, heads } = op;
  const out = range(liveRows(source, context.params)).map(() => new Float64Array(source.cols));
  out.forEach((_, r) =>
    range(heads).forEach((head) => {
      const { size, columns, of, seen, distance, weights } = attend(op, r, head, context);
      const add = (row, part, factor, values) =>
        columns(part).forEach((c, i) => (out[row][c] += factor * values[i]));
      const atWeights = seen.map((row) => dot(of(gradient, r), of(source, row, 2)));
      const atBias = biasGradient && context.row(biasGradient, r * heads + head).fill(0);
      seen.forEach((row, j) => {
        const atProduct = (weights[j] * (atWeights[j] - dot(weights, atWeights))) / Math.sqrt(size);
        add(r, 0, atProduct, of(source, row, 1));
        add(row, 1, atProduct, of(source, r));
        add(row, 2, weights[j], of(gradient, r));
        if (atBias) atBias[distance(row)] += atProduct;
      });
    }),
  );
  return out;
}

/** Each segment's rows in the order of the recurrence. */
const sequencesOf = (op, context) =>
  segmentsOf(op, context).map(([first, length]) =>
    op.reversed ? range(length, first).reverse() : range(length, first),
  );

function recur(op, context) {
  const { source, weights, vector, gates, cells, cellLimit } = op;
  const { at, row } = context;
  const H = weights.rows;
  const extra = (i) => (vector ? at(vector, 0, i) : 0);
  const out = [];
  for (const rows of sequencesOf(op, context)) {
    let hidden = Array(H).fill(0);
    const cell = Array(H).fill(0);
    for (const r of rows) {
      const product = byColumn(weights, (c) => sum(hidden.map((h, k) => h * at(weights, k, c))));
      const input = (gate, u) => at(source, r, gate * H + u) + product[gate * H + u];
      const keep = (tensor, u, values) =>
        values.forEach((value, part) => (row(tensor, r)[part * H + u] = value));
      out[r] = hidden = hidden.map((old, u) => {
        if (op.cell === 'gru') {
          const [reset, update, inner] = [
            sigmoid(input(0, u)),
            sigmoid(input(1, u)),
            product[2 * H + u] + extra(u),
          ];
          const candidate = Math.tanh(at(source, r, 2 * H + u) + reset * inner);
          keep(gates, u, [reset, update, candidate]);
          keep(cells, u, [inner, old - candidate]);
          return (1 - update) * candidate + update * old;
        }
        const [i, f] = [0, 1].map((gate) => sigmoid(input(gate, u) + extra(gate * H + u) * cell[u]));
        const g = Math.tanh(input(2, u));
        cell[u] = clamp(f * cell[u] + i * g, -cellLimit, cellLimit);
        const o = sigmoid(input(3, u) + extra(2 * H + u) * cell[u]);
        keep(gates, u, [i, f, g, o]);
        keep(cells, u, [cell[u]]);
        return o * Math.tanh(cell[u]);
      });
    }
  }
  return out;
}

function recurBack(op, context) {
  const { gradient, weights, vector, gates, cells, cellLimit, productGradient } = op;
  const { at, row } = context;
  const H = weights.rows;
  const extra = (i) => (vector ? at(vector, 0, i) : 0);
  const out = [];
  for (const rows of sequencesOf(op, context)) {
    const carried = Array(H).fill(0);
    let atProduct = Array(weights.cols).fill(0);
    for (const [t, r] of [...rows.entries()].reverse()) {
      const units = range(H).map((u) => {
        const atHidden = at(gradient, r, u) + dot(atProduct, row(weights, u));
        const values = range(weights.cols / H).map((gate) => at(gates, r, gate * H + u));
        if (op.cell === 'gru') {
          const [[reset, update, candidate], total] = [values, atHidden + carried[u]];
          const atCandidate = total * (1 - update) * (1 - candidate ** 2);
          carried[u] = total * update;
          return [
            atCandidate * at(cells, r, u) * reset * (1 - reset),
            total * at(cells, r, H + u) * update * (1 - update),
            atCandidate,
          ];
        }
        const [[i, f, g, o], cell, old] = [values, at(cells, r, u), t > 0 ? at(cells, rows[t - 1], u) : 0];
        const atO = atHidden * Math.tanh(cell) * o * (1 - o);
        const free = atHidden * o * (1 - Math.tanh(cell) ** 2) + carried[u] + atO * extra(2 * H + u);
        const atCell = Math.abs(cell) < cellLimit ? free : 0;
        const [atI, atF] = [atCell * g * i * (1 - i), atCell * old * f * (1 - f)];
        carried[u] = atCell * f + atI * extra(u) + atF * extra(H + u);
        return [atI, atF, atCell * i * (1 - g * g), atO];
      });
      out[r] = byColumn(weights, (c) => units[c % H][Math.floor(c / H)]);
      atProduct = out[r].map((x, c) => (productGradient && c >= 2 * H ? x * at(gates, r, c % H) : x));
      if (productGradient) row(productGradient, r).set(atProduct);
    }
  }
  return out;
}

function logAdd(x, y) {
  const top = Math.max(x, y);
  return top === -Infinity ? top : top + Math.log1p(Math.exp(-Math.abs(x - y)));
}

/** Graves's forward variables, in logarithms, over the tokens with blanks around them. */
function forwardVariables(logP, states) {
  let last = [0];
  return logP.map((row) => {
    const from = (s) => last[s] ?? -Infinity;
    const skip = (s) => (states[s] === states[s - 2] ? -Infinity : from(s - 2));
    return (last = states.map((token, s) => logAdd(logAdd(from(s), from(s - 1)), skip(s)) + row[token]));
  });
}

function editDistance(guess, text) {
  let above = range(text.length + 1);
  for (const token of guess) {
    const row = [above[0] + 1];
    text.forEach((wanted, j) =>
      row.push(Math.min(row[j] + 1, above[j + 1] + 1, above[j] + (token !== wanted))),
    );
    above = row;
  }
  return above.at(-1);
}

function ctcGradients(op, context) {
  const { at, row, params } = context;
  return segmentsOf(op, context).flatMap(([first, length], number) => {
    const [start, count] = row(op.transcripts, params.firstSegment + number);
    const text = range(count, start).map((i) => at(op.tokens, i, 0));
    const states = [0, ...text.flatMap((token) => [token, 0])];
    const P = range(length, first).map((r) => row(op.source, r));
    const logP = P.map((each) => each.map((p) => Math.log(Math.max(p, CTC_FLOOR))));
    const alpha = forwardVariables(logP, states);
    const beta = forwardVariables(logP.toReversed(), states.toReversed());
    const likelihood = alpha.at(-1).slice(-2).reduce(logAdd);
    const possible = likelihood !== -Infinity;
    const guess = P.map((p) => p.indexOf(Math.max(...p))).filter((c, t, all) => c > 0 && c !== all[t - 1]);
    const figures = [possible ? -likelihood : 0, count - editDistance(guess, text), count];
    return P.map((p, t) => {
      row(op.results, params.cursor + first + t).set(t === 0 ? figures : [0, 0, 0]);
      const gradient = p.slice();
      states.forEach((c, s) => {
        gradient[c] -= Math.exp(alpha[t][s] + beta.at(-1 - t).at(-1 - s) - logP[t][c] - likelihood);
      });
      return possible ? gradient : gradient.fill(0);
    });
  });
}

export const TIME_OPS = {
  ctc: (op, r, context) => remembered(context, op, () => ctcGradients(op, context))[r],
  locate(op, r, context) {
    const segments = segmentsOf(op, context);
    const s = segments.findLastIndex(([first]) => first <= r);
    return [s, r - segments[s][0], segments[s][1]];
  },
  unfold(op, r, context) {
    const { time, first, sourceLength } = placeOf(op, r, context);
    const times = op.offsets.map((offset) => tapAt(op, time, offset, sourceLength));
    return times.flatMap((t) =>
      byColumn(op.source, (c) => (t < 0 ? 0 : context.at(op.source, first + t, c))),
    );
  },
  fold(op, r, context) {
    const { time, length, first, sourceLength } = placeOf(op, r, context);
    const copies = range(sourceLength).flatMap((t) =>
      op.offsets.flatMap((offset, j) => (tapAt(op, t, offset, length) === time ? [[t, j]] : [])),
    );
    return byColumn(op.out, (c) =>
      sum(copies.map(([t, j]) => context.at(op.source, first + t, j * op.out.cols + c))),
    );
  },
  pool(op, r, context) {
    const { time, first, sourceLength } = placeOf(op, r, context);
    const run = range(sourceLength).filter((t) => Math.floor(t / op.window) === time);
    const reduce = { sum, mean: (x) => sum(x) / x.length, max: (x) => Math.max(...x) }[op.reduction];
    return byColumn(op.out, (c) => reduce(run.map((t) => context.at(op.source, first + t, c))));
  },
  spread(op, r, context) {
    const { time, length, first } = placeOf(op, r, context);
    const run = Math.floor(time / op.window);
    const count = op.shared ? range(length).filter((t) => Math.floor(t / op.window) === run).length : 1;
    return context.row(op.source, first + run).map((x) => x / count);
  },
  depthwise: (op, r, context) =>
    byColumn(op.out, (c) =>
      sum(op.offsets.map((offset, j) => context.at(op.weights, j, c) * tapped(op, r, offset, c, context))),
    ),
  depthwiseGradient: (op, j, context) =>
    byColumn(op.out, (c) =>
      sum(
        range(liveRows(op.source, context.params)).map(
          (r) => context.at(op.gradient, r, c) * tapped(op, r, op.offsets[j], c, context),
        ),
      ),
    ),
  rotate(op, r, context) {
    const x = context.row(op.source, r);
    const angles = op.angles.subarray(placeOf(op, r, context).time * op.headSize);
    return x.map((value, c) => {
      if (3 * c >= 2 * x.length) return value;
      const [cos, sin] = angles.subarray((c % op.headSize) & ~1);
      return value * cos + (op.inverse ? -sin : sin) * (c % 2 ? x[c - 1] : -x[c + 1]);
    });
  },
  attention: (op, r, context) =>
    range(op.heads).flatMap((head) => {
      const { columns, seen, weights } = attend(op, r, head, context);
      return columns(2).map((c) =>
        dot(
          weights,
          seen.map((row) => context.at(op.source, row, c)),
        ),
      );
    }),
  attentionGradient: (op, r, context) => remembered(context, op, () => attentionGradients(op, context))[r],
  recurrence: (op, r, context) => remembered(context, op, () => recur(op, context))[r],
  recurrenceGradient: (op, r, context) => remembered(context, op, () => recurBack(op, context))[r],
};
