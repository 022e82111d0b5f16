import { range, sum } from '../../base/lists.ts';
import { firstFew, formatCount, formatPercent } from '../../base/units.ts';
import { SPECIAL_TOKENS } from '../text/vocabulary.ts';
import type { CvSpeakers, DataReport, Finding, SetReport, SplitReport } from './report.ts';

const CASES_SHOWN = 3;
const SPEAKERS_SHOWN = 8;
const TOKENS_SHOWN = 200;

/** What is said beside a cv figure that may flatter: in a few words, and in full. */
export const CV_CAVEATS: Partial<Record<CvSpeakers, { readonly short: string; readonly long: string }>> = {
  shared: {
    short: 'shared speakers',
    long: 'The cv set shares speakers with training, so new speakers may do much worse.',
  },
  unknown: {
    short: 'speakers unknown',
    long: 'The cv set may share speakers with training. If it does, new speakers may do much worse.',
  },
};

/** The report as the command line prints it. */
export function reportText(report: DataReport): string {
  const { sets, split, findings } = report;
  const lines = [
    ...sets.map(setText),
    split && splitText(split),
    alphabetText(report) ?? classesText(report),
    ...findings.map(findingText),
  ];
  return lines.filter(Boolean).join('\n');
}

export function splitText({ by, seed, heldOut, copies, reason }: SplitReport): string {
  const speakers = firstFew(heldOut, SPEAKERS_SHOWN);
  return [
    `The cv set is split off by ${by} (split seed ${seed})${reason ? `, as ${reason}` : ''}.`,
    speakers && `Held out: ${speakers}.`,
    copies > 0 &&
      `${formatCount(copies)} ${copies === 1 ? 'copy stays with its original' : 'copies stay with their originals'}.`,
  ]
    .filter(Boolean)
    .join(' ');
}

export function findingText({ set, title, remedy, count, cases }: Finding): string {
  const lines = cases
    .slice(0, CASES_SHOWN)
    .map(({ key, detail }) => `  ${[key, detail].filter((part) => part !== undefined).join(': ')}`)
    .filter((line) => line.trim());
  if (count > CASES_SHOWN) lines.push(`  and ${formatCount(count - CASES_SHOWN)} more`);
  const heading = `${set}: ${title}${cases[0].key === undefined ? '' : ` (${formatCount(count)})`}`;
  return [heading, ...lines, `  Remedy: ${remedy}`].join('\n');
}

function setText(set: SetReport): string {
  const widths = Object.entries(set.widths);
  const parts = [
    `${formatCount(set.utterances)} utterances`,
    `${formatCount(set.frames)} frames`,
    `${Number(set.hours.toPrecision(3))} hours`,
    ...widths.map(([stream, width]) => `${widths.length > 1 ? `${stream} ` : ''}${width} wide`),
    set.examples !== set.frames && `${formatCount(set.examples)} frames selected`,
    set.skippedUtterances > 0 && `${formatCount(set.skippedUtterances)} utterances skipped`,
  ];
  return `${set.name}: ${parts.filter(Boolean).join(', ')}`;
}

/** The tokens of transcripts, the commonest first, so that a stray sign stands out at the end. */
export function alphabetText({ classes, sets, text }: DataReport): string | undefined {
  if (!text) return undefined;
  const { histogram } = sets[0];
  const tokens = range(classes.count)
    .slice(SPECIAL_TOKENS.length)
    .sort((a, b) => histogram[b] - histogram[a])
    .map((token) => classes.names![token]);
  const shown = tokens.length > TOKENS_SHOWN ? [...tokens.slice(0, TOKENS_SHOWN), '…'] : tokens;
  return `${formatCount(text.words)} words; ${formatCount(tokens.length)} ${text.units}, commonest first: ${shown.join(' ')}`;
}

function classesText({ classes, sets }: DataReport): string {
  const histogram = sets[0]?.histogram ?? [];
  const total = sum(histogram);
  const commonest = Array.from(histogram.keys())
    .filter((label) => histogram[label] > 0)
    .sort((a, b) => histogram[b] - histogram[a])
    .slice(0, CASES_SHOWN)
    .map((label) => `${classes.names?.[label] ?? label} (${formatPercent(histogram[label] / total)})`);
  return `${formatCount(classes.count)} classes${commonest.length > 0 ? `; commonest: ${commonest.join(', ')}` : ''}`;
}
