import type * as Lua from 'luaparse';
import { Expressions } from './expressions.ts';
import { lineOf, nameOf } from './parse.ts';
import type { Reading, Scope } from './reading.ts';
import {
  type Callable,
  type Exit,
  isTrue,
  RecipeFault,
  Sequence,
  Table,
  Unknown,
  type Value,
} from './values.ts';

type Target = Lua.AssignmentStatement['variables'][number];

/** Follows the definitions of a recipe, and looks through its loops. */
export class Statements {
  readonly #reading: Reading;
  readonly #expressions: Expressions;

  constructor(reading: Reading) {
    this.#reading = reading;
    this.#expressions = new Expressions(reading, (node, scope) => this.#define(node, scope));
  }

  block(body: readonly Lua.Statement[], scope?: Scope, first = 0): Exit | undefined {
    for (let i = first; i < body.length; i++) {
      const node = body[i];
      const line = lineOf(node);
      if (node.type === 'LocalStatement') {
        scope = declare(node.variables, this.#expressions.all(node.init, scope), scope);
        continue;
      }
      if (node.type === 'FunctionDeclaration' && node.isLocal) {
        scope = declare([node.identifier as Lua.Identifier], [], scope);
      }
      const exit = this.#reading.nested(line, () => this.#statement(node, scope));
      if (!exit) continue;
      if (exit.certain) return exit;
      return eitherOf([exit, this.#doubtfulBlock(line, body, scope, i + 1)]);
    }
    return undefined;
  }

  #statement(node: Lua.Statement, scope: Scope | undefined): Exit | undefined {
    const line = lineOf(node);
    switch (node.type) {
      case 'AssignmentStatement':
        return void this.#assign(node.variables, this.#expressions.all(node.init, scope), scope);
      case 'FunctionDeclaration':
        return void this.#assign([node.identifier!], [this.#define(node, scope)], scope);
      case 'CallStatement':
        return void this.#expressions.one(node.expression, scope);
      case 'ReturnStatement':
        return { kind: 'return', values: this.#expressions.all(node.arguments, scope), line, certain: true };
      case 'BreakStatement':
        return { kind: 'break', values: [], line, certain: true };
      case 'DoStatement':
        return this.block(node.body, scope);
      case 'IfStatement':
        return this.#choice(node, scope);
      case 'ForNumericStatement':
        this.#expressions.all([node.start, node.end, node.step ?? []].flat(), scope);
        return this.#loop(node, [node.variable], undefined, scope);
      case 'ForGenericStatement':
        return this.#loop(node, node.variables, this.#expressions.all(node.iterators, scope)[0], scope);
      default:
        throw new RecipeFault(
          line,
          `a ${node.type === 'WhileStatement' ? 'while' : 'repeat'} loop cannot be honoured: a recipe is read, not run. ` +
            'Write out what it builds, and train with "for batch in buffer.get_data, buffer do".',
        );
    }
  }

  #assign(targets: readonly Target[], values: readonly Value[], scope: Scope | undefined): void {
    targets.forEach((target, i) => {
      const line = lineOf(target);
      if (target.type === 'Identifier') {
        return this.#reading.write(this.#reading.variable(target.name, scope, line), values[i], line);
      }
      const table = this.#expressions.one(target.base, scope);
      if (!(table instanceof Table)) {
        const name = nameOf(target.base);
        throw new RecipeFault(
          line,
          `changing ${name} cannot be honoured: it is not a table of the recipe's own.`,
        );
      }
      const key =
        target.type === 'IndexExpression'
          ? this.#expressions.one(target.index, scope)
          : target.identifier.name;
      this.#reading.writeInto(table, key, values[i], line);
    });
  }

  #choice({ clauses }: Lua.IfStatement, scope: Scope | undefined): Exit | undefined {
    const exits: (Exit | undefined)[] = [];
    for (const clause of clauses) {
      const condition = clause.type === 'ElseClause' || this.#expressions.one(clause.condition, scope);
      // Within a loop, a condition that fails on the first round may hold on a later one.
      if (condition instanceof Unknown || this.#reading.inDoubt || exits.length > 0) {
        exits.push(this.#doubtfulBlock(lineOf(clause), clause.body, scope));
      } else if (isTrue(condition)) return this.block(clause.body, scope);
    }
    return eitherOf(exits);
  }

  #loop(
    node: Lua.ForNumericStatement | Lua.ForGenericStatement,
    variables: readonly Lua.Identifier[],
    iterator: Value,
    scope: Scope | undefined,
  ): Exit | undefined {
    const line = lineOf(node);
    const inspect = (item: Value): Exit | undefined => {
      const values = variables.map((_, i) => (i === 0 ? item : new Unknown(line)));
      return this.#doubtfulBlock(line, node.body, declare(variables, values, scope));
    };
    if (iterator instanceof Sequence) return void iterator.meet(inspect, line);
    if (typeof iterator === 'function') this.#reading.doubting(line, () => iterator([], line));
    const exit = inspect(new Unknown(line));
    return exit?.kind === 'return' ? exit : undefined;
  }

  #doubtfulBlock(line: number, body: readonly Lua.Statement[], scope?: Scope, first = 0): Exit | undefined {
    const read = (): Exit | undefined => this.#reading.nested(line, () => this.block(body, scope, first));
    const exit = this.#reading.doubting(line, read);
    return exit && { ...exit, values: [new Unknown(exit.line)], certain: false };
  }

  #define(node: Lua.FunctionDeclaration, scope: Scope | undefined): Callable {
    const named = node.parameters.filter((parameter) => parameter.type === 'Identifier');
    const isMethod = node.identifier?.type === 'MemberExpression' && node.identifier.indexer === ':';
    const parameters = isMethod
      ? [{ type: 'Identifier', name: 'self', loc: node.loc } as const, ...named]
      : named;
    return (args, line) => {
      this.#reading.spend(line, parameters.length);
      return this.block(node.body, declare(parameters, args, scope))?.values ?? [];
    };
  }
}

function declare(
  names: readonly Lua.Identifier[],
  values: readonly Value[],
  scope?: Scope,
): Scope | undefined {
  return names.reduce<Scope | undefined>(
    (outer, node, i) => ({ name: node.name, cell: { value: values[i], line: lineOf(node) }, outer }),
    scope,
  );
}

/** Of the exits that may be taken, the one that reaches furthest. */
function eitherOf(exits: readonly (Exit | undefined)[]): Exit | undefined {
  return exits.find((exit) => exit?.kind === 'return') ?? exits.find(Boolean);
}
