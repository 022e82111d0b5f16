// Finds values so far from the rest of their column that they would swamp its variance, and so its normalisation.

/** Frames are judged in blocks, whose distances from the centre scatter far less than those of single values. */
const BLOCK = 32;
/** Distances are counted by their power of two, from 2^−64 up. The first count is of no distance at all. */
const OCTAVES = 128;
/** Wild values lie beyond this many octaves in which there is nothing. A long tail leaves no such gap. */
const GAP = 3;
/** What is commoner than this belongs to the data. */
export const MOST_WILD = 0.05;
const CENTRE_SAMPLE = 31;

/** How far each column's values may lie from its centre. */
export class Bounds {
  readonly #centres: Float32Array;
  readonly #limits: Float64Array;

  constructor(centres: Float32Array, limits: Float64Array) {
    this.#centres = centres;
    this.#limits = limits;
  }

  /** The place of the first wild value of each frame that has one. */
  breaches(frames: Float32Array): number[] {
    const [centres, limits] = [this.#centres, this.#limits];
    const places: number[] = [];
    for (let row = 0; row < frames.length; row += limits.length) {
      let col = 0;
      while (col < limits.length && Math.abs(frames[row + col] - centres[col]) <= limits[col]) col++;
      if (col < limits.length) places.push(row + col);
    }
    return places;
  }
}

/** For each column, a histogram of how far its blocks of frames lie from its centre, as vectors. */
export class Distances {
  readonly #centres: Float32Array;
  readonly #counts: Int32Array;
  #blocks = 0;

  /** The centres are the medians of some frames of `sample`. */
  constructor(width: number, sample: Float32Array) {
    const rows = sample.length / width;
    const length = Math.min(rows, CENTRE_SAMPLE);
    this.#centres = Float32Array.from({ length: width }, (_, col) => {
      const values = Float32Array.from(
        { length },
        (__, i) => sample[Math.floor((i * rows) / length) * width + col],
      );
      return values.sort()[length >> 1];
    });
    this.#counts = new Int32Array(width * OCTAVES);
  }

  add(frames: Float32Array): void {
    const [centres, counts] = [this.#centres, this.#counts];
    const width = centres.length;
    for (let start = 0; start < frames.length; start += BLOCK * width, this.#blocks++) {
      const end = Math.min(start + BLOCK * width, frames.length);
      for (let col = 0; col < width; col++) {
        const centre = centres[col];
        let squares = 0;
        for (let i = start + col; i < end; i += width) squares += (frames[i] - centre) * (frames[i] - centre);
        counts[col * OCTAVES + octaveOf(squares)]++;
      }
    }
  }

  /** Nothing, if no column has wild values. */
  bounds(): Bounds | undefined {
    const limits = Float64Array.from(this.#centres, (_, col) =>
      limitOf(this.#counts.subarray(col * OCTAVES, (col + 1) * OCTAVES), this.#blocks),
    );
    return limits.some(Number.isFinite) ? new Bounds(this.#centres, limits) : undefined;
  }
}

const asFloat = new Float64Array(1);
const asWords = new Int32Array(asFloat.buffer);

/** That of the square root, read from the exponent's bits. */
function octaveOf(square: number): number {
  asFloat[0] = square;
  const exponent = ((asWords[1] >>> 20) & 0x7ff) - 1023;
  return Math.max(0, Math.min(OCTAVES - 1, (exponent >> 1) + OCTAVES / 2));
}

/** The lower edge of the lowest gap that has only a few blocks above it, and some variation below. */
function limitOf(counts: Int32Array, blocks: number): number {
  let above = blocks - counts[0];
  let last = 0;
  for (let octave = 1; above > 0; above -= counts[octave++]) {
    if (counts[octave] === 0) continue;
    if (last > 0 && octave - last > GAP && above <= MOST_WILD * blocks) return 2 ** (last + 1 - OCTAVES / 2);
    last = octave;
  }
  return Infinity;
}
