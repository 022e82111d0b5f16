import type { BinaryExpression, UnaryExpression } from 'luaparse';
import { describeValue, isTrue, RecipeFault, Table, Unknown, type Value } from './values.ts';

/** Longer than any path. */
const MAX_TEXT = 4096;

const NUMERIC: Partial<Record<BinaryExpression['operator'], (a: number, b: number) => Value>> = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '/': (a, b) => a / b,
  '%': (a, b) => a - Math.floor(a / b) * b,
  '^': (a, b) => a ** b,
  '<': (a, b) => a < b,
  '<=': (a, b) => a <= b,
  '>': (a, b) => a > b,
  '>=': (a, b) => a >= b,
};

export function binary(operator: BinaryExpression['operator'], a: Value, b: Value, line: number): Value {
  if (a instanceof Unknown) return a;
  if (b instanceof Unknown) return b;
  if (operator === '==' || operator === '~=') return (a === b) === (operator === '==');
  if (operator === '..') return joinText([a, b], line);
  if (typeof a === 'number' && typeof b === 'number') return NUMERIC[operator]!(a, b);
  throw new RecipeFault(
    line,
    `${operator} needs two numbers, not ${describeValue(a)} and ${describeValue(b)}.`,
  );
}

export function unary(operator: UnaryExpression['operator'], value: Value, line: number): Value {
  if (value instanceof Unknown) return value;
  if (operator === 'not') return !isTrue(value);
  if (operator === '-' && typeof value === 'number') return -value;
  if (operator === '#' && value instanceof Table) return value.length();
  throw new RecipeFault(line, `${operator} cannot be applied to ${describeValue(value)}.`);
}

/** Lua's `..`. Only a whole number is spelled here exactly as Lua spells it. */
export function joinText(parts: readonly Value[], line: number): string | Unknown {
  let text = '';
  for (const part of parts) {
    if (part instanceof Unknown) return part;
    if (typeof part === 'number' && !(Number.isInteger(part) && Math.abs(part) < 1e14))
      return new Unknown(line);
    if (typeof part !== 'string' && typeof part !== 'number') {
      throw new RecipeFault(
        line,
        `${describeValue(part)} cannot be joined to text. Check the name's spelling.`,
      );
    }
    text += part;
    if (text.length > MAX_TEXT) throw new RecipeFault(line, `this text is over ${MAX_TEXT} characters long.`);
  }
  return text;
}
