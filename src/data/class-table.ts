import { UserError } from '../base/errors.ts';
import { quote } from '../formats/kaldi/basic.ts';
import type { FindingKind } from './check/findings.ts';
import { MAX_CLASSES } from './class-names.ts';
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
  /** From a file of class names. */
  readonly names?: readonly string[];
  /** The class of each transition-id. */
  readonly transitions?: Int32Array;
}

/** Turns the labels of all sets into class numbers. */
export class ClassTable {
  readonly takesTransitionIds: boolean;
  /** A name with bytes that are not UTF-8. They all read alike, so different names would become one class. */
  garbled?: string;
  #sources: ClassSources;
  #numbers: Map<string, number>;
  /** Set when the classes are known beforehand, and so cannot grow with the labels. */
  #count?: number;
  #highest = -1;
  #sorted?: Int32Array;

  constructor(sources: ClassSources) {
    const { fixed, names, transitions } = (this.#sources = sources);
    this.takesTransitionIds = transitions !== undefined;
    this.#numbers = new Map((fixed?.names ?? names)?.map((name, number) => [name, number]));
    this.#count = fixed?.count ?? names?.length ?? (transitions && classCountOf(transitions));
  }

  /** Throws a `LabelFault`. Names that no list fixes get provisional numbers, which `renumber` puts right. */
  numberOf(label: number | string): number {
    const number = typeof label === 'string' ? this.#fromName(label) : this.#fromNumber(label);
    const limit = this.#count ?? MAX_CLASSES;
    if (number >= limit) {
      const range = this.#count === undefined ? 'the limit is' : 'there are';
      throw new LabelFault(
        'beyond-classes',
        `it has class ${number}, but ${range} ${limit} classes, counted from 0`,
      );
    }
    if (typeof label === 'number') this.#highest = Math.max(this.#highest, number);
    return number;
  }

  /** The classes, once every label has been seen. Names that no list fixes are sorted. */
  finish(): Classes {
    const { fixed, names } = this.#sources;
    if (this.#count !== undefined) {
      const known = fixed?.names ?? (names?.length === this.#count ? names : undefined);
      return known ? { count: this.#count, names: known } : { count: this.#count };
    }
    if (this.#numbers.size === 0) return { count: this.#highest + 1 };
    if (this.#highest >= 0) {
      throw new UserError(
        'Some labels are names and others are numbers. Add a file of class names that relates them.',
      );
    }
    const sorted = [...this.#numbers.keys()].sort().sort(new Intl.Collator('en', { numeric: true }).compare);
    this.#sorted = new Int32Array(sorted.length);
    sorted.forEach((name, number) => (this.#sorted![this.#numbers.get(name)!] = number));
    return { count: sorted.length, names: sorted };
  }

  /** Turns the results of `numberOf` into the numbers of `finish`, in place. */
  renumber(classes: Int32Array): void {
    const sorted = this.#sorted;
    if (sorted) for (let i = 0; i < classes.length; i++) classes[i] = sorted[classes[i]];
  }

  #fromName(name: string): number {
    const known = this.#numbers.get(name);
    if (known !== undefined) return known;
    if (name.includes('\uFFFD')) this.garbled ??= name;
    if (this.#count === undefined) return this.#numbers.set(name, this.#numbers.size).size - 1;
    if (this.#numbers.size === 0 && /^\d+$/.test(name)) return this.#fromNumber(Number(name));
    const cause =
      this.#numbers.size > 0
        ? 'is not among the class names'
        : 'is a name, but the classes have only numbers';
    throw new LabelFault('unknown-class', `${quote(name)} ${cause}`);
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
    const number = transitions ? transitions[label] : label;
    // The data's own list may number the classes otherwise than the model does.
    return fixed?.names && names && number < names.length ? this.#fromName(names[number]) : number;
  }
}

export function classCountOf(transitions: Int32Array): number {
  return transitions.reduce((highest, label) => Math.max(highest, label), 0) + 1;
}
