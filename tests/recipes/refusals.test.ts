import { describe, expect, test } from 'vitest';
import { UserError } from '../../src/base/errors.ts';
import { edited, FLAT, FUNCTIONS, importText } from './support.ts';

/** The message must name the line on which `marker` stands. */
async function expectRefusal(text, marker, message) {
  const line = text.slice(0, text.indexOf(marker)).split('\n').length;
  const error = await importText(text).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(UserError);
  expect(error.message).toContain(message);
  expect(error.message).toContain(`r.lua, line ${line}: `);
}

describe('a fault of the graph', () => {
  const LINK = '["sigmoid0[1]"] = "affine1[1]"';
  test.each([
    ['an unknown layer', '["sigmoid0[1]"] = "affine9[1]"', 'affine9[1] names a layer that sub_layers lacks'],
    ['no port', '["sigmoid0[1]"] = "affine1"', '"affine1" names no port'],
    ['a port too many', '["sigmoid0[2]"] = "affine1[1]"', 'there is no port sigmoid0[2]'],
    ['port 0', '["sigmoid0[1]"] = "affine1[0]"', 'there is no port affine1[0]'],
    ['widths that differ', '["sigmoid0[1]"] = "affine2[1]"', 'sigmoid0[1] is 24 wide, but affine2[1] is 17'],
    [
      'two outputs into one port',
      '["sigmoid0[1]"] = "sigmoid0[1]"',
      'sigmoid0[1] is fed by both affine0[1] (line 41) and sigmoid0[1]',
    ],
    ['an output that feeds two ports', '["affine0[1]"] = "affine1[1]"', 'affine0[1] feeds two ports'],
    ['an id with a dash', '["sigmoid0[1]"] = "x-affine1[1]"', 'NERV would misread x-affine1[1]'],
    ['<output> as a source', '["<output>[1]"] = "affine1[1]"', '<output>[1] is on the wrong side'],
  ])('is named with its ports: %s', (_, link, message) =>
    expectRefusal(edited(FLAT, LINK, `${link} --here\n`), '--here', message),
  );

  test.each([
    ['an open output', [`${LINK},`, ''], 'net = {{}', 'sigmoid0[1] is an output that feeds nothing'],
    [
      'an open input',
      [
        'dim_in = {60, 1}',
        'dim_in = {60}',
        '["<input>[2]"] = "xent[2]"',
        '',
        '{batch.feat, batch.state}',
        '{batch.feat}',
      ],
      'net = {{}',
      'xent[2] is an input that nothing feeds',
    ],
    [
      'an unused input of the graph',
      ['["<input>[2]"] = "xent[2]"', ''],
      'net = {{}',
      '<input>[2] feeds nothing',
    ],

    [
      'two inputs into one port',
      ['dim_in = {60, 1}', 'dim_in = {60, 60}', '= "xent[2]"', '= "affine0[1]"'],
      '["<input>[2]"]',
      'affine0[1] is fed by both <input>[1] (line 40) and <input>[2]',
    ],
    [
      '<input> straight to <output>',
      ['= "shift0[1]"', '= "<output>[1]"'],
      '= "<output>[1]"',
      '<input>[1] goes straight to <output>[1]',
    ],
    [
      'a shared parameter',
      ['ltp = "affine1_ltp"', 'ltp = "affine0_ltp"'],
      'affine1 =',
      'Layer "affine1": it shares its ltp, "affine0_ltp", with "affine0" (line 15)',
    ],
    ['a layer’s id with a dash', ['sigmoid1 =', '["x-a"] ='], '["x-a"]', 'Layer "x-a": NERV would misread'],
    [
      'an id in two classes',
      ['sigmoid1 =', 'affine1  ='],
      'affine1  =',
      'Layer "affine1": line 16 has a layer of this name',
    ],
    [
      'an id twice in a class',
      ['sigmoid1 =', 'sigmoid0  ='],
      'sigmoid0  =',
      'has "sigmoid0" twice: see line 20',
    ],
    [
      'a recurrent layer',
      ['nerv.SigmoidLayer', 'nerv.AffineRecurrentLayer'],
      'sigmoid0 =',
      'Layer "sigmoid0": nerv.AffineRecurrentLayer is recurrent',
    ],
    [
      'an unknown class',
      ['nerv.SigmoidLayer', 'nerv.LSTMLayer'],
      'sigmoid0 =',
      'nerv.LSTMLayer is not supported',
    ],
    [
      'class numbers as dense targets',
      [', compressed = true', ''],
      'xent =',
      'Layer "xent": it has dim_in = {10, 1}',
    ],
    [
      'a parameter of another shape',
      ['bp = "affine2_bp"', 'bp = "affine1_bp"', 'bp = "affine1_bp"', 'bp = "affine2_bp"'],
      'affine1 =',
      'its bp must be 1 × 17, but "affine2_bp"',
    ],
    [
      'a context that does not fit',
      ['frm_ext = 2', 'frm_ext = 3'],
      'reader = nerv',
      'splices 7 frames, which cannot give 60 columns',
    ],
    [
      'slots in the wrong order',
      ['batch.feat, batch.state', 'batch.state, batch.feat'],
      'net:propagate',
      'the slot "state" is 1 wide, but net[1] is 60',
    ],
  ])('%s', (_, changes, marker, message) => expectRefusal(edited(FLAT, ...changes), marker, message));

  test('an open output of the graph', () =>
    expectRefusal(
      edited(FUNCTIONS, 'dim_in = {60, 1, 4}, dim_out = {1}', 'dim_in = {60, 1, 4}, dim_out = {1, 1}'),
      'whole =',
      '<output>[2] is fed by nothing',
    ));

  test('a loop beside the path from input to output', () => {
    const text = edited(
      FLAT,
      'sigmoid1 =',
      'ring = {{}, {dim_in = {5}, dim_out = {5}}}, sigmoid1 =',
      '["<input>[2]"]',
      '["ring[1]"] = "ring[1]",\n["<input>[2]"]',
    );
    return expectRefusal(text, '["ring[1]"]', 'ring[1] to ring[1] closes a loop');
  });

  test('a loop in which every layer has a predecessor', () => {
    const text = edited(
      FUNCTIONS,
      'dim_in = {24}, dim_out = {24, 24}, lambda = {1}',
      'dim_in = {24, 24}, dim_out = {24, 24, 24}, lambda = {1, 1}',
      '["twice[2]"]',
      '["twice[3]"] = "twice[2]", ["twice[2]"]',
    );
    return expectRefusal(text, '["twice[3]"]', 'twice[3] to twice[2] closes a loop');
  });

  test('a graph in the same call as its member', () =>
    expectRefusal(
      edited(FUNCTIONS, '"shift[1]", ["shift[1]"]', '"low[1]", ["shift[1]"]'),
      '"low[1]", [',
      'Define "low" in an earlier call',
    ));

  test('a criterion’s output as frames', () => {
    const text = edited(
      FUNCTIONS,
      'act1 =',
      'bend = {{}, sized(1)}, act1 =',
      '["ce[1]"] = ',
      '["ce[1]"] = "bend[1]", ["bend[1]"] = ',
    );
    return expectRefusal(text, 'bend =', "bend[1] takes frames, but is fed a criterion's output");
  });
});

describe('a construct that would change the result', () => {
  const inLoop = (code) => edited(FLAT, '    net:propagate', `${code}\n    net:propagate`);
  const before = (code) => edited(FLAT, 'params =', `${code}\nparams =`);
  test.each(
    [
      [before, 'os.execute("shuffle train.scp")', 'the call of os.execute cannot be honoured'],
      [before, 'dofile("more.lua")', 'the call of dofile'],
      [before, 'gconf.lrate = os.getenv("RATE") or 1', 'the call of os.getenv'],
      [before, 'gconf.lrate = math.random()', 'gconf.lrate depends on this line'],
      [before, 'for i = 1, 3 do gconf.lrate = gconf.lrate / 2 end', 'gconf.lrate depends on this line'],
      [before, 'for k, v in pairs({lrate = 1}) do gconf[k] = v end', 'depends on this line'],
      [before, 'if os.time() > 0 then gconf.momentum = 0 end', 'gconf.momentum depends on this line'],
      [(code) => `${FUNCTIONS}${code}`, 'if os.time() > 0 then return end', 'whether the recipe ends here'],
      [
        (code) => edited(FUNCTIONS, 'local class =', `${code}\nlocal class =`),
        'gconf.lrate = gconf.lrate / 2',
        'gconf.lrate changes with each pass',
      ],
      [before, 'function nerv.AffineLayer:update() end', 'changing nerv.AffineLayer cannot be honoured'],
      [before, 'while true do end', 'a while loop cannot be honoured'],
      [before, 'gconf.momentum = 1', 'gconf.momentum cannot be 1'],
      [before, 'gconf.lrate = "fast"', 'gconf.lrate must be a number, but it is "fast"'],
      [before, 'x = = 1', 'this is not Lua 5.1'],
      [inLoop, 'gconf.lrate = gconf.lrate * 0.99', 'gconf.lrate depends on this line'],
      [inLoop, 'n = (n or 0) + 1 if n == 100 then break end', 'whether net:propagate is called'],
      [
        (code) => edited(FLAT, 'nerv.printf(', `${code}\nnerv.printf(`),
        'if xent.total_frames > 99 then break end',
        'ending the pass early with break',
      ],
      [inLoop, 'batch.feat:fill(0)', 'the call of batch.feat:fill'],
      [inLoop, 'net:init(32)', 'init depends on the loop'],
      [inLoop, 'net:update({}, x, {}) --', 'net:update cannot be honoured here'],
      [
        (code) => edited(FLAT, 'net:update({}, x, {})', code),
        'if xent.total_ce > 1 then net:update({}, x, {}) end',
        'whether net:update is called',
      ],
      [
        (code) => edited(FLAT, 'for batch', `${code}\nfor batch`, '\nout =', 'end\nout ='),
        'for epoch = 1, 5 do',
        'set the number of epochs',
      ],
      [
        (code) => edited(FLAT, 'for batch', `${code}\nfor batch`),
        'first = pool:get_data()',
        'the call of pool:get_data',
      ],
      [
        (code) => edited(FUNCTIONS, 'nerv.info(', `${code}\nnerv.info(`),
        'gconf.lrate = gconf.lrate * 0.9',
        'gconf.lrate depends on this line',
      ],
    ].map(([place, code, message]) => [code, place, message]),
  )('is named with its line: %s', (code, place, message) => expectRefusal(place(code), code, message));
});

describe('limits', () => {
  const doubling = (first, step) => [first, ...Array.from({ length: 60 }, (_, i) => step(i))].join('\n');
  test.each([
    ['size', ' '.repeat(2_000_001), 'the limit for a recipe'],
    ['nesting', `x = ${'{'.repeat(300)}${'}'.repeat(300)}`, 'nested more than 200 deep'],
    ['nesting that the parser cannot follow', `x = ${'{'.repeat(500_000)}`, 'nested too deeply'],
    ['recursion', 'function f() return f() end f()', 'nested more than 200 deep'],
    [
      'work',
      `${doubling('function f0() end', (i) => `function f${i + 1}() f${i}() f${i}() end`)}\nf40()`,
      'computes too much',
    ],
    [
      'many large repositories',
      `${FLAT.slice(0, FLAT.indexOf('graphs ='))}\nspec = {x = {${Array.from({ length: 1000 }, (_, i) => `l${i} = {{}, {dim_in = {1}, dim_out = {1}}}`)}}}\n${doubling('function f0() nerv.LayerRepo(spec, params, gconf) end', (i) => `function f${i + 1}() f${i}() f${i}() end`)} f40()`,
      'computes too much',
    ],
    ['text', doubling('s = "ab"', () => 's = s .. s'), 'over 4096 characters'],
    ['other Lua', 'print("hello")', 'it is no NERV recipe'],
    ['a strange first symbol', `\x1b[31m${FLAT}`, 'line 1: this is not Lua 5.1'],
    ['UTF-16', Buffer.from(FLAT, 'utf16le'), 'not UTF-8'],
  ])('%s', (_, text, message) => expect(importText(text)).rejects.toThrow(message));

  test('graphs that double with each level', async () => {
    const level = (i) => `layers:add_layers({["nerv.DAGLayer"] = {
      a${i + 1} = {{}, {dim_in = {17}, dim_out = {17}, sub_layers = layers, connections = {["<input>[1]"] = "a${i}[1]", ["a${i}[1]"] = "b${i}[1]", ["b${i}[1]"] = "<output>[1]"}}},
      b${i + 1} = {{}, {dim_in = {17}, dim_out = {17}, sub_layers = layers, connections = {["<input>[1]"] = "a${i}[1]", ["a${i}[1]"] = "b${i}[1]", ["b${i}[1]"] = "<output>[1]"}}}}}, params, gconf)`;
    const text = edited(
      FUNCTIONS,
      'act1 =',
      'a0 = {{}, sized(17)}, b0 =',
      'layers:add_layers',
      `${doubling('', level)}\nlayers:add_layers`,
      '= "act1[1]"',
      '= "a60[1]"',
      '["act1[1]"]',
      '["a60[1]"]',
    );
    await expect(importText(text)).rejects.toThrow('over the limit of 2000 layers');
  });
});
