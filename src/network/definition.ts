// What a kind of layer must say about itself. Forms, checks and both passes derive from this alone.
import { z } from 'zod';
import type { Tensor } from '../backends/ops.ts';
import type { Random } from '../base/random.ts';
import type { OpBuilder } from './builder.ts';

export const MAX_WIDTH = 131_072;

/** The widths that the data decides. */
export interface DataShape {
  readonly streams: readonly { readonly name: string; readonly width: number }[];
  readonly classes: number;
}

/** Of each column of a signal, over the training set. */
export interface Moments {
  readonly mean: Float64Array;
  readonly variance: Float64Array;
}

/** Thrown by a shape rule. `analyse` adds the layer's name. */
export class LayerFault extends Error {}

export interface GraphFault {
  /** Absent if the fault is the whole graph's. */
  readonly layer?: string;
  readonly message: string;
}

export function faultIn(layer: string, fault: string): GraphFault {
  return { layer, message: `Layer "${layer}": ${fault}` };
}

/** The shape rule of a layer whose inputs are all as wide as each other. */
export function commonWidth(widths: readonly number[]): number {
  const odd = widths.findIndex((width) => width !== widths[0]);
  if (odd < 0) return widths[0];
  throw new LayerFault(
    `port ${odd + 1} is ${widths[odd]} wide, but port 1 is ${widths[0]}. Make them equal.`,
  );
}

/** Where the rows of a signal lie in time. All are counted in frames of the features. */
export interface Span {
  /** From one row to the next. Infinite for one row an utterance. */
  readonly stride: number;
  /** How far before and after its own frame a row looks. Infinite if that is to the utterance's end. */
  readonly left: number;
  readonly right: number;
}

export function rateName(stride: number): string {
  if (stride === Infinity) return 'one row an utterance';
  return stride === 1 ? 'a row for every frame' : `a row for every ${stride} frames`;
}

/**
 * What a criterion says of itself, so that no other code need name one. Its first port takes the network's output. It
 * writes rows of results, and its loss is normalised by the sum of the weights that it gives them.
 */
export interface CriterionDescription {
  /** A weight for each class at each row, which a frame's weight may scale; values to match; or a transcript. */
  readonly targets: 'classes' | 'values' | 'tokens';
  /** Whether it takes scores whose softmax is the model's posteriors. */
  readonly softmax: boolean;
  /** The columns of its results that mean something. */
  readonly metrics: readonly ('loss' | 'accuracy' | 'tokenErrors')[];
  /** Set if its targets belong to the whole utterance, which then cannot be cut into chunks. */
  readonly wholeUtterances?: boolean;
}

export const CRITERION_OPTIONS = {
  weight: z
    .number()
    .default(1)
    .meta({ title: 'Weight', description: "Multiplies this criterion's gradient." }),
};

export interface ShapeContext<Options> {
  readonly options: Options;
  readonly inputWidths: readonly number[];
  readonly data: DataShape;
}

export interface InitialContext {
  readonly random: Random;
  /** Of the first input, where they follow from the data's. */
  readonly moments?: Moments;
  /** Of the activation that the layer feeds, if it feeds one. */
  readonly activation?: ActivationHints;
}

/** How the layer before an activation should start out, and when the activation is saturated. */
export interface ActivationHints {
  /** The weights' standard deviation, times the root of the number of inputs. */
  readonly gain: number;
  readonly biasRange: readonly [number, number];
  /** Whether the derivative is next to nothing where the output is y. */
  isFlat?(y: number): boolean;
}

export interface ParameterSpec {
  /** Ends the parameter's id: `affine0_ltp`. */
  readonly key: string;
  /** Only `weights` decay. A `constant` belongs to the global transform. Its layer moves a `state` as it trains. */
  readonly role: 'weights' | 'bias' | 'constant' | 'state';
  /** Multiplies the learning rate. 0 is not trained. */
  readonly rate: number;
  /** Set if it is shared by this many blocks of each frame. */
  readonly blocks?: number;
  readonly rows: number;
  readonly cols: number;
  initialise(values: Float32Array, context: InitialContext): void;
}

export interface MomentContext<Options> extends ShapeContext<Options> {
  readonly inputs: readonly (Moments | undefined)[];
  readonly parameters: readonly Float32Array[];
  readonly streams: ReadonlyMap<string, Moments>;
}

export interface LowerContext<Options> extends ShapeContext<Options> {
  readonly ops: OpBuilder;
  readonly inputs: readonly Tensor[];
  /** In the order of the definition's `parameters`. */
  readonly parameters: readonly Tensor[];
  readonly training: boolean;
  /** Tells this layer's random masks from another's. */
  readonly salt: number;
}

/** An input or parameter, and how to compute the gradient there. That is done only if something needs it. */
export type Gradient = readonly [Tensor, () => Tensor];

/** A layer has an output and passes the gradient at it back. A criterion has none: gradients start there. */
export type Lowered =
  | { readonly output: Tensor; backward?(gradient: Tensor): Gradient[] }
  | { readonly output?: undefined; backward(): Gradient[] };

export interface Transform {
  readonly output: Tensor;
  backward(gradient: Tensor): Gradient[];
}

/** What an editor needs to know. */
export interface LayerDescription<Options = unknown> {
  readonly title: string;
  readonly group:
    | 'input'
    | 'transform'
    | 'trained'
    | 'time'
    | 'normalisation'
    | 'activation'
    | 'structure'
    | 'criterion'
    | 'output';
  readonly help: string;
  /** Each field has a default, and a `title` and `description` in its metadata. */
  readonly options: z.ZodType<Options>;
  /** The input ports' names. */
  ports(options: Options): readonly string[];
  readonly activation?: ActivationHints;
  readonly criterion?: CriterionDescription;
}

export interface LayerDefinition<Options = unknown> extends LayerDescription<Options> {
  /** The output's width, 0 if it has none. Throws a `LayerFault` if the inputs do not suit. */
  width(context: ShapeContext<Options>): number;
  parameters?(context: ShapeContext<Options>): ParameterSpec[];
  /** Only for a layer that looks along time: its output's stride and its own reach, given its input's stride. */
  span?(options: Options, stride: number): Span;
  /** Whether that input may have only one row an utterance. */
  readonly takesPooled?: boolean;
  /** Frames before and after the present one that the layer splices from the features. */
  context?(options: Options): { left: number; right: number };
  /** Of the output, where they follow from the data's. */
  moments?(context: MomentContext<Options>): Moments | undefined;
  /** Emits the forward pass. */
  lower(context: LowerContext<Options>): Lowered;
}

/** Infers the options' type from their schema. */
export function defineLayer<Options>(definition: LayerDefinition<Options>): LayerDefinition<Options> {
  return definition;
}
