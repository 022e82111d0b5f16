// A flat recipe has its own training loop. The loop is read once, to see that it is the ordinary one.
import { checkInputs, type Experiment } from './experiment.ts';
import { Field } from './lua/field.ts';
import { harmless } from './lua/library.ts';
import type { Reading } from './lua/reading.ts';
import { type Callable, type Exit, RecipeFault, Table, type Value } from './lua/values.ts';
import { type BufferSpec, Slot, WorkMatrix } from './readers.ts';
import type { RecipeLayer } from './repos.ts';
import type { Listener } from './toolkit.ts';

const STEP = ['propagate', 'back_propagate', 'update'];
const ORDINARY =
  'A training loop calls propagate, back_propagate and update of one network, once each and in that order.';

interface Loop {
  readonly line: number;
  readonly calls: { readonly layer: RecipeLayer; readonly line: number }[];
  inputs: Slot[];
  outputErrors: number[];
}

export class FlatStyle implements Listener {
  /** The totals that have been looked at, such as `total_correct`. */
  readonly totalsRead: { readonly layer: RecipeLayer; readonly total: Value }[] = [];
  readonly #reading: Reading;
  readonly #found: (experiment: Experiment) => void;
  readonly #emptied = new Map<BufferSpec, number>();
  #loop?: Loop;
  #trainingLine?: number;

  /** `found` is called as the training loop ends, while the settings are as the loop had them. */
  constructor(reading: Reading, found: (experiment: Experiment) => void) {
    this.#reading = reading;
    this.#found = found;
  }

  readonly layerMember = (layer: RecipeLayer, member: Value): Callable | undefined => {
    if (member === 'get_params' || member === 'get_dim') return harmless;
    if (member === 'init') return (_, line) => (this.#reading.requireCertain(line, 'init'), []);
    const position = STEP.findIndex((name) => name === member);
    if (position >= 0) return ([, ...args], line) => (this.#step(layer, position, args, line), []);
    this.totalsRead.push({ layer, total: member });
    return undefined;
  };

  batchLoop(buffer: BufferSpec, inspect: (batch: Value) => Exit | undefined, line: number): void {
    if (this.#reading.inDoubt) {
      const around = this.#reading.doubts.at(-1);
      throw new RecipeFault(
        around,
        `the pass of line ${line} depends on this loop or condition, which is not run. Remove it, and set the number of epochs in the project.`,
      );
    }
    if (this.#emptied.has(buffer))
      throw new RecipeFault(
        line,
        `line ${this.#emptied.get(buffer)} has emptied this buffer. Keep one loop.`,
      );
    this.#emptied.set(buffer, line);

    const batch = new Table();
    for (const [name, slot] of buffer.slots) batch.cell(name, line).value = slot;
    const loop: Loop = { line, calls: [], inputs: [], outputErrors: [] };
    this.#loop = loop;
    const exit = inspect(batch);
    this.#loop = undefined;

    if (loop.calls.length < 2) return this.#reading.note(line, 'this loop trains nothing, and is left out.');
    if (loop.calls.length < STEP.length)
      throw new RecipeFault(line, `this loop never calls update. ${ORDINARY}`);
    if (exit)
      throw new RecipeFault(
        exit.line,
        `ending the pass early with ${exit.kind} cannot be honoured. Remove it, or shorten the list.`,
      );
    if (this.#trainingLine)
      throw new RecipeFault(
        line,
        `line ${this.#trainingLine} trains already, and a project is one run. Split the recipe.`,
      );
    this.#trainingLine = line;
    const { inputs, outputErrors } = loop;
    this.#found({ style: 'flat', network: loop.calls[0].layer, trains: true, inputs, outputErrors, buffer });
  }

  #step(layer: RecipeLayer, position: number, args: readonly Value[], line: number): void {
    const loop = this.#loop;
    const name = `${layer.id}:${STEP[position]}`;
    if (!loop)
      throw new RecipeFault(
        line,
        `${name} is outside "for batch in buffer.get_data, buffer do". ${ORDINARY}`,
      );
    const [, condition] = this.#reading.doubts;
    if (condition)
      throw new RecipeFault(condition, `whether ${name} is called depends on this line. ${ORDINARY}`);
    if (position !== loop.calls.length || (loop.calls[0]?.layer ?? layer) !== layer) {
      throw new RecipeFault(line, `${name} cannot be honoured here. ${ORDINARY}`);
    }
    loop.calls.push({ layer, line });
    if (position === 0) {
      const order = new Field('input', args[0], line);
      loop.inputs = order.list().map((input) => input.instance(Slot, 'a slot of the batch'));
      checkInputs(layer, loop.inputs, order);
    }
    if (position === 1) loop.outputErrors = layer.dimOut.map((_, port) => outputError(args, port, line));
  }
}

/** Revision A has the error that comes in as the second argument, and later ones as the first. */
function outputError(args: readonly Value[], port: number, line: number): number {
  const filled = args.slice(0, 2).flatMap((errors) => {
    const matrix = errors instanceof Table ? errors.get(port + 1) : undefined;
    return matrix instanceof WorkMatrix ? [...matrix.fillings] : [];
  });
  if (filled.length === 1) return filled[0];
  throw new RecipeFault(
    line,
    `the error at <output>[${port + 1}] is not known. Pass one matrix that has had fill(1), or give the network no output.`,
  );
}
