import { z } from 'zod';
import type { LayerDescription } from '../definition.ts';

/** Inside a nested graph, `<input>[n]` names what feeds its port n. Outside, `id[n]` names its output n. */
export const GRAPH_INPUT = '<input>';

export const repeatSchema = z.int().min(1).max(100).default(1).meta({
  title: 'Repeat',
  description: 'This many copies in a row, each with parameters of its own.',
});

/** Only as much as the ports need. `flatten` checks the rest. A form sets nothing but the repeat count. */
const schema = z.strictObject({
  layers: z
    .array(z.looseObject({ inputs: z.array(z.string()).default([]) }))
    .default([])
    .meta({ readOnly: true }),
  outputs: z.array(z.string()).default([]).meta({ readOnly: true }),
  repeat: repeatSchema,
});

export const nestedGraph: LayerDescription<z.infer<typeof schema>> = {
  title: 'Graph',
  group: 'structure',
  help: 'A graph of its own, with any number of inputs and outputs.',
  options: schema,
  ports({ layers }) {
    const used = new Set(
      layers.flatMap(({ inputs }) => inputs.filter((input) => input.startsWith(GRAPH_INPUT))),
    );
    return Array.from({ length: used.size }, (_, i) => `input ${i + 1}`);
  },
};
