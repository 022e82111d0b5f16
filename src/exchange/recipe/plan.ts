// All that a recipe says, before its files are looked for.
import type { Statement } from 'luaparse';
import type { z } from 'zod';
import { describeIssues } from '../../base/schema.ts';
import { type Batching, batchingSchema } from '../../data/config.ts';
import { updateSchema } from '../../train/update-rule.ts';
import type { Experiment } from './experiment.ts';
import { FlatStyle } from './flat-style.ts';
import { defines, readFunctionStyle } from './function-style.ts';
import { isTrained, type Use } from './graph-builder.ts';
import type { Field } from './lua/field.ts';
import type { Reading } from './lua/reading.ts';
import { Statements } from './lua/statements.ts';
import { RecipeFault } from './lua/values.ts';
import { buildNetwork, type BuiltNetwork } from './network.ts';
import { defineToolkit } from './toolkit.ts';

export interface Rates {
  readonly learningRate: number;
  readonly momentum: number;
  readonly weightDecay: number;
}

export interface Plan extends BuiltNetwork {
  readonly experiment: Experiment;
  readonly rates?: Rates;
  readonly batching: Batching;
}

export function readPlan(body: readonly Statement[], reading: Reading): Plan {
  let plan: Plan | undefined;
  const flat = new FlatStyle(reading, (experiment) => (plan = planOf(experiment, reading)));
  defineToolkit(reading, flat);
  const exit = new Statements(reading).block(body);
  if (exit && !exit.certain)
    throw new RecipeFault(
      exit.line,
      'only a run would tell whether the recipe ends here. Remove the condition.',
    );
  if (plan) return plan;
  if (defines(reading, 'make_layer_repo'))
    return planOf(readFunctionStyle(reading, flat.totalsRead), reading);
  throw new RecipeFault(
    undefined,
    'it is no NERV recipe: it neither trains in a loop over an SGDBuffer nor defines make_layer_repo.',
  );
}

function planOf(experiment: Experiment, reading: Reading): Plan {
  const network = buildNetwork(experiment, reading);
  const { gconf, size, randomize } = experiment.buffer;
  const batchSize = setting(gconf.at('batch_size'), batchingSchema.shape.batchSize);
  const bufferSize = setting(size, batchingSchema.shape.bufferSize);
  if (bufferSize < batchSize) throw size.mustBe(`at least the batch size, ${batchSize}`);
  const batching = {
    ...batchingSchema.parse({}),
    batchSize,
    bufferSize,
    shuffleUtterances: false,
    shuffleFrames: randomize,
    dropLastBatch: true,
  };
  return {
    ...network,
    experiment,
    batching,
    rates: experiment.trains ? ratesOf(network.uses, batchSize) : undefined,
  };
}

/** Each layer follows the `gconf` that it was made with. */
function ratesOf(uses: readonly Use[], batchSize: number): Rates | undefined {
  let first: Rates | undefined;
  for (const { layer } of uses.filter(isTrained)) {
    const { gconf } = layer.making;
    const rates = {
      learningRate: setting(gconf.at('lrate'), updateSchema.shape.learningRate),
      momentum: setting(gconf.at('momentum'), updateSchema.shape.momentum),
      weightDecay: setting(gconf.at('wcost'), updateSchema.shape.weightDecay),
    };
    first ??= rates;
    if (JSON.stringify(rates) !== JSON.stringify(first) || gconf.at('batch_size').value !== batchSize) {
      throw layer.fault(
        'its gconf has other settings than that of the buffer or of earlier layers. Use one gconf for all.',
      );
    }
  }
  return first;
}

function setting(field: Field, schema: z.ZodType<number>): number {
  const result = schema.safeParse(field.number());
  if (result.success) return result.data;
  throw field.fault(`${field.name} cannot be ${field.number()}. ${describeIssues(result.error)}.`);
}
