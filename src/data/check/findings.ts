import type { SetName } from '../config.ts';
import type { Finding } from './report.ts';

const MAX_CASES = 1000;

/** Everything that the check can find: its severity, its title and its remedy, gravest first. */
const KINDS = {
  'transition-ids': [
    'error',
    'The labels look like transition-ids',
    'Add the final.mdl that made them (--transition-model), or convert them with ali-to-pdf. If they really are classes, turn off data.check.transitionIds.',
  ],
  'not-transition-ids': [
    'error',
    'The labels are not transition-ids of the transition model',
    'If they are pdfs or phones already, leave the model out. Otherwise give the final.mdl that made them.',
  ],
  'beyond-classes': [
    'error',
    'Labels beyond the output layer',
    'Give the labels that belong to these classes, or the right class names or model.',
  ],
  'set-width': ['error', 'The features have the wrong width', 'Make all features with the same options.'],
  'nothing-usable': ['error', 'Nothing can be used', 'Give features and labels that belong together.'],
  'too-much-skipped': [
    'error',
    'Too much would be skipped',
    'Mend the data, or raise data.check.maxSkipped (--max-skipped) to go on with the rest.',
  ],
  'empty-file': [
    'warning',
    'Files that hold nothing for this set',
    'Look at the log of the job that wrote each, and make it again.',
  ],
  unreadable: ['warning', 'Skipped, as they cannot be read', 'Mend each as it says, or remove it.'],
  'no-labels': [
    'warning',
    'Skipped for want of labels',
    'Keys must be the same in features and labels: align these utterances too, or remove them.',
  ],
  'no-lattice': [
    'warning',
    'Skipped for want of a lattice',
    'Make lattices for these utterances too, or remove them.',
  ],
  'bad-lattice': [
    'warning',
    'Skipped for a faulty lattice',
    'Make lattices and alignments from the same features and transition model.',
  ],
  'too-long': ['warning', 'Skipped, as they are too long for one step', 'Cut them into shorter segments.'],
  'repeated-lattices': [
    'warning',
    'Lattices ignored, as their key came before',
    'Give one for an utterance.',
  ],
  'no-stream': [
    'warning',
    'Skipped for want of a feature stream',
    'Give every stream for every utterance. Vectors by speaker need the speakers, as in utt2spk.',
  ],
  'no-weights': [
    'warning',
    'Skipped for want of frame weights',
    'Give weights for every utterance of the set.',
  ],
  'no-cmvn': [
    'warning',
    'Skipped for want of CMVN statistics',
    'Give the statistics of this set and, if they are by speaker, its utt2spk.',
  ],
  'repeated-features': [
    'warning',
    'Features skipped, as their key came before',
    'Give each archive once, or its list but not both, and make keys unique.',
  ],
  'repeated-labels': [
    'warning',
    'Labels or weights ignored, as their key came before',
    'Give one of each for an utterance.',
  ],
  empty: ['warning', 'Skipped, as they have no frames', 'Remove them, or make their features again.'],
  width: ['warning', 'Skipped for another width than the rest', 'Make all features with the same options.'],
  length: [
    'warning',
    'Skipped, as their lengths differ',
    'Align with the same segments and frame rate as the features, or raise data.check.lengthTolerance (--length-tolerance).',
  ],
  'bad-labels': [
    'warning',
    'Skipped for faulty labels or weights',
    'Correct them, or remove these utterances.',
  ],
  'unknown-class': [
    'warning',
    'Skipped for an unknown class',
    'Add it to the class names, or correct the label.',
  ],
  'not-finite': [
    'warning',
    'Skipped for NaN or infinite features',
    'Make their features again, or remove them.',
  ],
  unlabelled: [
    'warning',
    'Frames without a label left out',
    'Label the gaps, as silence for example, to train on them.',
  ],
  'also-in-train': [
    'warning',
    'Also in the training set',
    'Figures on this set will flatter the model unless these keys name other speech.',
  ],
  'no-speaker': [
    'warning',
    'Not split by speaker, as utt2spk lacks these',
    'Add them, with the utterance first on each line, or validation will share speakers with training.',
  ],
  trimmed: ['note', 'Trimmed to the shortest length', 'Nothing, if they come from rounding at the ends.'],
  'no-features': ['note', 'Labels without features', 'Nothing, if the features are meant to be a subset.'],
  'unseen-classes': [
    'note',
    'Classes with no training examples',
    'The model cannot learn them: add data, if they matter.',
  ],
  'no-validation': [
    'note',
    'No validation set',
    'Give a cv set, or more than one speaker or utterance to split.',
  ],
} as const satisfies Record<string, readonly [Finding['severity'], string, string]>;

export type FindingKind = keyof typeof KINDS;

/** Gathers the findings about one set. */
export class Findings {
  readonly set: SetName;
  #found = new Map<FindingKind, { count: number; cases: Finding['cases'][number][] }>();

  constructor(set: SetName) {
    this.set = set;
  }

  add(kind: FindingKind, key?: string, detail?: string): void {
    if (!this.#found.has(kind)) this.#found.set(kind, { count: 0, cases: [] });
    const found = this.#found.get(kind)!;
    if (++found.count <= MAX_CASES) found.cases.push({ key, detail });
  }

  list(): Finding[] {
    return Array.from(this.#found, ([kind, found]) => {
      const [severity, title, remedy] = KINDS[kind];
      return { kind, severity, set: this.set, title, remedy, ...found };
    });
  }
}

export function gravestFirst(findings: Finding[]): Finding[] {
  const order = Object.keys(KINDS);
  return findings.toSorted((a, b) => order.indexOf(a.kind) - order.indexOf(b.kind));
}
