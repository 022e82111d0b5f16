import {
  contextRows,
  type DiscriminativeExample,
  readDiscriminativeExample,
} from '../../formats/kaldi/degs.ts';
import { withConstants } from '../../formats/kaldi/examples.ts';
import type { InputFile, Intake } from '../importer.ts';
import { readTable } from '../kaldi/table.ts';
import { separate } from './merge.ts';

/** Takes in each member of an example as an utterance that brings its own context, alignment and lattice. */
export async function importDiscriminativeExamples(file: InputFile, intake: Intake): Promise<void> {
  // Every archive numbers its examples from 0.
  for await (const { key, value } of readTable(file, intake, readDiscriminativeExample))
    await addMembers(`${key} of ${file.name}`, value, intake);
}

async function addMembers(key: string, example: DiscriminativeExample, intake: Intake): Promise<void> {
  const members = separate(example);
  for (const [i, member] of members.entries()) {
    const { alignment, lattice, weight, leftContext } = member;
    const own = members.length > 1 ? `${key}, part ${i + 1}` : key;
    const margin = { left: leftContext, right: contextRows(member) - leftContext };
    await intake.addFeatures(own, withConstants(member), { margin });
    await intake.addLabels(own, { kind: 'frames', classes: alignment, denominator: { lattice, weight } });
  }
}
