// The few of Lua's own functions that a recipe may call. None reaches outside the reading.
import { Field } from './field.ts';
import { joinText } from './operators.ts';
import type { Reading } from './reading.ts';
import { type Callable, Handle, Table, Unknown, type Value } from './values.ts';

/** Stands for a function that only prints, or whose result no setting should depend on. */
export const harmless: Callable = (_, line) => [new Unknown(line)];

export function allHarmless(names: string): Record<string, Callable> {
  return Object.fromEntries(names.split(' ').map((name) => [name, harmless]));
}

const NERV_MODULE = /^(nerv|speech|htk_io|lib(nerv|speech|htkio))(\.|$)/;

export function standardLibrary(reading: Reading): Record<string, Value> {
  return {
    ...allHarmless('print collectgarbage pairs ipairs type tonumber'),
    assert: (args) => [...args],
    tostring: ([value], line) => [
      typeof value === 'string' || typeof value === 'number' ? joinText([value], line) : new Unknown(line),
    ],
    require: ([module], line) => {
      const name = new Field('The module', module, line).text();
      if (!NERV_MODULE.test(name))
        reading.note(line, `the module "${name}" is not loaded, so what it changes is left out.`);
      return [new Unknown(line)];
    },
    io: new Handle(allHarmless('write flush')),
    os: new Handle(allHarmless('time clock date difftime')),
    math: new Handle(allHarmless('abs ceil exp floor log max min pow random randomseed sqrt')),
    string: new Handle({ format }),
    table: new Handle({
      concat: harmless,
      insert: ([list, ...rest], line) => {
        const table = new Field('The list', list, line).instance(Table, 'a table');
        const length = rest.length === 1 && !reading.inDoubt ? table.length() : new Unknown(line);
        reading.writeInto(table, length instanceof Unknown ? length : length + 1, rest[0], line);
        return [];
      },
    }),
  };
}

/** Only plain `%s` and `%d` are worked out, which is what paths and names are made with. */
function format([pattern, ...args]: readonly Value[], line: number): Value[] {
  const pieces = typeof pattern === 'string' ? pattern.split(/%[sd]/, args.length + 2) : [];
  if (pieces.length !== args.length + 1 || pieces.some((piece) => piece.includes('%')))
    return [new Unknown(line)];
  return [
    joinText(
      pieces.flatMap((piece, i) => (i === 0 ? [piece] : [args[i - 1], piece])),
      line,
    ),
  ];
}
