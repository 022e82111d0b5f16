// What NERV saves of our models, and recipes that only decode.
import { expect, test } from 'vitest';
import { memorySource } from '../../src/base/bytes.ts';
import { range } from '../../src/base/lists.ts';
import { importModel } from '../../src/exchange/models.ts';
import { chunksOf } from '../../src/exchange/nerv-model.ts';
import { readStart } from '../../src/exchange/start.ts';
import { listChunks } from '../../src/formats/nerv/list.ts';
import { writeChunks } from '../../src/formats/nerv/write.ts';
import { classifying, modelFrom } from '../exchange/random-model.ts';
import { outputsOf, suiteBackend } from '../exchange/support.ts';
import { bytesOf, edited, filesWith } from './support.ts';

const backend = suiteBackend();
const fileOf = (chunks) => bytesOf((sink) => writeChunks(sink, chunks));

/** NERV's writer: its own choice of quotes, and no escape for a backslash. */
function nervLua(value) {
  if (typeof value === 'number') return String(value);
  if (typeof value === 'object') {
    const fields = Object.entries(value).filter(([, item]) => item !== undefined);
    return `{${fields.map(([key, item]) => `${key}=${nervLua(item)}`)}}`;
  }
  return value.includes('"') && !value.includes("'") ? `'${value}'` : `"${value.replaceAll('"', '\\"')}"`;
}

/** A checkpoint has only the parameters that NERV trains, in any order. */
function savedByNerv(chunks) {
  const trained = chunks.filter(({ type }) => type !== 'nerv.MatrixParam').reverse();
  const texts = trained.map(({ id, info, type, matrix: { rows, cols, data } }) => {
    const body = `${nervLua({ id, info, type })}\n${rows} ${cols}\n${data.join(' ')} \n`;
    return `[${String(16 + Buffer.byteLength(body)).padStart(13, '0')}]\n${body}`;
  });
  return texts.join('');
}

const STACK = [
  ['x', 'features', [], { left: 1, right: 1 }],
  ['scale', 'window', ['x']],
  ['hidden', 'affine', ['scale'], { width: 3 }],
  ['squash', 'sigmoid', ['hidden']],
  ...classifying('squash'),
];
const named = (names) => {
  const model = modelFrom(STACK);
  return { ...model, frontEnd: { ...model.frontEnd, cmvn: 'mean' }, classes: { count: 4, names } };
};
const LONG = range(4).map((i) => `${i}`.repeat(3000));

test.each([
  ['too long for its trained chunks', LONG],
  ['with quotes and backslashes', ['say "a"', "it's", 'a\\b', 'end\\']],
])("NERV's checkpoint and the run's transform give back a model whose names are %s", async (_, names) => {
  const model = named(names);
  const { trained, transform, spare } = chunksOf(model);
  const host = filesWith({ saved: savedByNerv(trained), transform: await fileOf([...transform, ...spare]) });
  const files = ['transform', 'saved'];
  expect(await importModel(files, host)).toEqual({ model, foreign: false, untrainable: [] });
  const { classes } = await readStart({ start: { files }, graph: model.graph }, host);
  expect(classes.names).toEqual(names);
});

test('with no spare pieces, the checkpoint keeps all but its class names, once that is accepted', async () => {
  const model = named(LONG);
  const { trained, transform } = chunksOf(model);
  const host = filesWith({ saved: savedByNerv(trained), transform: await fileOf(transform) });
  const open = (choice) => importModel(['transform', 'saved'], host, choice);
  await expect(open()).rejects.toThrow(/Sigmoid: squash[^]*class names are cut short/);
  await expect(open({ acceptGraph: true, context: 0 })).rejects.toThrow('records a context of 1');
  expect((await open({ acceptGraph: true })).model).toEqual({ ...model, classes: { count: 4 } });
});

test('a description that fits its trained chunks needs no spare pieces', async () => {
  const { trained, spare } = chunksOf(named(undefined));
  expect([spare, (await listChunks(memorySource('x', await fileOf(trained)))).length]).toEqual([[], 4]);
});

const DECODER = `
gconf = {frm_ext = 1, initialized_param = {"p.nerv"}}
function make_layer_repo(params)
  local repo = nerv.LayerRepo({
    ["nerv.WindowLayer"] = {scale = {{window = "scale_window"}, {dim_in = {15}, dim_out = {15}}}},
    ["nerv.AffineLayer"] = {
      hidden = {{ltp = "hidden_ltp", bp = "hidden_bp"}, {dim_in = {15}, dim_out = {3}}},
      last = {{ltp = "last_ltp", bp = "last_bp"}, {dim_in = {3}, dim_out = {4}}}},
    ["nerv.SigmoidLayer"] = {squash = {{}, {dim_in = {3}, dim_out = {3}}}},
    ["nerv.SoftmaxLayer"] = {softmax = {{}, {dim_in = {4}, dim_out = {4}}}}}, params, gconf)
  repo:add_layers({["nerv.DAGLayer"] = {net = {{}, {dim_in = {15}, dim_out = {4}, sub_layers = repo, connections = {
    ["<input>[1]"] = "hidden[1]", ["hidden[1]"] = "squash[1]", ["squash[1]"] = "last[1]",
    ["last[1]"] = "softmax[1]", ["softmax[1]"] = "<output>[1]"}}}}}, params, gconf)
  return repo
end
function get_global_transf(repo) return repo:get_layer("scale") end
function get_network(repo) return repo:get_layer("net") end
`;

async function decoder(...changes) {
  const { trained, transform } = chunksOf(modelFrom(STACK));
  const host = filesWith({
    'd.lua': edited(DECODER, ...changes),
    'p.nerv': await fileOf([...trained, ...transform]),
  });
  return (await importModel(['d.lua'], host)).model;
}

test.each(['get_network', 'get_decode_network'])(
  'a recipe with %s and no readers decodes',
  async (getter) => {
    expect(await outputsOf(backend(), await decoder('get_network', getter))).toEqual(
      await outputsOf(backend(), modelFrom(STACK)),
    );
  },
);

test('such a recipe must say how its frames are spliced and normalised', async () => {
  await expect(decoder('frm_ext = 1, ', '')).rejects.toThrow('gconf.frm_ext must be a whole number');
  await expect(decoder('get_global_transf', 'other')).rejects.toThrow(/"scale".*define get_global_transf/);
});
