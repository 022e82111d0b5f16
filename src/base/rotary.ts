// The angles of rotary positions.

/** Pair i of a head of size d turns by this to the power −2i / d at each row, as in RoFormer. */
const ROTARY_BASE = 10_000;

/** The angle by which the pair that holds this column of a head turns from one row to the next. */
export function rotarySpeed(column: number, headSize: number): number {
  return ROTARY_BASE ** (-(column & ~1) / headSize);
}

/** For each time, the cosine and sine of each pair of a head's columns. */
export function rotaryAngles(times: number, headSize: number): Float32Array {
  const angles = new Float32Array(times * headSize);
  for (let column = 0; column < headSize; column += 2) {
    const speed = rotarySpeed(column, headSize);
    for (let t = 0; t < times; t++) {
      angles[t * headSize + column] = Math.cos(t * speed);
      angles[t * headSize + column + 1] = Math.sin(t * speed);
    }
  }
  return angles;
}
