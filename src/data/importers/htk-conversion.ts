// TARGETKIND, in the order of TNet's reader: extend, subtract the mean, then differentiate.
import { UserError } from '../../base/errors.ts';
import { range } from '../../base/lists.ts';
import { type Matrix, zeros } from '../../base/matrix.ts';
import { ANON, baseOf, derivativesOf, kindName, SUFFIX } from '../../formats/htk/kind.ts';

export interface Conversion {
  readonly width: number;
  /** Where the static columns that are kept lie in each block of the file's frame. */
  readonly kept: readonly number[];
  readonly storedBlock: number;
  readonly storedOrders: number;
  readonly orders: number;
  readonly subtractMean: boolean;
  readonly dropStaticEnergy: boolean;
}

const CONTENT = SUFFIX.E | SUFFIX[0] | SUFFIX.N | SUFFIX.D | SUFFIX.A | SUFFIX.T;

/** How frames of `width` columns and kind `stored` become kind `target`. Bare ANON takes them as they are. */
export function planConversion(name: string, stored: number, width: number, target: number): Conversion {
  const refusal = (why: string): UserError =>
    new UserError(
      `${name} is ${kindName(stored)} and cannot be read as ${kindName(target)}: ${why}. ` +
        'Change the target kind, or make the files again with HCopy.',
    );
  if (![baseOf(stored), ANON].includes(baseOf(target)) && baseOf(stored) !== ANON)
    throw refusal('the base differs');
  const subtractMean = Boolean(target & SUFFIX.Z) && !(stored & SUFFIX.Z);
  if (target === ANON || ((stored & CONTENT) === (target & CONTENT) && !subtractMean)) {
    const asStored = { storedOrders: 0, orders: 0, subtractMean, dropStaticEnergy: false };
    return { ...asStored, width, kept: range(width), storedBlock: width };
  }
  if (target & ~stored & (SUFFIX.E | SUFFIX[0])) throw refusal('energy and c0 cannot be added');
  if (stored & SUFFIX.N) throw refusal('its static energy was left out');
  const [storedOrders, orders] = [derivativesOf(stored), derivativesOf(target)];
  const storedBlock = width / (storedOrders + 1);
  // A block is the cepstra, then c0, then the energy.
  const extras = [SUFFIX[0], SUFFIX.E].filter((flag) => stored & flag);
  const cepstra = storedBlock - extras.length;
  if (!Number.isInteger(cepstra) || cepstra < 1) throw refusal(`${width} columns do not fit its kind`);
  const kept = range(storedBlock).filter((column) => column < cepstra || target & extras[column - cepstra]);
  const dropStaticEnergy = Boolean(target & SUFFIX.N);
  if (dropStaticEnergy && (orders === 0 || kept.length === cepstra))
    throw refusal('_N needs _D and an energy');
  const made = kept.length * (orders + 1) - Number(dropStaticEnergy);
  return { width: made, kept, storedBlock, storedOrders, orders, subtractMean, dropStaticEnergy };
}

/** `before` and `after` copies of the end frames are added first. */
export function convert(
  stored: Matrix,
  [before, after]: readonly [number, number],
  plan: Conversion,
  windows: readonly number[],
): Matrix {
  const { kept, storedBlock, orders } = plan;
  const copied = Math.min(orders, plan.storedOrders);
  const block = kept.length;
  const unchanged = block === stored.cols && orders === 0 && !plan.subtractMean;
  if (unchanged && before + after === 0) return stored;
  const out = zeros(before + stored.rows + after, block * (orders + 1));
  for (let row = 0; row < out.rows; row++) {
    let from = Math.max(0, Math.min(stored.rows - 1, row - before)) * stored.cols;
    for (let order = 0, to = row * out.cols; order <= copied; order++, from += storedBlock) {
      for (let i = 0; i < block; i++) out.data[to++] = stored.data[from + kept[i]];
    }
  }
  if (plan.subtractMean) subtractMeans(out, block);
  for (let order = copied; order < orders; order++) differentiate(out, order * block, block, windows[order]);
  if (!plan.dropStaticEnergy) return out;
  return { rows: out.rows, cols: plan.width, data: out.data.filter((_, at) => at % out.cols !== block - 1) };
}

function subtractMeans({ rows, cols, data }: Matrix, columns: number): void {
  for (let column = 0; column < columns; column++) {
    let sum = 0;
    for (let at = column; at < data.length; at += cols) sum += data[at];
    for (let at = column; at < data.length; at += cols) data[at] -= sum / rows;
  }
}

/** Writes the regression slopes of the `block` columns from `first` into the columns after them. */
function differentiate({ rows, cols, data }: Matrix, first: number, block: number, window: number): void {
  const scale = 3 / (window * (window + 1) * (2 * window + 1));
  const sums = new Float64Array(block);
  for (let row = 0; row < rows; row++) {
    for (let k = 1; k <= window; k++) {
      const ahead = Math.min(rows - 1, row + k) * cols + first;
      const behind = Math.max(0, row - k) * cols + first;
      for (let i = 0; i < block; i++) sums[i] += k * (data[ahead + i] - data[behind + i]);
    }
    for (let i = 0, to = row * cols + first + block; i < block; i++) {
      data[to + i] = sums[i] * scale;
      sums[i] = 0;
    }
  }
}
