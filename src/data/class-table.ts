import { UserError } from '../base/errors.ts';
import { groupsOf } from '../base/lists.ts';
import { quote } from '../formats/kaldi/basic.ts';
import type { FindingKind } from './check/findings.ts';
import { MAX_CLASSES } from './class-names.ts';
import type { FrontEnd } from './config.ts';
import type { Classes } from './types.ts';

/** What is wrong with one utterance's labels. It is thrown often, so it is not an `Error` with a stack. */
export class LabelFault {
  readonly kind: FindingKind;
  readonly detail: string;

  constructor(kind: FindingKind, detail: string) {
    this.kind = kind;
    this.detail = detail;
  }
}

export interface ClassSources {
  /** Those of an existing model or a fixed output layer. */
  readonly fixed?: Classes;
  /** Whether that model's output layer can be renewed, for names that it lacks. */
  readonly renewable?: boolean;
  /** Names that come first, whatever the labels are. */
  readonly reserved?: readonly string[];
  /** From a file of class names. */
  readonly names?: readonly string[];
  /** The class of each transition-id. */
  readonly transitions?: Int32Array;
  readonly letterCase?: FrontEnd['letterCase'];
}

const NUMERAL = /^\d+$/;

/**
 * Turns the labels of all sets into class numbers. The numbers in an alignment are positions, and every other label
 * is a name. But among classes that are all called by numerals a number is a name, and where none is, a position.
 */
export class ClassTable {
  readonly takesTransitionIds: boolean;
  /** A name with bytes that are not UTF-8. They all read alike, so different names would become one class. */
  garbled?: string;
  #sources: ClassSources;
  /** By `#keyOf` their names, which `#names` has as they were first spelt. */
  #numbers = new Map<string, number>();
  #names: string[] = [];
  /** Of the classes that are known beforehand, whether any is called by a numeral, and whether numbers name them. */
  #hasNumerals: boolean;
  #numbersAreNames: boolean;
  /** Set when the classes are known beforehand, and so cannot grow with the labels. */
  #count?: number;
  #highest = -1;
  #sorted?: Int32Array;
  /** The known classes that the labels have named. */
  #used = new Set<number>();
  #takesNewNames: boolean;

  constructor(sources: ClassSources) {
    const { names, transitions, reserved = [] } = sources;
    const listed = reserved.length > 0 && names ? [...new Set([...reserved, ...names])] : undefined;
    const fixed = sources.fixed ?? (listed && { count: listed.length, names: listed });
    this.#sources = { ...sources, fixed };
    this.takesTransitionIds = transitions !== undefined;
    const known = fixed?.names ?? names ?? [];
    // A list may tell apart what `#keyOf` does not, so its very spellings come last and win.
    known.forEach((name, number) => this.#numbers.set(this.#keyOf(name), number));
    known.forEach((name, number) => this.#numbers.set(name, number));
    this.#hasNumerals = known.some((name) => NUMERAL.test(name));
    this.#numbersAreNames =
      this.#hasNumerals && !names && !transitions && known.every((name) => NUMERAL.test(name));
    this.#count = fixed?.count ?? names?.length ?? (transitions && classCountOf(transitions));
    this.#takesNewNames =
      this.#count === undefined || (sources.renewable === true && !!fixed?.names && !names && !transitions);
    if (this.#count === undefined) for (const name of reserved) this.#add(name);
  }

  /** The training set has been read. Another set adds no token, and no class to a model. */
  endTraining(): void {
    this.#takesNewNames = false;
  }

  /** The number of a letter or a phone, which is always a name, if it has or can be given one. */
  tokenOf(name: string): number | undefined {
    const known = this.#numbers.get(name);
    if (known !== undefined) this.#used.add(known);
    return known ?? (this.#takesNewNames ? this.#add(name, name) : undefined);
  }

  /** Throws a `LabelFault`. Names that no list fixes get provisional numbers, which `renumber` puts right. */
  numberOf(label: number | string): number {
    const number = typeof label === 'string' ? this.#fromName(label) : this.#fromNumber(label);
    const limit = this.#count ?? MAX_CLASSES;
    const isNew =
      this.#count !== undefined &&
      typeof label === 'string' &&
      this.#numbers.get(this.#keyOf(label)) === number;
    if (number >= (isNew ? MAX_CLASSES : limit)) {
      const range = this.#count === undefined ? 'the limit is' : 'there are';
      throw new LabelFault(
        'beyond-classes',
        `it has class ${number}, but ${range} ${limit} classes, counted from 0`,
      );
    }
    return number;
  }

  /** The classes, once every label has been seen. Names that no list fixes are sorted. */
  finish(): Classes {
    const { fixed, names, reserved = [] } = this.#sources;
    if (this.#count !== undefined && this.#names.length === 0) {
      const known = fixed?.names ?? (names?.length === this.#count ? names : undefined);
      return known ? { count: this.#count, names: known } : { count: this.#count };
    }
    if (this.#names.length === 0) return { count: this.#highest + 1 };
    if (this.#highest >= 0 && !fixed) {
      throw new UserError(
        'Some labels are names and others are numbers. Add a file of class names that relates them.',
      );
    }
    // A model keeps its classes in their order, unless the labels have none of them.
    const goesOn =
      this.#highest >= 0 ||
      [...this.#used].some((number) => number >= reserved.length && number < this.#count!);
    const kept = fixed && goesOn ? fixed.names! : reserved;
    const added = this.#names.filter((name) => !reserved.includes(name)).sort();
    const sorted = [...kept, ...added.sort(new Intl.Collator('en', { numeric: true }).compare)];
    const places = new Map(sorted.map((name, number) => [name, number]));
    this.#sorted = Int32Array.from(
      [...(fixed?.names ?? []), ...this.#names],
      (name) => places.get(name) ?? 0,
    );
    return { count: sorted.length, names: sorted };
  }

  /** Two names that the labels have brought, and that differ only in their case. */
  caseTwins(): string[] | undefined {
    return groupsOf(this.#names, (name) => name.toLowerCase()).find((twins) => twins.length > 1);
  }

  /** Turns the results of `numberOf` into the numbers of `finish`, in place. */
  renumber(classes: Int32Array): void {
    const sorted = this.#sorted;
    if (sorted) for (let i = 0; i < classes.length; i++) classes[i] = sorted[classes[i]];
  }

  /** Names that differ only in how Unicode composes them, or in leading zeros, are one. */
  #keyOf(name: string): string {
    const key = NUMERAL.test(name) ? name.replace(/^0+(?=.)/, '') : name.normalize();
    return this.#sources.letterCase === 'ignore' ? key.toLowerCase() : key;
  }

  #fromName(name: string): number {
    const known = this.#numbers.get(name) ?? this.#numbers.get(this.#keyOf(name));
    if (known !== undefined) {
      this.#used.add(known);
      return known;
    }
    if (name.includes('\uFFFD')) this.garbled ??= name;
    const arePositions = this.#count === undefined ? this.#highest >= 0 : !this.#hasNumerals;
    // A keyword model's classes are words, and "1" is a new one.
    const areWords = this.#sources.reserved?.length && !this.#sources.names;
    if (arePositions && !areWords && NUMERAL.test(name)) return this.#fromNumber(Number(name));
    if (this.#count === undefined || this.#takesNewNames) return this.#add(name.normalize());
    const cause =
      this.#numbers.size > 0
        ? 'is not among the class names'
        : 'is a name, but the classes have only numbers';
    throw new LabelFault('unknown-class', `${quote(name)} ${cause}`);
  }

  #add(name: string, key = this.#keyOf(name)): number {
    const number = (this.#count ?? 0) + this.#names.push(name) - 1;
    this.#numbers.set(key, number);
    return number;
  }

  #fromNumber(label: number): number {
    const { fixed, names, transitions } = this.#sources;
    if (label < 0 || !Number.isInteger(label))
      throw new LabelFault('bad-labels', `${label} cannot be a class number`);
    if (transitions && (label === 0 || label >= transitions.length)) {
      throw new LabelFault(
        'not-transition-ids',
        `it has ${label}, but ids go from 1 to ${transitions.length - 1}`,
      );
    }
    if (this.#numbersAreNames) return this.#fromName(String(label));
    const number = transitions ? transitions[label] : label;
    if (number < MAX_CLASSES) this.#highest = Math.max(this.#highest, number);
    // The data's own list may number the classes otherwise than the model does.
    return fixed?.names && names && number < names.length ? this.#fromName(names[number]) : number;
  }
}

export function classCountOf(transitions: Int32Array): number {
  return transitions.reduce((highest, label) => Math.max(highest, label), 0) + 1;
}
