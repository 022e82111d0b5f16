// The check before training: it indexes the sets, matches their parts, scans their values and reports.
import type { ResolvedAudio } from '../audio/options.ts';
import { UNKNOWN } from '../class-names.ts';
import type { FrontEnd, SetName } from '../config.ts';
import type { InputFiles } from '../files/input-files.ts';
import { buildClassTable, buildIndex } from '../index/build-index.ts';
import { askAboutCase } from '../plan/labels.ts';
import { transitionsFor } from '../sequence/transitions.ts';
import { SetFiles, type Setting } from '../set-files.ts';
import type { TranscriptLimits, Transcripts } from '../text/transcripts.ts';
import { BLANK, SPECIAL_TOKENS, type Vocabulary } from '../text/vocabulary.ts';
import type { Classes, Dataset } from '../types.ts';
import { gravestFirst } from './findings.ts';
import { MatchedSet } from './match.ts';
import { type Part, type Parts, scanSets } from './parts.ts';
import { NoLabels, DataRefusal, type DataReport, type SetReport } from './report.ts';
import { findingText } from './report-text.ts';
import { checkLabels, checkWidths, type Widths, widthsOf } from './verdict.ts';

export interface CheckSetting extends Setting {
  /** Those of an existing model or a fixed output layer. */
  readonly classes?: Classes;
  /** Whether that model's output layer may be renewed, for labels that it lacks. */
  readonly renewable?: boolean;
  /** That model's, if it is a recogniser. */
  readonly vocabulary?: Vocabulary;
  /** What the network that is to be trained makes of transcripts. */
  readonly limits?: TranscriptLimits;
  /** Whether it detects keywords, and so needs the class `_unknown_`. */
  readonly detects?: boolean;
  /** Whether its augmentation has kinds that need filterbanks. */
  readonly altersSound?: boolean;
  /** The columns that an existing model takes from each stream. */
  readonly widths?: Widths;
  /** Whether the run goes on from a checkpoint, and so is asked nothing. */
  readonly resumed?: boolean;
  /** Whether lattices are read, for sequence training. The test set is then left out, as it needs none. */
  readonly lattices?: boolean;
}

/** Throws a `DataRefusal` if anything stands in the way. The first of `names` sets the widths for the rest. */
export async function checkSets(
  names: readonly SetName[],
  setting: CheckSetting,
  inputs: InputFiles,
): Promise<Pick<Dataset, 'report' | 'frontEnd' | 'vocabulary'> & Pick<Parts, 'parts'>> {
  const { frontEnd, classes: given, renewable, detects, limits } = setting;
  const reserved = frontEnd.text ? SPECIAL_TOKENS : detects ? [UNKNOWN] : [];
  const fixed = renewable && reserved.some((name, i) => name !== given?.names?.[i]) ? undefined : given;
  const table = await buildClassTable(setting, inputs, { fixed, renewable, reserved });
  let transcripts: Transcripts | undefined;
  const transitions = setting.lattices
    ? await transitionsFor(setting.data, inputs, setting.classes)
    : undefined;
  const sets: MatchedSet[] = [];
  for (const name of names) {
    const files = new SetFiles(name, setting, inputs);
    const index = await buildIndex(files, table, transitions, async (own) => {
      if (!frontEnd.text) return;
      const { Transcripts } = await import('../text/transcripts.ts');
      transcripts ??= await Transcripts.open(own, files, setting.vocabulary);
      await transcripts.label(own, name === 'train', limits);
    });
    table.endTraining();
    if (index.labels.size + index.findings.list().length + files.listed('labels').length === 0) {
      throw new NoLabels(`The ${name} set has features but no labels. Add them, as “labels”.`);
    }
    const set = await MatchedSet.of(index, files);
    sets.push(set);
    checkLabels(set, setting.data.check);
    checkWidths(
      set,
      setting.widths ?? widthsOf(sets[0]),
      setting.widths ? 'the model takes' : `the ${names[0]} set has`,
    );
  }
  if (!frontEnd.letterCase && !frontEnd.text && !setting.resumed) askAboutCase(table.caseTwins());
  const classes = table.finish();
  const { parts, ...validation } = await scanSets(sets, classes, setting);
  const [{ name, set, scan }] = parts;
  const known = given?.names && new Set(given.names);
  for (const own of classes.names ?? [])
    if (known && !known.has(own)) set.index.findings.add('new-classes', own);
  if (setting.altersSound && !filterbanksOf(frontEnd, set)) set.index.findings.add('less-augmented');
  if (detects && scan.examples > 0 && !scan.oneLabelEach) set.index.findings.add('not-keywords');
  const vocabulary = transcripts?.vocabulary(set.index, name === 'train' ? scan.utterances : [], classes);
  const report = {
    sets: parts.map((part) => reportOf(part, vocabulary !== undefined)),
    classes,
    ...(vocabulary && { text: { units: vocabulary.units, words: vocabulary.words.length } }),
    ...validation,
    findings: gravestFirst(sets.flatMap((set) => set.index.findings.list())),
  };
  if (report.findings[0]?.severity === 'error') throw new DataRefusal(refusalText(report), report);
  return {
    parts,
    report,
    vocabulary,
    frontEnd: transcripts ? { ...frontEnd, text: transcripts.options } : frontEnd,
  };
}

/** How the set's main stream was made, if it is nothing but the log filterbanks of recordings. */
export function filterbanksOf({ audio }: FrontEnd, { index }: MatchedSet): ResolvedAudio | undefined {
  const arePlain = audio?.features === 'fbank' && !audio.useEnergy && !audio.mean && index.sounds.size > 0;
  return arePlain ? (audio as ResolvedAudio) : undefined;
}

function reportOf({ name, set, scan, skippedUtterances }: Part, areTokens: boolean): SetReport {
  const { frames, examples } = scan;
  const histogram = Array.from(scan.histogram, (weight, label) =>
    areTokens && label === BLANK ? 0 : weight,
  );
  const counts = {
    utterances: scan.utterances.length,
    frames,
    hours: scan.seconds / 3600,
    examples,
    skippedUtterances,
  };
  return { name, ...counts, widths: widthsOf(set), histogram };
}

/** The errors of the first set that has any, with the findings that led to them. */
function refusalText({ findings }: DataReport): string {
  const telling = findings.filter(
    ({ set, severity, kind }) => set === findings[0].set && (severity !== 'note' || kind === 'no-features'),
  );
  return ['The data cannot be used as it is.', ...telling.map(findingText)].join('\n');
}
