// What the expressions of a recipe stand for.

/** Something in a recipe that cannot be honoured. `importRecipe` adds the file's name. */
export class RecipeFault extends Error {
  readonly line?: number;

  constructor(line: number | undefined, message: string) {
    super(message);
    this.line = line;
  }
}

export type Value = undefined | boolean | number | string | Table | Unknown | Callable | Handle | Sequence;

/** A value that only running the recipe would give. That is a fault only where a setting depends on it. */
export class Unknown {
  readonly line: number;

  constructor(line: number) {
    this.line = line;
  }
}

/** A variable, or a place in a table. */
export interface Cell {
  value: Value;
  /** Where it was last set. */
  line: number;
  /** The line of an equal key in the same constructor, which Lua drops without a word. */
  readonly overrides?: number;
}

export class Table {
  readonly cells = new Map<Value, Cell>();
  /** Set once it has been written under a key that is not known. */
  doubt?: Unknown;
  #length = 0;

  get(key: Value): Value {
    return this.doubt ?? this.cells.get(key)?.value;
  }

  /** The cell of a key, made if need be. */
  cell(key: Value, line: number): Cell {
    if (!this.cells.has(key)) this.cells.set(key, { value: undefined, line });
    return this.cells.get(key)!;
  }

  /** Lua's `#`. It starts from the last answer, so that appending takes constant time. */
  length(): number | Unknown {
    if (this.doubt) return this.doubt;
    while (this.#length > 0 && this.get(this.#length) === undefined) this.#length--;
    while (this.get(this.#length + 1) !== undefined) this.#length++;
    const last = this.get(this.#length);
    return last instanceof Unknown ? last : this.#length;
  }
}

export type Callable = (args: readonly Value[], line: number) => Value[];

/** A library, or one of NERV's objects. A recipe may look into it, but not change it. */
export class Handle {
  /** What calling it does, if it is a class. */
  readonly construct?: Callable;
  readonly #members: ReadonlyMap<Value, Value>;

  constructor(members: Record<string, Value> = {}, construct?: Callable) {
    this.construct = construct;
    this.#members = new Map(Object.entries(members));
  }

  member(key: Value, line: number): Value {
    return this.#members.get(key) ?? new Unknown(line);
  }
}

/** How a block ends early. */
export interface Exit {
  readonly kind: 'return' | 'break';
  readonly values: Value[];
  readonly line: number;
  /** False if only a run would tell whether it is taken. */
  readonly certain: boolean;
}

/** An iterator that wants to see what a `for` loop does with its items. `inspect` reads the body once. */
export class Sequence {
  readonly meet: (inspect: (item: Value) => Exit | undefined, line: number) => void;

  constructor(meet: Sequence['meet']) {
    this.meet = meet;
  }
}

export function isTrue(value: Value): boolean {
  return value !== undefined && value !== false;
}

export function describeValue(value: Value): string {
  if (value === undefined) return 'nil';
  if (typeof value === 'string') return JSON.stringify(value);
  if (typeof value === 'function' || value instanceof Sequence) return 'a function';
  if (typeof value === 'object') return value instanceof Table ? 'a table' : 'an object of another kind';
  return String(value);
}
