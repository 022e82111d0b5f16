// Writes a function-style recipe for NERV's trainer. Every name and path goes through `formatLua`, and so stays text.
import { formatKey, formatLua, type LuaValue } from '../../../formats/nerv/lua.ts';
import { LAYER_CLASSES } from '../layer-classes.ts';
import type { Rates } from '../plan.ts';
import type { Networks } from './networks.ts';
import type { Dag, Node } from './nodes.ts';

const FIRST_LINE = "-- A recipe for NERV's asr_trainer.lua, written by Nerv Studio. Run it from this folder.";

export interface StreamFiles {
  readonly train: string;
  readonly cv: string;
  readonly config: string;
}

export interface RecipeFiles {
  readonly parameters: readonly string[];
  readonly streams: ReadonlyMap<string, StreamFiles>;
  readonly mlf: { readonly train: string; readonly cv: string };
  readonly dictionary: string;
}

export function recipeText(
  networks: Networks,
  files: RecipeFiles,
  rates: Rates,
  notes: readonly string[],
): string {
  const { readers, training, decoding, order } = networks;
  const first = files.streams.get(readers[0].stream)!;
  const getter = (name: string, dag?: Dag): string[] =>
    dag ? [`function ${name}(repo) return repo:get_layer(${formatLua(dag.id)}) end`] : [];
  return [
    FIRST_LINE,
    ...notes.map((note) => `-- ${note.replace(/\p{Cc}/gu, ' ')}`),
    "require 'htk_io'",
    'gconf = {',
    `    lrate = ${formatLua(rates.learningRate)}, momentum = ${formatLua(rates.momentum)}, wcost = ${formatLua(rates.weightDecay)},`,
    '    cumat_type = nerv.CuMatrixFloat, mmat_type = nerv.MMatrixFloat,',
    `    tr_scp = ${formatLua(first.train)},`,
    `    cv_scp = ${formatLua(first.cv)},`,
    `    initialized_param = ${literal(files.parameters)}`,
    '}',
    '',
    ...layerRepo([...readers.map(({ transform }) => transform), ...(training ? [training] : []), decoding]),
    '',
    ...getter('get_network', training),
    ...getter('get_decode_network', decoding),
    ...getter('get_global_transf', readers[0].transform),
    `function get_input_order() return ${literal(order.map(({ id }) => id))} end`,
    '',
    'function make_readers(list, repo)',
    '    local training = list == gconf.tr_scp',
    '    return {',
    ...readers.flatMap((_, i) => reader(networks, i, files)),
    '    }',
    'end',
    '',
    'function make_buffer(readers)',
    '    return nerv.SGDBuffer(gconf, {readers = readers, buffer_size = gconf.buffer_size, randomize = gconf.randomize})',
    'end',
    ...statistics(networks.criteria),
    '',
  ].join('\n');
}

/** As `formatLua`, with spaces for the eye. */
function literal(value: LuaValue): string {
  if (typeof value !== 'object') return formatLua(value);
  if (Array.isArray(value)) return `{${value.map(literal).join(', ')}}`;
  return `{${Object.entries(value)
    .map(([key, item]) => `${formatKey(key)} = ${literal(item!)}`)
    .join(', ')}}`;
}

function layerRepo(dags: readonly Dag[]): string[] {
  const nodes = [...new Set(dags.flatMap(({ members }) => members))];
  const groups = [...LAYER_CLASSES].flatMap(([className, { type }]) => {
    const lines = nodes
      .filter((node) => node.type === type)
      .map((node) => `            ${layerEntry(node)},`);
    return lines.length > 0 ? [`        [${formatLua(className)}] = {`, ...lines, '        },'] : [];
  });
  return [
    'function make_layer_repo(params)',
    '    local repo = nerv.LayerRepo({',
    ...groups,
    '    }, params, gconf)',
    '    repo:add_layers({["nerv.DAGLayer"] = {',
    ...dags.flatMap(({ id, inputs, width, connections }) => [
      `        ${formatKey(id)} = {{}, {`,
      `            dim_in = ${literal(inputs.map((input) => input.width))}, dim_out = {${width}}, sub_layers = repo,`,
      '            connections = {',
      ...connections.map(([from, to]) => `                [${formatLua(from)}] = ${formatLua(to)},`),
      '            }',
      '        }},',
    ]),
    '    }}, params, gconf)',
    '    return repo',
    'end',
  ];
}

function layerEntry({ id, inputs, width, copies = 1, parameters = {}, config }: Node): string {
  const ids = Object.fromEntries(Object.entries(parameters).map(([key, chunk]) => [key, chunk.id]));
  const widths = { dim_in: inputs.map((input) => input.width), dim_out: Array(copies).fill(width) };
  return `${formatKey(id)} = ${literal([ids, { ...widths, ...config }])}`;
}

/** The first reader takes the trainer's list, and brings the labels. */
function reader({ readers, labels }: Networks, position: number, files: RecipeFiles): string[] {
  const { stream, context, slot, transform } = readers[position];
  const own = files.streams.get(stream)!;
  const bySet = ({ train, cv }: RecipeFiles['mlf']): string =>
    train === cv ? formatLua(train) : `training and ${formatLua(train)} or ${formatLua(cv)}`;
  const first = files.streams.get(readers[0].stream)!;
  const list = own.train === first.train && own.cv === first.cv ? 'list' : bySet(own);
  const labelled = position === 0 && labels ? [labels] : [];
  const mlfs = labelled.map(
    ({ id }) =>
      `${formatKey(id)} = {file = ${bySet(files.mlf)}, format = "map", format_arg = ${formatLua(files.dictionary)}, dir = "*/", ext = "lab"}`,
  );
  return [
    `        {data = ${literal(Object.fromEntries([slot, ...labelled].map(({ id, width }) => [id, width])))},`,
    '         reader = nerv.TNetReader(gconf, {',
    `            id = ${formatLua(slot.id)}, scp_file = ${list}, conf_file = ${formatLua(own.config)}, frm_ext = ${context},`,
    `            mlfs = {${mlfs.join()}},`,
    `            global_transf = repo:get_layer(${formatLua(transform.id)})})},`,
  ];
}

function statistics(criteria: readonly Node[]): string[] {
  if (criteria.length === 0) return [];
  const classifier = criteria.find(({ config }) => config?.compressed);
  const { id, type } = classifier ?? criteria[0];
  const total = type === 'mse' ? 'total_mse' : 'total_ce';
  const criterion = `    local criterion = repo:get_layer(${formatLua(id)})`;
  return [
    '',
    'function get_accuracy(repo)',
    criterion,
    // The trainer wants a figure that grows.
    `    return ${classifier ? '100 * criterion.total_correct' : `-100 * criterion.${total}`} / criterion.total_frames`,
    'end',
    '',
    'function print_stat(repo)',
    criterion,
    `    nerv.printf("frames: %d, ${total}: %.8f\\n", criterion.total_frames, criterion.${total})`,
    'end',
  ];
}
