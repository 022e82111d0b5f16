// A function-style recipe only defines things. This asks for them as NERV's trainer does.
import { MAX_CONTEXT } from '../../network/layers/features.ts';
import { checkInputs, type Experiment } from './experiment.ts';
import type { FlatStyle } from './flat-style.ts';
import { Field } from './lua/field.ts';
import type { Reading } from './lua/reading.ts';
import { RecipeFault, Table, type Value } from './lua/values.ts';
import { type BufferSpec, Slot } from './readers.ts';
import { fileOf, LayerRepo, ParamRepo, RecipeLayer } from './repos.ts';
import { SgdBuffer } from './toolkit.ts';

const OVERRIDES = { batch_size: 256, buffer_size: 81_920, randomize: true };
const RATES = ['lrate', 'momentum', 'wcost'];

export function defines(reading: Reading, name: string): boolean {
  return reading.globals.get(name) !== undefined;
}

export function readFunctionStyle(reading: Reading, totalsRead: FlatStyle['totalsRead']): Experiment {
  const gconf = globalOf(reading, 'gconf');
  for (const [key, value] of Object.entries(OVERRIDES)) {
    const own = gconf.at(key);
    if (own.given && own.value !== value)
      reading.note(own.line, `NERV's trainer overrides ${own.name} with ${value}, and so does the project.`);
    gconf.instance(Table, 'a table').cell(key, own.line).value = value;
  }
  const params = new ParamRepo(reading);
  params.add(gconf.at('initialized_param'));
  // Revision B has a repository of plain layers, which its statistics are asked of.
  const plain = defines(reading, 'make_sublayer_repo')
    ? [call(reading, 'make_sublayer_repo', params).value]
    : [];
  const repo = call(reading, 'make_layer_repo', ...plain, params).value;
  if (!defines(reading, 'make_readers')) return readDecoding(reading, gconf, [...plain, repo]);
  const trains = defines(reading, 'get_network') || !defines(reading, 'get_decode_network');
  const network = call(reading, trains ? 'get_network' : 'get_decode_network', repo).instance(
    RecipeLayer,
    'a layer',
  );

  const bufferOf = (list: Field): BufferSpec => {
    const before = RATES.map((key) => gconf.at(key).value);
    const readers = call(reading, 'make_readers', list.text(), repo).value;
    const { spec } = call(reading, 'make_buffer', readers).instance(SgdBuffer, 'an SGDBuffer');
    const changed = RATES.map((key) => gconf.at(key)).find(({ value }, i) => value !== before[i]);
    if (changed) throw changed.fault(`${changed.name} changes with each pass here. Set it once, in gconf.`);
    return spec;
  };
  const buffer = bufferOf(gconf.at('tr_scp'));
  const cvList = gconf.at('cv_scp').given;
  const cvBuffer = cvList && bufferOf(cvList);
  const order = call(reading, 'get_input_order');
  const inputs = order.list().map((name) => {
    const slot = buffer.slots.get(name.text());
    if (slot) return slot;
    throw name.mustBe(`one of the buffer's slots (${[...buffer.slots.keys()].join(', ')})`);
  });
  checkInputs(network, inputs, order);
  const accuracy = readStatistics(reading, plain[0] ?? repo, totalsRead);
  const outputErrors = network.dimOut.map(() => 1);
  return { style: 'function', network, trains, inputs, outputErrors, buffer, cvBuffer, accuracy };
}

/** With no reader, the features are spliced as `gconf` says, and pass through the global transform. */
function readDecoding(reading: Reading, gconf: Field, repos: readonly Value[]): Experiment {
  const layerFrom = (getter: string): RecipeLayer =>
    call(reading, getter, repos.at(-1)).instance(RecipeLayer, 'a layer');
  const network = layerFrom(defines(reading, 'get_decode_network') ? 'get_decode_network' : 'get_network');
  if (network.dimIn.length !== 1) {
    throw network.fault(
      `it has ${network.dimIn.length} inputs, and nothing says what feeds them. Define make_readers, or a get_decode_network with one input.`,
    );
  }
  const transform = defines(reading, 'get_global_transf') ? layerFrom('get_global_transf') : undefined;
  if (!transform) refuseIdleTransform(network, repos);
  const { line } = network;
  const config = gconf.at('htk_conf').given;
  const reader = {
    id: 'features',
    line,
    config: config && fileOf(config, 'htk-config'),
    context: gconf.at('frm_ext').whole(0, MAX_CONTEXT),
    transform,
    labels: new Map(),
  };
  const slot = new Slot(reader.id, new Field('dim_in', network.dimIn[0], line), reader);
  const buffer = {
    gconf,
    size: gconf.at('buffer_size'),
    randomize: false,
    slots: new Map([[slot.name, slot]]),
  };
  return { style: 'function', network, trains: false, inputs: [slot], outputErrors: [], buffer };
}

/** To go without the normalisation that a recipe defines would give wrong posteriors, and no sign of it. */
function refuseIdleTransform(network: RecipeLayer, repos: readonly Value[]): void {
  const used = new Set([network]);
  for (const layer of used) for (const member of layer.wiring?.order() ?? []) used.add(member);
  const idle = repos
    .flatMap((repo) => (repo instanceof LayerRepo ? [...repo.layers.values()] : []))
    .find((layer) => !used.has(layer) && /^nerv\.(Bias|Window)Layer$/.test(layer.className));
  if (idle)
    throw idle.fault(
      'it is not in the network. If it is part of a global transform, define get_global_transf.',
    );
}

/** The trainer calls these between steps, so a setting that they change is no longer known. */
function readStatistics(
  reading: Reading,
  repo: Value,
  totalsRead: FlatStyle['totalsRead'],
): Experiment['accuracy'] {
  const inspect = (name: string): number | undefined => {
    if (!defines(reading, name)) return undefined;
    const { line } = globalOf(reading, name);
    totalsRead.length = 0;
    reading.doubting(line, () => call(reading, name, repo));
    return line;
  };
  inspect('print_stat');
  const line = inspect('get_accuracy');
  const layers = new Set(totalsRead.map(({ layer }) => layer));
  const totals = [...new Set(totalsRead.map(({ total }) => total))].sort().join();
  const isPlain = layers.size === 1 && totals === 'total_correct,total_frames';
  return line === undefined ? undefined : { line, layer: isPlain ? totalsRead[0].layer : undefined };
}

function globalOf(reading: Reading, name: string): Field {
  const cell = reading.globals.cells.get(name);
  if (cell?.value !== undefined) return new Field(name, cell.value, cell.line);
  throw new RecipeFault(
    undefined,
    `it does not define ${name}, which NERV's trainer needs. Define it, and not as a local.`,
  );
}

function call(reading: Reading, name: string, ...args: Value[]): Field {
  const field = globalOf(reading, name);
  if (typeof field.value !== 'function') throw field.mustBe('a function');
  return new Field(`${name}()`, field.value(args, field.line)[0], field.line);
}
