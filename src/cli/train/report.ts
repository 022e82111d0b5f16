import { formatCount, formatDuration, formatPercent } from '../../base/units.ts';
import { CV_CAVEATS } from '../../data/check/report-text.ts';
import type { Profile, ProfileEntry } from '../../engine/profile.ts';
import { describeCriterion } from '../../train/criterion.ts';
import type { EpochMetrics, Progress, TrainEvent } from '../../train/events.ts';
import { log, showStatus } from '../status.ts';
import type { RunFolder } from './run-folder.ts';

/** Tells the user and the run's folder how training goes. */
export class TrainReport {
  readonly #folder: RunFolder;
  /** The last epoch whose weights were kept. */
  #kept?: EpochMetrics;

  constructor(folder: RunFolder) {
    this.#folder = folder;
  }

  add(event: TrainEvent): void {
    this.#folder.checkLock();
    if (event.kind === 'progress') showStatus(progressLine(event));
    if (event.kind === 'profile') log(profileText(event));
    if (event.kind === 'baseline') log(`At the start: cv objective ${event.cvObjective.toFixed(6)}`);
    if (event.kind !== 'epoch') return;
    const { kind: _, ...metrics } = event;
    this.#folder.addEpoch(metrics);
    if (metrics.accepted) this.#kept = metrics;
    log(epochLine(metrics));
  }

  /** The totals of that epoch's training pass, under the labels of NERV's report. */
  summary(): string {
    if (!this.#kept) return 'No epoch was both finished and kept.';
    const { frames, trainCe, trainAccuracy, otherLosses = {} } = this.#kept;
    const { criterion, trainObjective, cvObjective } = this.#kept;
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
      ...cvRows(this.#kept),
    ];
    return rows.map(([label, value]) => `${`${label}:`.padEnd(15)} ${value}`).join('\n');
  }
}

function percent(share: number): string {
  return `${(100 * share).toFixed(3)}%`;
}

function cvRows({ cvAccuracy, cvUtteranceAccuracy, cvSpeakers }: EpochMetrics): string[][] {
  if (cvAccuracy === null) return [];
  const caveat = cvSpeakers && CV_CAVEATS[cvSpeakers];
  const headline =
    cvUtteranceAccuracy === undefined
      ? percent(cvAccuracy)
      : `${percent(cvUtteranceAccuracy)} of utterances, ${percent(cvAccuracy)} of frames`;
  return [['cv accuracy', headline], ...(caveat ? [['cv speakers', caveat.long]] : [])];
}

function cvFigures({
  cvCe,
  cvAccuracy,
  cvUtteranceAccuracy,
  cvObjective,
  cvSpeakers,
}: EpochMetrics): string[] {
  if (cvCe === null || cvAccuracy === null) return [];
  const text =
    cvUtteranceAccuracy === undefined
      ? figures(cvCe, cvAccuracy, cvObjective)
      : `${figures(cvCe, cvUtteranceAccuracy)} of utterances, ${formatPercent(cvAccuracy)} of frames`;
  return [`cv ${text}${cvSpeakers === 'shared' ? ` (${CV_CAVEATS.shared!.short})` : ''}`];
}

function figures(crossEntropy: number, accuracy: number, objective?: number): string {
  const lead = objective === undefined ? '' : `objective ${objective.toFixed(6)}, `;
  return `${lead}CE ${crossEntropy.toFixed(4)}, ${formatPercent(accuracy)}`;
}

function progressLine({
  epoch,
  fraction,
  crossEntropy,
  accuracy,
  objective,
  framesPerSecond,
  secondsLeft,
}: Progress): string {
  return (
    `Epoch ${epoch}, ${Math.floor(100 * fraction)} %: ${figures(crossEntropy, accuracy, objective)}, ` +
    `${formatCount(framesPerSecond)} frames/s, at most ${formatDuration(secondsLeft)} left`
  );
}

function epochLine(metrics: EpochMetrics): string {
  const { epoch, trainCe, trainAccuracy, framesPerSecond, learningRate, accepted } = metrics;
  const unit = metrics.cvUtteranceAccuracy === undefined ? '' : ' of frames';
  return [
    `Epoch ${epoch}: train ${figures(trainCe, trainAccuracy, metrics.trainObjective)}${unit}`,
    ...Object.entries(metrics.otherLosses ?? {}).map(([id, loss]) => `${id} ${loss.toFixed(4)}`),
    ...cvFigures(metrics),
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
