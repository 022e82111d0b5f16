import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { UserError } from '../../src/base/errors.ts';
import { recognise } from '../../src/data/drop/recognise.ts';
import { withFreshParameters } from '../../src/exchange/recipe/types.ts';
import { chunkFile, edited, filesWith, FLAT, FUNCTIONS, importText, random } from './support.ts';

const outline = (layers) =>
  layers.map(({ id, type, inputs, options }) =>
    type === 'graph'
      ? { [`${id}(${inputs})`]: outline(options.layers), outputs: options.outputs }
      : `${id}(${inputs})`,
  );
const rowsOf = ({ project }) =>
  project.data.files.map(
    ({ role, set, stream, path }) => `${set} ${stream} ${role} ${path.replace(random(), '')}`,
  );

describe('a flat recipe', () => {
  test('becomes one pass with its own settings, and NERV’s behaviour as settings', async () => {
    const imported = await importText(FLAT);
    expect(structuredClone(imported)).toEqual(imported);
    expect(imported).toMatchObject({ notes: [], missing: [], missingParameters: [] });
    expect(imported.shape).toEqual({ streams: [{ name: 'main', width: 12 }], classes: 10 });
    expect(imported.project).toMatchObject({
      update: { rule: 'nerv', learningRate: 0.8, momentum: 0.9, weightDecay: 0.01 },
      schedule: { epochs: 1 },
      batching: {
        batchSize: 32,
        bufferSize: 300,
        shuffleUtterances: false,
        shuffleFrames: false,
        dropLastBatch: true,
      },
      data: { validation: { splitBy: 'none' } },
      frontEnd: { htk: { targetKind: 'PLP_0_D_A' } },
      start: { files: [random('init.nerv'), random('transform.nerv')], initialiseMissing: false },
    });
    expect(rowsOf(imported)).toEqual([
      'train main features /train.scp',
      'all main labels /ref.mlf',
      'all main class-names /dict',
    ]);
  });

  test.each([
    ['CRLF and a byte order mark', `\ufeff${FLAT.replaceAll('\n', '\r\n')}`],
    ['a first line for the shell, and a long comment', `#!/usr/bin/nerv\n--[[ é\nos.exit() ]]\n${FLAT}`],
    [
      'arithmetic, and a setting changed later',
      edited(FLAT, 'lrate = 0.8', 'lrate = 1', 'net:init', 'gconf.lrate = 2 ^ 3 / 10\nnet:init'),
    ],
    ['a setting changed after training', `${FLAT}\ngconf.lrate = 0.1`],
    [
      'a counter and a report in the loop',
      edited(
        FLAT,
        'net:update({}, x, {})',
        'net:update({}, x, {})\ngconf.n = (gconf.n or 0) + 1\nif gconf.n % 10 == 0 then print(gconf.n) end',
      ),
    ],
    [
      'a known condition',
      edited(
        FLAT,
        'params =',
        'if gconf.batch_size > 64 then gconf.lrate = 0 elseif false then os.exit() end\nparams =',
      ),
    ],
    [
      'a list that is built up',
      edited(
        FLAT,
        'params = nerv.ParamRepo({"init.nerv", "transform.nerv"})',
        'local l = {}\ntable.insert(l, "init.nerv")\nl[#l + 1] = string.format("%s.nerv", "transform")\nparams = nerv.ParamRepo(l)',
      ),
    ],
    [
      'the later ParamRepo',
      edited(
        FLAT,
        'nerv.ParamRepo({"init.nerv", "transform.nerv"})',
        'nerv.ParamRepo()\nparams:import({"init.nerv", "transform.nerv"}, nil, gconf)',
      ),
    ],
    [
      'the paths of another machine',
      edited(FLAT, '"train.scp"', '"/home/u/exp/train.scp"', '"dict"', '"C:\\\\exp\\\\dict"'),
    ],
    [
      'a recurrent layer that is not used',
      edited(
        FLAT,
        '["nerv.SigmoidLayer"]',
        '["nerv.AffineRecurrentLayer"] = {r = {{}, {dim_in = {3, 3}, dim_out = {3}}}}, ["nerv.SigmoidLayer"]',
      ),
    ],
  ])('is the same project with %s', async (_, text) => {
    expect(await importText(text)).toEqual(await importText(FLAT));
  });

  test('weighs a criterion by the error that the loop feeds it', async () => {
    const text = edited(
      FLAT,
      'dim_out = {}, compressed',
      'dim_out = {1}, compressed',
      'dim_out = {}, sub',
      'dim_out = {1}, sub',
      '["<input>[2]"]',
      '["xent[1]"] = "<output>[1]", ["<input>[2]"]',
      'net:init',
      'err = {gconf.cumat_type(32, 1)}\nerr[1]:fill(0.5)\nnet:init',
    );
    const { project } = await importText(
      edited(text, '({batch.feat:create()}, {}', '(err, {batch.feat:create()}'),
    );
    expect(project.graph.layers.at(-1)).toMatchObject({ id: 'xent', options: { weight: 0.5 } });
    await expect(importText(text)).rejects.toThrow('the error at <output>[1] is not known');
  });

  test('notes what has no effect', async () => {
    const text = edited(
      FLAT,
      "'speech.init'",
      "'my.tweaks'",
      'randomize',
      'randomise',
      'ext = "lab"',
      'ext = "rec"',
    );
    expect((await importText(text)).notes).toEqual([
      expect.stringMatching(/^Line 2: the module "my.tweaks"/),
      expect.stringMatching(/^Line 54: dir and ext/),
      expect.stringMatching(/^Line 58: SGDBuffer has the key "randomise"/),
    ]);
  });
});

describe('a function-style recipe', () => {
  test('keeps its nested graphs, and folds fan-out and the sum of losses away', async () => {
    const { project, shape, notes } = await importText(FUNCTIONS);
    expect(outline(project.graph.layers)).toEqual([
      'frames()',
      { 'front(frames)': ['shift(<input>[1])', 'stretch(shift)'], outputs: ['stretch'] },
      'class()',
      'static()',
      { 'low(front[1])': ['affine0(<input>[1])', 'act0(affine0)'], outputs: ['act0'] },
      'affine1(low[1])',
      'act1(affine1)',
      'affine2(act1)',
      'ce(affine2,class)',
      { 'side(low[1],static)': ['guess(<input>[1])', 'squares(guess,<input>[2])'], outputs: [] },
    ]);
    expect(project.graph.layers.at(-2).options).toEqual({ weight: 0.5 });
    expect(project.graph.layers.at(-1).options.layers[1].options).toEqual({ weight: 2 });
    expect(shape.streams).toEqual([
      { name: 'main', width: 12 },
      { name: 'static', width: 4 },
    ]);
    expect(notes).toEqual([]);
  });

  test('gets the trainer’s schedule and overrides, and a stream for each reader', async () => {
    const imported = await importText(edited(FUNCTIONS, 'frm_ext = 2', 'frm_ext = 2, batch_size = 10'));
    expect(imported.project).toMatchObject({
      batching: { batchSize: 256, bufferSize: 81_920, shuffleUtterances: false, shuffleFrames: true },
      schedule: { kind: 'nerv', epochs: 20 },
    });
    expect(imported.notes).toEqual([
      expect.stringMatching(/^Line 3: .* overrides gconf.batch_size with 256/),
    ]);
    expect(rowsOf(imported).slice(0, 4)).toEqual(
      ['train main', 'cv main', 'train static', 'cv static'].map((row) => `${row} features /train.scp`),
    );
  });

  test('may have a repository of sublayers', async () => {
    const text = edited(
      FUNCTIONS,
      'function make_layer_repo(params)',
      'function make_layer_repo(sub, params) return sub end\nfunction make_sublayer_repo(params)',
    );
    expect(await importText(text)).toEqual(await importText(FUNCTIONS));
  });

  test('says so if its accuracy is not the frame accuracy', async () => {
    const { notes } = await importText(edited(FUNCTIONS, 'return ce.total_correct', 'return -ce.total_ce'));
    expect(notes).toEqual([expect.stringMatching(/^Line 72: get_accuracy is not used/)]);
  });

  test('has no decay where NERV applies none, and refuses decay for only some layers', async () => {
    const direct = edited(
      FUNCTIONS,
      'dim_out = {to or from}',
      'dim_out = {to or from}, direct_update = to and true',
    );
    const { project, notes } = await importText(direct);
    expect([project.update.weightDecay, notes]).toEqual([0, [expect.stringContaining('direct_update')]]);
    const files = { [random('guess.nerv')]: await chunkFile(['guess_ltp', 'Matrix', 24, 4]) };
    await expect(
      importText(edited(FUNCTIONS, '"init.nerv"', '"init.nerv", "guess.nerv"'), files),
    ).rejects.toThrow(/line 18: Layer "guess": the type of its weights/);
  });
});

describe('files', () => {
  const moved = edited(FLAT, '"init.nerv"', '"/exp/a/start.nerv"', '"ref.mlf"', '"/exp/a/all.mlf"');

  test('that are missing are listed, and parameters are drawn only by agreement', async () => {
    const imported = await importText(moved);
    expect(imported.missing).toEqual([
      { path: '/exp/a/start.nerv', role: 'parameters', line: 6 },
      { path: '/exp/a/all.mlf', role: 'labels', line: 54 },
    ]);
    expect(imported.missingParameters).toEqual([0, 1, 2].flatMap((i) => [`affine${i}_ltp`, `affine${i}_bp`]));
    expect(imported.project.start).toEqual({
      files: ['/exp/a/start.nerv', random('transform.nerv')],
      initialiseMissing: false,
    });
    expect(withFreshParameters(imported).start).toEqual({
      files: [random('transform.nerv')],
      initialiseMissing: true,
    });
  });

  test('are matched by their longest tail among those given, and never guessed', async () => {
    const contents = { 'x/a/all.mlf': '', 'x/b/all.mlf': '', 'y/a/all.mlf': '' };
    expect(rowsOf(await importText(moved, contents, ['x']))).toContain('all main labels x/a/all.mlf');
    await expect(importText(moved, contents, ['x', 'y'])).rejects.toThrow(
      'line 54: /exp/a/all.mlf could be x/a/all.mlf or y/a/all.mlf',
    );
  });

  test('that lie where the recipe says win over those given', async () => {
    const { project } = await importText(FLAT, { 'run/transform.nerv': '' }, ['run']);
    expect(project.start.files).toContain(random('transform.nerv'));
  });

  test('of one name in two folders do not both become the one that is there', async () => {
    const text = edited(FUNCTIONS, 'cv_scp = "/export/lab/', 'cv_scp = "/export/dev/');
    await expect(importText(text)).rejects.toThrow(
      '/export/lab/train.scp and /export/dev/train.scp both match',
    );
  });

  test('may not hold an id twice', async () => {
    const contents = { [random('again.nerv')]: readFileSync(random('init.nerv')) };
    await expect(
      importText(edited(FLAT, '"init.nerv"', '"init.nerv", "again.nerv"'), contents),
    ).rejects.toThrow(/line 6: .* both hold "affine0_ltp"/);
  });

  test('that are recipes are recognised in a drop, whatever their names', async () => {
    const { files } = await recognise(['d'], filesWith({ 'd/a.txt': FLAT, 'd/b': FUNCTIONS }));
    expect(files.map(({ description }) => description)).toEqual(['NERV recipe', 'NERV recipe']);
  });
});

test('a damaged recipe imports or gets a message, and never a crash', async () => {
  const words = [
    'nil',
    '{}',
    '0',
    '-1',
    '1e999',
    '"x"',
    'gconf',
    'nerv',
    'print',
    'true',
    '...',
    'print()',
    '{{}}',
  ];
  for (const recipe of [FLAT, FUNCTIONS]) {
    const tokens = recipe.split(/("[^"]*"|\{[^{}]*\}|[\w.]+)/);
    const change = fc.tuple(
      fc.nat((tokens.length - 3) / 2),
      fc.oneof(fc.constantFrom(...words), fc.constantFrom(...tokens)),
    );
    const survives = async ([at, word]) => {
      const outcome = await importText(tokens.with(2 * at + 1, word).join('')).catch((error) => error);
      if (outcome instanceof Error && !(outcome instanceof UserError)) throw outcome;
    };
    await fc.assert(fc.asyncProperty(change, survives), { seed: 5, numRuns: 300 });
  }
});
