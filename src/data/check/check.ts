// The check before training: it indexes the sets, matches their parts, scans their values and reports.
import { UserError } from '../../base/errors.ts';
import type { SetName } from '../config.ts';
import type { InputFiles } from '../files/input-files.ts';
import { buildClassTable, buildIndex } from '../index/build-index.ts';
import { transitionsFor } from '../sequence/transitions.ts';
import { SetFiles, type Setting } from '../set-files.ts';
import type { Classes } from '../types.ts';
import { gravestFirst } from './findings.ts';
import { MatchedSet } from './match.ts';
import { DataRefusal, type DataReport, type SetReport } from './report.ts';
import { findingText } from './report-text.ts';
import { Scan } from './scan.ts';
import { splitOff } from './split.ts';
import {
  judgeClasses,
  judgeLabels,
  judgeLoss,
  judgeOverlap,
  judgeSpeakers,
  judgeWidths,
  type Widths,
  widthsOf,
} from './verdict.ts';

export interface CheckSetting extends Setting {
  /** Those of an existing model or a fixed output layer. */
  readonly classes?: Classes;
  /** The columns that an existing model takes from each stream. */
  readonly widths?: Widths;
  /** Whether lattices are read, for sequence training. The test set is then left out, as it needs none. */
  readonly lattices?: boolean;
}

/** A set, or one side of its split. */
export interface Part {
  readonly name: SetName;
  readonly set: MatchedSet;
  readonly scan: Scan;
  readonly splitBy?: SetReport['splitBy'];
}

/** Throws a `DataRefusal` if anything stands in the way. The first of `names` sets the widths for the rest. */
export async function checkSets(
  names: readonly SetName[],
  setting: CheckSetting,
  inputs: InputFiles,
): Promise<{ parts: Part[]; report: DataReport }> {
  const table = await buildClassTable(setting.data, inputs, setting.classes);
  const transitions = setting.lattices
    ? await transitionsFor(setting.data, inputs, setting.classes)
    : undefined;
  const sets: MatchedSet[] = [];
  for (const name of names) {
    const files = new SetFiles(name, setting, inputs);
    const index = await buildIndex(files, table, transitions);
    if (index.labels.size + index.findings.list().length + files.listed('labels').length === 0) {
      throw new UserError(
        `The ${name} set has features but no labels. Add them (--${name === 'cv' ? 'cv-' : ''}labels).`,
      );
    }
    const set = await MatchedSet.of(index, files);
    sets.push(set);
    judgeLabels(set, setting.data.check);
    judgeWidths(
      set,
      setting.widths ?? widthsOf(sets[0]),
      setting.widths ? 'the model takes' : `the ${names[0]} set has`,
    );
  }
  const classes = table.finish();
  const parts: Part[] = [];
  const reports: SetReport[] = [];
  for (const [i, set] of sets.entries()) {
    const own = await scanSet(names[i], set, classes, setting, names[i] === 'train' && !names.includes('cv'));
    const scans = own.map(({ scan }) => scan);
    const skipped = judgeLoss(set, scans, setting.data.check.maxSkipped);
    if (names[i] === 'train') judgeClasses(set, own[0].scan, classes);
    else if (i > 0) judgeOverlap(set, own[0].scan, sets[0]);
    parts.push(...own);
    reports.push(...own.map((part) => reportOf(part, part.splitBy ? 0 : skipped)));
  }
  const report = {
    sets: reports,
    classes,
    findings: gravestFirst(sets.flatMap((set) => set.index.findings.list())),
  };
  if (report.findings[0]?.severity === 'error') throw new DataRefusal(refusalText(report), report);
  return { parts, report };
}

async function scanSet(
  name: SetName,
  set: MatchedSet,
  classes: Classes,
  setting: CheckSetting,
  needsCv: boolean,
): Promise<Part[]> {
  const scanPart = async (partName: SetName, utterances: Int32Array): Promise<Part> => {
    const scan = await Scan.of(set, utterances, classes.count, `Checking the ${partName} set`, setting);
    if (scan.frames > 0 && scan.examples === 0) {
      set.index.findings.add(
        'nothing-usable',
        undefined,
        `no ${partName} frame has a label and a weight that passes the threshold`,
      );
    }
    return { name: partName, set, scan };
  };
  const { validation } = setting.data;
  const usable = set.usable();
  if (!needsCv || validation.splitBy === 'none' || usable.length === 0) return [await scanPart(name, usable)];
  const split = splitOff(set.index, usable, validation);
  if (
    validation.splitBy === 'auto' &&
    setting.data.files.some((file) => file.role === 'utt2spk' && [name, 'all'].includes(file.set))
  )
    judgeSpeakers(set, usable);
  const train = await scanPart(name, split?.train ?? usable);
  const cv = split && { ...(await scanPart('cv', split.cv)), splitBy: split.by };
  if (cv && cv.scan.frames > 0) return [train, cv];
  set.index.findings.add('no-validation');
  return [train];
}

function reportOf({ name, set, scan, splitBy }: Part, skippedUtterances: number): SetReport {
  const { frames, examples } = scan;
  const counts = {
    utterances: scan.utterances.length,
    frames,
    hours: scan.seconds / 3600,
    examples,
    skippedUtterances,
  };
  return { name, splitBy, ...counts, widths: widthsOf(set), histogram: Array.from(scan.histogram) };
}

/** The errors of the first set that has any, with the findings that led to them. */
function refusalText({ findings }: DataReport): string {
  const telling = findings.filter(
    ({ set, severity, kind }) => set === findings[0].set && (severity !== 'note' || kind === 'no-features'),
  );
  return ['The data cannot be used as it is.', ...telling.map(findingText)].join('\n');
}
