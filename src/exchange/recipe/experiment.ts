// What either style of recipe comes down to.
import type { Field } from './lua/field.ts';
import type { BufferSpec, Slot } from './readers.ts';
import type { RecipeLayer } from './repos.ts';

export interface Experiment {
  /** A flat recipe makes one pass by itself. NERV's trainer runs the other kind. */
  readonly style: 'flat' | 'function';
  readonly network: RecipeLayer;
  /** False for a recipe that has only a network for decoding. */
  readonly trains: boolean;
  /** What feeds each of the network's inputs. */
  readonly inputs: readonly Slot[];
  /** The error that is fed back into each of the network's outputs. */
  readonly outputErrors: readonly number[];
  readonly buffer: BufferSpec;
  readonly cvBuffer?: BufferSpec;
  /** A criterion whose accuracy steers the schedule. */
  readonly accuracy?: { readonly layer?: RecipeLayer; readonly line: number };
}

/** Checks the slots that feed a network against its ports. `order` is where the recipe lists them. */
export function checkInputs(network: RecipeLayer, inputs: readonly Slot[], order: Field): void {
  const { id, dimIn } = network;
  if (inputs.length !== dimIn.length) {
    throw order.fault(
      `"${id}" has ${dimIn.length} input ports, but is given ${inputs.length}. Give one slot for each.`,
    );
  }
  inputs.forEach(({ name, width }, i) => {
    if (width === dimIn[i]) return;
    throw order.fault(
      `the slot "${name}" is ${width} wide, but ${id}[${i + 1}] is ${dimIn[i]}. Make them agree.`,
    );
  });
}
