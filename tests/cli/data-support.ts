import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Command } from 'commander';
import { onTestFinished, vi } from 'vitest';
import * as combineEgs from '../../src/cli/commands/combine-egs-discriminative.ts';
import * as copyFeats from '../../src/cli/commands/copy-feats.ts';
import * as getWeightedEgs from '../../src/cli/commands/get-weighted-egs.ts';
import { memorySource } from '../../src/base/bytes.ts';
import { readArchive } from '../../src/formats/kaldi/archive.ts';
import { readMarker } from '../../src/formats/kaldi/basic.ts';
import { readExample } from '../../src/formats/kaldi/examples.ts';

/** Names files in a folder that lasts as long as the test. */
export function temporary() {
  const folder = mkdtempSync(join(tmpdir(), 'data-test-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return (name = '') => join(folder, name);
}

/** Runs a data command in this process, and gives its exit status and what it printed. */
export async function runData(...args) {
  const program = new Command().exitOverride();
  for (const command of [combineEgs, copyFeats, getWeightedEgs]) command.register(program);
  const printed = vi.spyOn(process.stderr, 'write').mockImplementation(() => true);
  try {
    await program.parseAsync(args, { from: 'user' });
    return { status: process.exitCode ?? 0, log: printed.mock.calls.join('').trimEnd() };
  } finally {
    printed.mockRestore();
    process.exitCode = undefined;
  }
}

/** The entries of an archive's bytes as `{ key, value }`. `read` takes the reader and whether the value is binary. */
export async function entriesOf(bytes, read) {
  const entries = [];
  for await (const entry of readArchive(memorySource('archive', bytes), (reader) =>
    read(reader, readMarker(reader)),
  ))
    entries.push(entry);
  return entries;
}

export const egsOf = (bytes) => entriesOf(bytes, readExample);
