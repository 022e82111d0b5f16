import { sum } from '../../base/lists.ts';
import { formatCount, formatPercent } from '../../base/units.ts';
import type { DataReport, Finding, SetReport } from './report.ts';

const CASES_SHOWN = 3;

/** The report as the command line prints it. */
export function reportText(report: DataReport): string {
  return [...report.sets.map(setText), classesText(report), ...report.findings.map(findingText)].join('\n');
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
    set.splitBy && `split off by ${set.splitBy}`,
  ];
  return `${set.name}: ${parts.filter(Boolean).join(', ')}`;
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
