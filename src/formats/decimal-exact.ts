/** The slow path of reading numbers: rare spellings, and values too near a tie for double arithmetic. */

const DECIMAL = /^(?=\.?\d)(\d*)(?:\.(\d*))?(?:e([+-]?\d+))?$/;
const HEXADECIMAL = /^0x(?=\.?[\da-f])([\da-f]*)(?:\.([\da-f]*))?(?:p([+-]?\d+))?$/;

/** Past this, any number of the length that we take is zero or infinite. */
const MAX_EXPONENT = 4096;
const SIGNIFICAND_BITS = 24;
/** The spacing of subnormal float32 values is two to this power. */
const MIN_UNIT = -149;

/** The float32 nearest to a word in the grammar of C's `strtof`, ties to even; undefined for any other word. */
export function parseExactly(word: Uint8Array): number | undefined {
  const text = String.fromCharCode(...word).toLowerCase();
  const size = parseUnsigned(text.replace(/^[+-]/, ''));
  return size !== undefined && text.startsWith('-') ? -size : size;
}

function parseUnsigned(text: string): number | undefined {
  if (/^inf(inity)?$/.test(text)) return Infinity;
  if (/^nan(\(\w*\))?$/.test(text)) return NaN;
  const decimal = DECIMAL.exec(text);
  const parts = decimal ?? HEXADECIMAL.exec(text);
  if (!parts) return undefined;
  const [, whole, fraction = '', exponent = '0'] = parts;
  return decimal
    ? nearest(BigInt(whole + fraction), 10n, Number(exponent) - fraction.length)
    : nearest(BigInt(`0x${whole}${fraction}`), 2n, Number(exponent) - 4 * fraction.length);
}

/** Rounds `mantissa` × `base` ^ `exponent` once. Going by way of a double would round twice. */
function nearest(mantissa: bigint, base: bigint, exponent: number): number {
  if (mantissa === 0n || exponent < -MAX_EXPONENT) return 0;
  if (exponent > MAX_EXPONENT) return Infinity;
  const scale = base ** BigInt(Math.abs(exponent));
  // The value is `numerator / denominator` subnormal steps.
  const numerator = (exponent < 0 ? mantissa : mantissa * scale) << BigInt(-MIN_UNIT);
  const denominator = exponent < 0 ? scale : 1n;
  const excessBits = Math.max(0, (numerator / denominator).toString(2).length - SIGNIFICAND_BITS);
  const unit = denominator << BigInt(excessBits);
  const below = numerator / unit;
  const twiceRest = 2n * (numerator % unit);
  const roundsUp = twiceRest > unit || (twiceRest === unit && below % 2n === 1n);
  return Math.fround((Number(below) + Number(roundsUp)) * 2 ** (excessBits + MIN_UNIT));
}
