// Which block is fastest depends on the processor's registers and on the compiler, and neither can be asked.
import { Block } from './assembly/codes.ts';

export const BLOCKS: readonly Block[] = [Block.FourByEight, Block.SixByEight, Block.SixBySixteen];

/** The blocks are timed when the ops have taken this long, and again whenever that time has doubled. */
const FIRST_TRIAL_MS = 10;
const LAST_TRIAL_MS = 60_000;

/**
 * Times the blocks between ops, as V8 optimises each only some time after its first use, and keeps the best time of
 * each, which other work on the machine cannot spoil. A choice changes no bit, so it may change during a run.
 */
export class BlockChooser {
  readonly #best: Map<Block, number>;
  #worked = 0;
  #due = FIRST_TRIAL_MS;
  #block: Block;

  constructor(blocks: readonly Block[]) {
    this.#best = new Map(blocks.map((block) => [block, Infinity]));
    this.#block = blocks[0];
  }

  get block(): Block {
    return this.#block;
  }

  /** Counts an op's milliseconds. `time` gives those of a fixed piece of work with a block. */
  afterOp(milliseconds: number, time: (block: Block) => number): void {
    this.#worked += milliseconds;
    if (this.#worked < this.#due || this.#due > LAST_TRIAL_MS) return;
    this.#due *= 2;
    for (const [block, best] of this.#best) this.#best.set(block, Math.min(best, time(block)));
    [this.#block] = [...this.#best].reduce((x, y) => (y[1] < x[1] ? y : x));
  }
}
