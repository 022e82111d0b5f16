// What a kind of layer must say about itself. Forms, checks and both passes derive from this alone.
import type { z } from 'zod';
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

/** How the layer before an activation should start out. */
export interface ActivationHints {
  /** The weights' standard deviation, times the root of the number of inputs. */
  readonly gain: number;
  readonly biasRange: readonly [number, number];
}

export interface ParameterSpec {
  /** Ends the parameter's id: `affine0_ltp`. */
  readonly key: string;
  /** `weights` are trained and decay, a `bias` is trained, and a `constant` is neither. */
  readonly role: 'weights' | 'bias' | 'constant';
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
}

/** An input or parameter, and how to compute the error there. That is done only if something needs it. */
export type Gradient = readonly [Tensor, () => Tensor];

/** A layer has an output and passes the error at it back. A criterion has none: errors start there. */
export type Lowered =
  | { readonly output: Tensor; backward?(error: Tensor): Gradient[] }
  | { readonly output?: undefined; backward(): Gradient[] };

export interface LayerDefinition<Options = unknown> {
  readonly title: string;
  readonly group: 'input' | 'transform' | 'trained' | 'activation' | 'criterion';
  readonly help: string;
  /** Each field has a default, and a `title` and `description` in its metadata. */
  readonly options: z.ZodType<Options>;
  /** The input ports' names. */
  ports(options: Options): readonly string[];
  /** The output's width, 0 for a criterion. Throws a `LayerFault` if the inputs do not suit. */
  width(context: ShapeContext<Options>): number;
  parameters?(context: ShapeContext<Options>): ParameterSpec[];
  /** Frames before and after the present one that the layer reads. */
  context?(options: Options): { left: number; right: number };
  /** Of the output, where they follow from the data's. */
  moments?(context: MomentContext<Options>): Moments | undefined;
  readonly activation?: ActivationHints;
  /** Emits the forward pass. */
  lower(context: LowerContext<Options>): Lowered;
}

/** Infers the options' type from their schema. */
export function defineLayer<Options>(definition: LayerDefinition<Options>): LayerDefinition<Options> {
  return definition;
}
