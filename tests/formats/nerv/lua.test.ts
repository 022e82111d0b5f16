import fc from 'fast-check';
import { expect, test } from 'vitest';
import { formatLua, parseLua } from '../../../src/formats/nerv/lua.ts';

const parse = (text) => parseLua(Buffer.from(text));

test('JSON-like values come back, from one line', () => {
  const text = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.string({ unit: 'binary-ascii' }),
    fc.constantFrom('end', '1', '}', ',', '__proto__', '\ufeff'),
  );
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.oneof(text, fc.boolean(), fc.double({ noNaN: true })),
      fc.array(tie('value'), { maxLength: 4 }),
      fc.dictionary(text, tie('value'), { maxLength: 4 }),
    ),
  }));
  const property = fc.property(value, (info) => {
    const line = formatLua(info);
    expect(line).not.toMatch(/[\n\r]/);
    expect(parse(line)).toEqual(info);
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});

test('keywords, backslashes and control characters are spelled as Lua 5.1 needs', () => {
  const info = { end: 'dir\\new', 'a b': '\x001\n"é"', list: [1e21, -0.5, Infinity, []], absent: undefined };
  expect(formatLua(info)).toBe(
    String.raw`{["end"]="dir\\new",["a b"]="\0001\010\"é\"",list={1e+21,-0.5,1e999,{nil}}}`,
  );
});

test('what Lua cannot hold is refused', () => {
  const circle = [];
  circle.push(circle);
  expect(() => formatLua(circle)).toThrow('nested more than 100 deep');
  expect(() => formatLua([NaN])).toThrow('NaN');
  expect(() => formatLua('\ud83d')).toThrow('half a character');
});

test.each([
  [String.raw`"\195\169"`, 'é'],
  [String.raw`"c:\data\x41"`, 'c:datax41'],
  ['{[2]="b",[1]="a"}', ['a', 'b']],
  ['{1,nil,3}', { 1: 1, 3: 3 }],
  ['{a=1,a=nil}', {}],
])('%s is read as Lua 5.1 reads it', (text, value) => expect(parse(text)).toEqual(value));

test.each(['{a=os.exit()}', '{a=function() end}', '{a=b}', '{1+1}', '{-"1"}'])('%s is not run', (text) => {
  expect(() => parse(text)).toThrow('holds code');
});

test.each(['', '{},{}', '{} os.exit()', '{[{}]=1}', '{a="x}'])('%j is refused', (text) => {
  expect(() => parse(text)).toThrow();
});
