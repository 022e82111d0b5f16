/** Plain values as Lua 5.1 literals, and back. Reading walks the syntax tree and runs nothing. */
import luaparse, { type Expression, type StringLiteral, type TableConstructorExpression } from 'luaparse';
import { UserError } from '../../base/errors.ts';
import { charactersOf } from './opening.ts';

/** A table with the keys 1 to n is an array. Any other is an object, with its keys as strings. */
export type LuaValue =
  boolean | number | string | readonly LuaValue[] | { readonly [key: string]: LuaValue | undefined };

/** Lua 5.1 itself gives up a little short of 200 levels. */
const MAX_DEPTH = 100;

const KEYWORDS = new Set(
  'and break do else elseif end false for function if in local nil not or repeat return then true until while'.split(
    ' ',
  ),
);

/** One line with no spaces. An undefined property is left out, as `nil` would be. */
export function formatLua(value: LuaValue, depth = 0): string {
  if (typeof value === 'boolean') return String(value);
  if (typeof value === 'number') return formatNumber(value);
  if (typeof value === 'string') return formatString(value);
  if (depth >= MAX_DEPTH) throw new UserError(`tables are nested more than ${MAX_DEPTH} deep`);
  if (Array.isArray(value)) {
    // To Lua `{nil}` is the same as `{}`. To us it tells an empty array from an empty object.
    return `{${value.map((item) => formatLua(item, depth + 1)).join(',') || 'nil'}}`;
  }
  const fields = Object.entries(value).flatMap(([key, item]) =>
    item === undefined ? [] : `${formatKey(key)}=${formatLua(item, depth + 1)}`,
  );
  return `{${fields.join(',')}}`;
}

export function formatKey(key: string): string {
  return /^[A-Za-z_]\w*$/.test(key) && !KEYWORDS.has(key) ? key : `[${formatString(key)}]`;
}

function formatNumber(value: number): string {
  if (Number.isNaN(value)) throw new UserError('Lua has no way to write NaN');
  const sign = value < 0 || Object.is(value, -0) ? '-' : '';
  return sign + (Number.isFinite(value) ? Math.abs(value) : '1e999');
}

function formatString(text: string): string {
  if (/\p{Surrogate}/u.test(text)) throw new UserError(`${JSON.stringify(text)} holds half a character`);
  // The class matches ASCII's control characters. Three digits keep a following digit out of the escape.
  const escaped = text
    .replace(/["\\]/g, '\\$&')
    .replace(/[^ -~\x80-\uffff]/g, (control) => `\\${String(control.charCodeAt(0)).padStart(3, '0')}`);
  return `"${escaped}"`;
}

/** Reads one short literal; undefined is `nil`. Throws on anything that would have to be run. */
export function parseLua(source: Uint8Array): LuaValue | undefined {
  // Lua's strings are bytes, and an escape may give part of a character. So they are decoded after parsing.
  const { body } = luaparse.parse(`value = ${charactersOf(source)}`, {
    luaVersion: '5.1',
    encodingMode: 'pseudo-latin1',
  });
  const [statement] = body;
  if (body.length !== 1 || statement.type !== 'AssignmentStatement' || statement.init.length !== 1) {
    throw new UserError('one value was expected');
  }
  return valueOf(statement.init[0]);
}

const utf8 = new TextDecoder('utf-8', { ignoreBOM: true });

/** For a tree that was parsed with one character to a byte. */
export function textOfLiteral({ value }: StringLiteral): string {
  return utf8.decode(Uint8Array.from(value, (c) => c.charCodeAt(0)));
}

function valueOf(node: Expression): LuaValue | undefined {
  if (node.type === 'NilLiteral') return undefined;
  if (node.type === 'BooleanLiteral' || node.type === 'NumericLiteral') return node.value;
  if (node.type === 'StringLiteral') return textOfLiteral(node);
  if (node.type === 'TableConstructorExpression') return tableOf(node);
  if (node.type === 'UnaryExpression' && node.operator === '-' && node.argument.type === 'NumericLiteral') {
    return -node.argument.value;
  }
  throw new UserError('it holds code, and only plain values are read');
}

function tableOf({ fields }: TableConstructorExpression): LuaValue {
  const table = new Map<LuaValue | undefined, LuaValue>();
  let position = 0;
  for (const field of fields) {
    const key =
      field.type === 'TableValue'
        ? ++position
        : field.type === 'TableKey'
          ? valueOf(field.key)
          : field.key.name;
    if (key === undefined || typeof key === 'object') throw new UserError('a key is nil or a table');
    const value = valueOf(field.value);
    if (value === undefined) table.delete(key);
    else table.set(key, value);
  }
  const items = Array.from({ length: table.size }, (_, i) => table.get(i + 1));
  const isArray = table.size + position > 0 && items.every((item) => item !== undefined);
  return isArray ? items : Object.fromEntries(table);
}
