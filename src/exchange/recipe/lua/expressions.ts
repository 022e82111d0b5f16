import type * as Lua from 'luaparse';
import { textOfLiteral } from '../../../formats/nerv/lua.ts';
import { binary, unary } from './operators.ts';
import { lineOf, nameOf } from './parse.ts';
import type { Reading, Scope } from './reading.ts';
import {
  type Callable,
  describeValue,
  Handle,
  isTrue,
  RecipeFault,
  Table,
  Unknown,
  type Value,
} from './values.ts';

type Call = Lua.CallExpression | Lua.TableCallExpression | Lua.StringCallExpression;
type DefineFunction = (node: Lua.FunctionDeclaration, scope: Scope | undefined) => Callable;

/** Folds expressions to values. */
export class Expressions {
  readonly #reading: Reading;
  readonly #define: DefineFunction;

  constructor(reading: Reading, define: DefineFunction) {
    this.#reading = reading;
    this.#define = define;
  }

  one(node: Lua.Expression, scope: Scope | undefined): Value {
    const value = this.#reading.nested(lineOf(node), () => this.#fold(node, scope));
    if (typeof value === 'string') this.#reading.spend(lineOf(node), value.length / 16);
    return value;
  }

  /** A call that comes last gives all its results. */
  all(nodes: readonly Lua.Expression[], scope: Scope | undefined): Value[] {
    return nodes.flatMap((node, i) =>
      i === nodes.length - 1 && isCall(node)
        ? this.#reading.nested(lineOf(node), () => this.#call(node, scope))
        : [this.one(node, scope)],
    );
  }

  #fold(node: Lua.Expression, scope: Scope | undefined): Value {
    const line = lineOf(node);
    switch (node.type) {
      case 'NilLiteral':
        return undefined;
      case 'BooleanLiteral':
      case 'NumericLiteral':
        return node.value;
      case 'StringLiteral':
        return textOfLiteral(node);
      case 'VarargLiteral':
        return new Unknown(line);
      case 'Identifier':
        return this.#reading.variable(node.name, scope, line).value;
      case 'FunctionDeclaration':
        return this.#define(node, scope);
      case 'TableConstructorExpression':
        return this.#table(node, scope);
      case 'UnaryExpression':
        return unary(node.operator, this.one(node.argument, scope), line);
      case 'BinaryExpression':
        return binary(node.operator, this.one(node.left, scope), this.one(node.right, scope), line);
      case 'LogicalExpression':
        return this.#logical(node, scope);
      case 'MemberExpression':
        return index(node, this.one(node.base, scope), node.identifier.name);
      case 'IndexExpression':
        return index(node, this.one(node.base, scope), this.one(node.index, scope));
      default:
        return this.#call(node, scope)[0];
    }
  }

  #logical(node: Lua.LogicalExpression, scope: Scope | undefined): Value {
    const left = this.one(node.left, scope);
    const right = (): Value => this.one(node.right, scope);
    if (!(left instanceof Unknown) && !this.#reading.inDoubt) {
      return isTrue(left) === (node.operator === 'and') ? right() : left;
    }
    this.#reading.doubting(lineOf(node), right);
    return left instanceof Unknown ? left : new Unknown(lineOf(node));
  }

  #table({ fields }: Lua.TableConstructorExpression, scope: Scope | undefined): Table {
    const table = new Table();
    let position = 0;
    for (const field of fields) {
      const line = lineOf(field);
      const put = (key: Value, value: Value): void => {
        if (key instanceof Unknown) table.doubt = key;
        table.cells.set(key, { value, line, overrides: table.cells.get(key)?.line });
      };
      if (field.type === 'TableKeyString') put(field.key.name, this.one(field.value, scope));
      else if (field.type === 'TableKey') put(this.one(field.key, scope), this.one(field.value, scope));
      else if (field !== fields.at(-1)) put(++position, this.one(field.value, scope));
      else for (const value of this.all([field.value], scope)) put(++position, value);
    }
    return table;
  }

  #call(node: Call, scope: Scope | undefined): Value[] {
    const { base } = node;
    const isMethod = base.type === 'MemberExpression' && base.indexer === ':';
    const self = isMethod ? [this.one(base.base, scope)] : [];
    const named = isMethod ? index(base, self[0], base.identifier.name) : this.one(base, scope);
    const callee = named instanceof Handle ? named.construct : named;
    if (typeof callee !== 'function') {
      throw new RecipeFault(
        lineOf(node),
        `the call of ${nameOf(base)} cannot be honoured: a recipe is read, not run. ` +
          'Remove it, or write out what it gives.',
      );
    }
    const given = node.type === 'StringCallExpression' ? [node.argument] : [node.arguments].flat();
    const results = callee([...self, ...this.all(given, scope)], lineOf(node));
    this.#reading.spend(lineOf(node), results.length);
    return results;
  }
}

function isCall(node: Lua.Expression): node is Call {
  return node.type.endsWith('CallExpression');
}

function index(node: Lua.MemberExpression | Lua.IndexExpression, base: Value, key: Value): Value {
  if (base instanceof Unknown) return base;
  if (key instanceof Unknown) return key;
  if (base instanceof Table) return base.get(key);
  if (base instanceof Handle) return base.member(key, lineOf(node));
  if (typeof base === 'function' || typeof base === 'string') return new Unknown(lineOf(node));
  throw new RecipeFault(
    lineOf(node),
    `${nameOf(node.base)} is ${describeValue(base)}, not a table. Define it first.`,
  );
}
