// Keeps an output from replacing an input or another output. It compares files and not names, so no link or
// spelling gets past it, and it does not matter whether the input or the output is opened first.
import { type BigIntStats, fstatSync, statSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { UserError } from '../base/errors.ts';

/** A path, or the descriptor of a standard stream. */
type Place = string | number;

/** For each reader that is open, its files by identity. */
const inputs = new Map<object, Map<string, Place>>();
/** The outputs under way, by identity, each with any input that has since proved to be the same file. */
const outputs = new Map<string, { readonly name: string; input?: Place }>();

export interface Claim {
  /** Throws if the file has been opened as an input. To be called before each change. */
  check(): void;
  release(): void;
}

/** Nothing for a place that leads nowhere, for whatever reason. */
export function statOf(place: Place): BigIntStats | undefined {
  try {
    // Inode numbers need all 64 bits on Windows and on some network file systems.
    return typeof place === 'number'
      ? fstatSync(place, { bigint: true })
      : statSync(place, { bigint: true, throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

export function identityOf(info: BigIntStats | undefined): string | undefined {
  return info && [info.dev, info.ino].join(':');
}

/** Protects a file until `releaseInputs` is called for its reader. */
export function protectInput(reader: object, place: Place, info = statOf(place)): void {
  if (!info?.isFile()) return;
  const identity = identityOf(info)!;
  const output = outputs.get(identity);
  // The refusal is the writer's, since a reader that is looking for a file takes any error to mean that it is not there.
  if (output) output.input = place;
  inputs.set(reader, (inputs.get(reader) ?? new Map<string, Place>()).set(identity, place));
}

export function releaseInputs(reader: object): void {
  inputs.delete(reader);
}

/** For a file that has been read whole, and is meant to be brought up to date. */
export function releaseInput(path: string): void {
  for (const files of inputs.values()) files.delete(identityOf(statOf(path)) ?? '');
}

/** Refuses to replace or remove an input. */
export function refuseIfInput(place: Place, name: string): void {
  const identity = identityOf(statOf(place));
  if (identity === undefined) return;
  for (const files of inputs.values()) {
    const input = files.get(identity);
    // A new file may have been given the inode of an input that has since been removed.
    if (input !== undefined && identityOf(statOf(input)) === identity) throw clash(name, input);
  }
}

/** Reserves a file, which need not exist yet. A path must end in no link. */
export function claimOutput(place: Place, name: string): Claim {
  const info = statOf(place);
  if (info?.isCharacterDevice()) return { check() {}, release() {} };
  refuseIfInput(place, name);
  const path = String(place);
  const identity = identityOf(info) ?? `${identityOf(statOf(dirname(path)))}/${basename(path)}`;
  const other = outputs.get(identity);
  if (other)
    throw new UserError(`${other.name} and ${name} are one file. Give each output a file of its own.`);
  outputs.set(identity, { name });
  return {
    check() {
      const { input } = outputs.get(identity)!;
      if (input !== undefined) throw clash(name, input);
    },
    release: () => outputs.delete(identity),
  };
}

function clash(output: string, input: Place): UserError {
  const name = typeof input === 'number' ? 'standard input' : input;
  const subject = name === output ? `${name} is` : `${output} is the same file as ${name}, which is`;
  return new UserError(`${subject} an input, and the output would replace it. Write to another file.`);
}
