// The ops that look along time. A step's utterances, or chunks of them, lie end to end as segments, with no padding,
// and none of these ops reads across the edge of a segment.
import { MAX_TOKENS } from './constants.ts';
import type { Basic, Tensor, WithEpilogue } from './ops.ts';

export { MAX_TOKENS };

/** A table for each axis, with two integers for each segment of the fill: its first row in its step, and its length. */
export const SEGMENT_COLUMNS = 2;
/** A tensor for each axis that says where each row lies: its segment in the step, its time there, and that one's length. */
export const PLACE_COLUMNS = 3;
/** Rows that no segment has. It stands for a window that has no end. */
export const ENDLESS = 2 ** 24;

/** Makes an axis's places from its table of segments. */
export interface Locate extends Basic {
  readonly kind: 'locate';
  readonly segments: Tensor;
}

/** An op whose source may lie on another axis than its output. */
interface Across extends WithEpilogue {
  readonly source: Tensor;
  /** Of the output's axis. */
  readonly places: Tensor;
  /** Of the source's axis. */
  readonly segments: Tensor;
}

/** The rows that a convolution reads: for its output at time t, those at stride · t plus each offset. */
export interface Taps {
  readonly offsets: readonly number[];
  readonly stride: number;
  /** What lies beyond the ends of a segment: zeros, or its end rows again. */
  readonly edges: 'zeros' | 'repeat';
}

/** Each row's taps, side by side. */
export interface Unfold extends Across, Taps {
  readonly kind: 'unfold';
}

/** The transpose of `unfold`: a row gets the sum of all the places to which that would copy it. */
export interface Fold extends Across, Taps {
  readonly kind: 'fold';
}

/** Reduces each run of `window` rows to one. A segment's last run may be shorter. */
export interface Pool extends Across {
  readonly kind: 'pool';
  readonly window: number;
  readonly reduction: 'sum' | 'mean' | 'max';
}

/** The transpose of `pool`: each row of a run gets the source's row for that run, if `shared` over the run's length. */
export interface Spread extends Across {
  readonly kind: 'spread';
  readonly window: number;
  readonly shared: boolean;
}

/** Row t is Σⱼ weights[j] ⊙ source[t + offsets[j]], with zeros beyond the segment. */
export interface Depthwise extends WithEpilogue {
  readonly kind: 'depthwise';
  readonly source: Tensor;
  readonly weights: Tensor;
  readonly places: Tensor;
  readonly offsets: readonly number[];
}

/** The gradient at those weights. */
export interface DepthwiseGradient extends WithEpilogue {
  readonly kind: 'depthwiseGradient';
  readonly source: Tensor;
  readonly gradient: Tensor;
  readonly places: Tensor;
  readonly offsets: readonly number[];
}

/** Rotary positions: turns each pair of neighbouring columns of the queries and keys of an attention's source. */
export interface Rotate extends WithEpilogue {
  readonly kind: 'rotate';
  readonly source: Tensor;
  readonly places: Tensor;
  readonly headSize: number;
  /** For each time, a head's worth of (cosine, sine). They come from the host, as a GPU's may have only 11 bits. */
  readonly angles: Float32Array;
  readonly inverse: boolean;
}

/** What attention and its gradient both read. */
export interface Attending extends Basic {
  /** Queries, keys and values side by side, each cut into `heads` parts whose size is a multiple of 4. */
  readonly source: Tensor;
  /**
   * A row for each head of each row, and 2R + 1 columns. The one for a key's distance from the query, held within ±R,
   * is added to their product, before that is divided by the root of the head size.
   */
  readonly bias?: Tensor;
  readonly places: Tensor;
  readonly segments: Tensor;
  /** Two columns for each head: the logarithm of the softmax's sum, and one that the gradient may use as it likes. */
  readonly logSums: Tensor;
  readonly heads: number;
  /** How many rows before and after its own a query sees. */
  readonly left: number;
  readonly right: number;
}

/** Self-attention within each segment. It writes `logSums`, and stores no matrix of weights. */
export interface Attention extends Attending {
  readonly kind: 'attention';
}

/** `out` gets the gradient at the source. The weights are worked out again from `logSums`. */
export interface AttentionGradient extends Attending {
  readonly kind: 'attentionGradient';
  /** What the attention gave, and the gradient there. */
  readonly result: Tensor;
  readonly gradient: Tensor;
  readonly biasGradient?: Tensor;
}

export const GATES = { lstm: 4, gru: 3 } as const;

/** What a recurrence and its gradient both read. The cells are PyTorch's, and their width H is a multiple of 4. */
export interface Recurring extends Basic {
  readonly cell: keyof typeof GATES;
  /** Whether time runs from a segment's last row to its first. */
  readonly reversed: boolean;
  /** An LSTM's cells are held within ± this. */
  readonly cellLimit: number;
  /** H rows, and H columns for each gate: input, forget, candidate, output; or reset, update, candidate. */
  readonly weights: Tensor;
  /** One row. An LSTM may have its input, forget and output peepholes here. A GRU has the bias inside its reset gate. */
  readonly vector?: Tensor;
  readonly segments: Tensor;
  /** The gates' values. */
  readonly gates: Tensor;
  /** An LSTM's cells. For a GRU: what the reset gate multiplies, and then the last output less the candidate. */
  readonly cells: Tensor;
}

/** The whole loop over time, from a state of zeros. It writes `gates` and `cells` too. */
export interface Recurrence extends Recurring {
  readonly kind: 'recurrence';
  /** The input's share of each gate, bias included. */
  readonly source: Tensor;
}

/** `out` gets the gradient at the source. */
export interface RecurrenceGradient extends Recurring {
  readonly kind: 'recurrenceGradient';
  readonly gradient: Tensor;
  /** Gets what each row passes back other than through the weights. */
  readonly carried: Tensor;
  /** For a GRU, gets the gradient at the product with the weights. An LSTM's is the same as `out`. */
  readonly productGradient?: Tensor;
}

/**
 * Connectionist temporal classification, with class 0 as the blank. `out` gets the gradient of the summed loss at the
 * scores. A segment's rows of `results` add up to its loss, its tokens less the edit distance of the greedy output,
 * and its tokens. One that is too short for its tokens has a loss and a gradient of 0.
 */
export interface Ctc extends Basic {
  readonly kind: 'ctc';
  /** The softmax of the scores. What is below `CTC_FLOOR` counts as that in the paths. */
  readonly source: Tensor;
  readonly segments: Tensor;
  /** Laid out as `segments` is: each one's first row in `tokens`, and how many it has there. */
  readonly transcripts: Tensor;
  /** One column of integers. */
  readonly tokens: Tensor;
  /** Room to work in, of `trellisColumns`. */
  readonly trellis: Tensor;
  readonly results: Tensor;
}

/** Two numbers for each token that a segment of so many rows can have, and some for the passes' own states. */
export function trellisColumns(rows: number): number {
  return 2 * Math.min(rows, MAX_TOKENS) + 16;
}

export type TimeOp =
  | Ctc
  | Locate
  | Unfold
  | Fold
  | Pool
  | Spread
  | Depthwise
  | DepthwiseGradient
  | Rotate
  | Attention
  | AttentionGradient
  | Recurrence
  | RecurrenceGradient;
