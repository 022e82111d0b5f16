import { formatCount, formatDuration, formatPercent } from '../../base/units.ts';
import { CV_CAVEATS } from '../../data/check/report-text.ts';
import type { Profile, ProfileEntry } from '../../engine/profile.ts';
import { describeCriterion } from '../../train/criterion.ts';
import type { EpochMetrics, Progress, TrainEvent } from '../../train/events.ts';
import type { Unit } from '../../train/needs.ts';
import { log, showStatus } from '../status.ts';
import type { RunFolder } from './run-folder.ts';

/** Tells the user and the run's folder how training goes. */
export class TrainReport {
  readonly #folder: RunFolder;
  /** The last epoch whose weights were kept. */
  #kept?: EpochMetrics;
  /** The last of them that was validated. */
  #validated?: EpochMetrics;
  readonly #unit: Unit;

  constructor(folder: RunFolder, unit: Unit) {
    [this.#folder, this.#unit] = [folder, unit];
  }

  add(event: TrainEvent): void {
    this.#folder.checkLock();
    if (event.kind === 'progress') showStatus(progressLine(event, this.#unit));
    if (event.kind === 'profile') log(profileText(event));
    if (event.kind === 'baseline') log(`At the start: cv objective ${event.cvObjective.toFixed(6)}`);
    if (event.kind !== 'epoch') return;
    const { kind: _, ...metrics } = event;
    this.#folder.addEpoch(metrics);
    if (metrics.accepted) this.#kept = metrics;
    if (metrics.accepted && !metrics.onAllData) this.#validated = metrics;
    log(epochLine(metrics));
  }

  /** The totals of that epoch's training pass, under the labels of NERV's report. */
  summary(): string {
    if (!this.#kept) return 'No epoch was both finished and kept.';
    const { unit, frames, trainCe, trainAccuracy, otherLosses = {} } = this.#kept;
    const { criterion, trainObjective, cvObjective, onAllData } = this.#kept;
    // Every epoch that was validated may have been rolled back.
    const cv = this.#validated ? cvRows(this.#validated) : [];
    if (onAllData && cv.length > 0)
      cv.push(['cv set', 'The figure is from before the last epochs, which trained on the cv set too.']);
    if (unit) return tabulate([['training', figures(unit, trainCe, trainAccuracy)], ...cv]);
    const rows = [
      ...Object.entries({
        criterion: criterion && describeCriterion({ kind: criterion }).name,
        objective: trainObjective?.toFixed(8),
        'cv objective': cvObjective?.toFixed(8),
      }).filter(([, value]) => value),
      ['cross entropy', (trainCe * frames).toFixed(8)],
      ['correct', Math.round(trainAccuracy * frames)],
      ['frames', frames],
      ['err/frm', trainCe.toFixed(8)],
      ['accuracy', percent(trainAccuracy)],
      ...Object.entries(otherLosses).map(([id, loss]) => [id, (loss * frames).toFixed(8)]),
      ...cv,
    ];
    return tabulate(rows);
  }
}

function tabulate(rows: readonly unknown[][]): string {
  return rows.map(([label, value]) => `${`${label}:`.padEnd(15)} ${value}`).join('\n');
}

function percent(share: number): string {
  return `${(100 * share).toFixed(3)}%`;
}

function cvRows({ unit, cvAccuracy, cvUtteranceAccuracy, cvSpeakers }: EpochMetrics): string[][] {
  if (cvAccuracy === null) return [];
  const caveat = cvSpeakers && CV_CAVEATS[cvSpeakers];
  const ofFrames = unit ? '' : `, ${percent(cvAccuracy)} of frames`;
  const accuracy =
    cvUtteranceAccuracy === undefined
      ? percent(cvAccuracy)
      : `${percent(cvUtteranceAccuracy)} of utterances${ofFrames}`;
  return [
    unit === 'tokens' ? ['cv errors', `${percent(1 - cvAccuracy)} of tokens`] : ['cv accuracy', accuracy],
    ...(caveat ? [['cv speakers', caveat.long]] : []),
  ];
}

function cvFigures({
  unit,
  cvCe,
  cvAccuracy,
  cvUtteranceAccuracy,
  cvObjective,
  cvSpeakers,
}: EpochMetrics): string[] {
  if (cvCe === null || cvAccuracy === null) return [];
  const text =
    cvUtteranceAccuracy === undefined || unit
      ? figures(unit, cvCe, cvAccuracy, cvObjective)
      : `${figures(unit, cvCe, cvUtteranceAccuracy)} of utterances, ${formatPercent(cvAccuracy)} of frames`;
  return [`cv ${text}${cvSpeakers === 'shared' ? ` (${CV_CAVEATS.shared!.short})` : ''}`];
}

function figures(unit: Unit | undefined, crossEntropy: number, accuracy: number, objective?: number): string {
  if (unit === 'tokens') return `CTC ${crossEntropy.toFixed(4)}, ${formatPercent(1 - accuracy)} token errors`;
  const lead = objective === undefined ? '' : `objective ${objective.toFixed(6)}, `;
  return `${lead}CE ${crossEntropy.toFixed(4)}, ${formatPercent(accuracy)}${unit === 'utterances' ? ' of utterances' : ''}`;
}

function progressLine(
  { epoch, fraction, crossEntropy, accuracy, objective, framesPerSecond, secondsLeft }: Progress,
  unit: Unit,
): string {
  return (
    `Epoch ${epoch}, ${Math.floor(100 * fraction)} %: ${figures(unit, crossEntropy, accuracy, objective)}, ` +
    `${formatCount(framesPerSecond)} frames/s, at most ${formatDuration(secondsLeft)} left`
  );
}

function epochLine(metrics: EpochMetrics): string {
  const { epoch, trainCe, trainAccuracy, framesPerSecond, learningRate, accepted } = metrics;
  const ofFrames = metrics.cvUtteranceAccuracy === undefined || metrics.unit ? '' : ' of frames';
  return [
    `Epoch ${epoch}: train ${figures(metrics.unit, trainCe, trainAccuracy, metrics.trainObjective)}${ofFrames}`,
    ...Object.entries(metrics.otherLosses ?? {}).map(([id, loss]) => `${id} ${loss.toFixed(4)}`),
    ...cvFigures(metrics),
    ...(metrics.onAllData ? ['on the cv set too'] : []),
    `rate ${Number(learningRate.toPrecision(3))}`,
    `${formatCount(framesPerSecond)} frames/s`,
    ...(accepted ? [] : ['rolled back']),
  ].join('; ');
}

function profileText({ byOp, byLayer }: Profile): string {
  const total = byOp.reduce((sum, { seconds }) => sum + seconds, 0);
  const row = ({ name, seconds }: ProfileEntry): string =>
    `${(1000 * seconds).toFixed(3).padStart(10)} ms ${formatPercent(seconds / total || 0).padStart(8)}  ${name}`;
  return ['One training step, by op:', ...byOp.map(row), 'By layer:', ...byLayer.map(row)].join('\n');
}
