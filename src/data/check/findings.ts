import { getOrInsert } from '../../base/lists.ts';
import type { SetName } from '../config.ts';
import type { Finding } from './report.ts';

const MAX_CASES = 1000;
const CLOCK_CAUSE =
  'They probably count samples at another sample rate than the audio has, or the features have another frame period than is assumed.';

/** Everything that the check can find: its severity, its title and its remedy, gravest first. */
const KINDS = {
  transcripts: [
    'error',
    'The labels are transcripts',
    'This network needs a label for each frame or recording. Train the preset "recogniser" on them. Its "align" then gives the labels with times that other presets take.',
  ],
  'wrong-clock': [
    'error',
    'The labels’ times do not fit the features',
    `${CLOCK_CAUSE} Set “Frame period” or “Sample rate of labels”, or give the audio that the labels were made for. If the times are right, turn off “Check the labels’ times”.`,
  ],
  'transition-ids': [
    'error',
    'The labels look like transition-ids',
    'Add the final.mdl that made them, or convert them with ali-to-pdf. If they really are classes, turn off “Look for transition-ids”.',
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
  'not-keywords': [
    'error',
    'A keyword detector needs one label for each recording',
    'Give a folder of recordings for each word, or choose another preset.',
  ],
  'set-width': ['error', 'The features have the wrong width', 'Make all features with the same options.'],
  'nothing-usable': ['error', 'Nothing can be used', 'Give features and labels that belong together.'],
  'too-much-skipped': [
    'error',
    'Too much would be skipped',
    'Mend the data, or raise “Most data to skip” to go on with the rest.',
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
  'too-short': [
    'warning',
    'Skipped, as they are too short for their text',
    'Check that text and sound belong together. If the speech is just fast, lower the network’s stride.',
  ],
  'not-in-lexicon': [
    'warning',
    'Skipped for a word that the lexicon lacks',
    'Add the words to the lexicon, or train on letters.',
  ],
  'lacking-words': ['warning', 'Words that the lexicon lacks', 'Add them, with phones that training has.'],
  'lacking-letters': [
    'note',
    'Words with a letter that training lacks',
    'They cannot be recognised, and count as errors. Correct them, or train on such letters.',
  ],
  digits: [
    'note',
    'Transcripts with digits',
    'Each digit is learnt as a letter. Numbers are learnt better if they are written as words.',
  ],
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
    'Align with the same segments and frame rate as the features, or raise “Length tolerance”.',
  ],
  'far-length': [
    'warning',
    'Skipped, as their lengths are far apart',
    'Make all of them from the same segments, at the same frame rate. Trimming would put labels on the wrong frames.',
  ],
  misplaced: [
    'warning',
    'Skipped, as their labels’ times do not fit',
    `${CLOCK_CAUSE} If the times are right, turn off “Check the labels’ times”.`,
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
  wild: [
    'warning',
    'Skipped for values far outside all the rest',
    'Make their features again, or remove them: such a value spoils the normalisation of its column. If they are right, turn off “Look for wild values”.',
  ],
  unlabelled: [
    'warning',
    'Frames without a label',
    'They are left out. To train on them, name their class, such as silence, in “Label for gaps”, or label them in the files.',
  ],
  'also-in-train': [
    'warning',
    'Left out, as the training set has them too',
    'They would flatter the model. Give each utterance, with its copies, to one set.',
  ],
  'perhaps-in-train': [
    'warning',
    'Perhaps in the training set too',
    'Figures on this set will flatter the model unless these keys name other speech there.',
  ],
  'other-scale': [
    'warning',
    'Columns on another scale than in the training set',
    'Make all features with the same options, or figures on this set will mean little.',
  ],
  'no-speaker': [
    'warning',
    'Utterances whose speaker is not known',
    'Give their speakers (utt2spk has the utterance first on each line), or validation may share speakers with training.',
  ],
  'flat-column': [
    'note',
    'Columns that are all but constant',
    'They are not scaled up, so the model will learn little from them. If they matter, give them in other units.',
  ],
  'new-classes': [
    'note',
    'Classes that the model lacks, for which its output layer is renewed',
    'Nothing, if they are meant to be new. Otherwise correct the labels.',
  ],
  'less-augmented': [
    'note',
    'Augmentation changes only the tempo, and masks',
    'For gain, equaliser, reverberation and noise, give recordings, with plain filterbanks as their “Features”.',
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
    'Give a cv set, or more data: training keeps at least half of it, and some of every class.',
  ],
} as const satisfies Record<string, readonly [Finding['severity'], string, string]>;

export type FindingKind = keyof typeof KINDS;

/** These stop a run for what other findings have led to. */
const OUTCOMES: readonly FindingKind[] = ['nothing-usable', 'too-much-skipped'];
/** These warnings leave no utterance out, and so are not why too few are left. */
const HARMLESS: readonly FindingKind[] = [
  'repeated-lattices',
  'repeated-labels',
  'unlabelled',
  'lacking-words',
];
/** What follows from a fault of all the labels, and would only mislead beside it. */
const SYMPTOMS: Partial<Record<FindingKind, readonly FindingKind[]>> = {
  transcripts: [
    ...OUTCOMES,
    'length',
    'far-length',
    'trimmed',
    'unknown-class',
    'beyond-classes',
    'not-transition-ids',
    'bad-labels',
  ],
  'wrong-clock': [...OUTCOMES, 'misplaced', 'length', 'unlabelled'],
};

/** Gathers the findings about one set. */
export class Findings {
  readonly set: SetName;
  #found = new Map<FindingKind, { count: number; cases: Finding['cases'][number][] }>();
  #cause?: FindingKind;

  constructor(set: SetName) {
    this.set = set;
  }

  add(kind: FindingKind, key?: string, detail?: string): void {
    const found = getOrInsert(this.#found, kind, () => ({ count: 0, cases: [] }));
    if (++found.count <= MAX_CASES) found.cases.push({ key, detail });
  }

  /** Stops the run for what is lost, and makes an error of its cause: by default, what left most out. */
  stop(outcome: FindingKind, detail: string, cause?: FindingKind): void {
    const losses = this.list().filter(isLoss);
    // A file that holds nothing is why utterances lack labels or features.
    const weightOf = ({ kind, count }: Finding): number => (kind === 'empty-file' ? Infinity : count);
    this.#cause = cause ?? losses.sort((a, b) => weightOf(b) - weightOf(a) || 0)[0]?.kind;
    this.add(outcome, undefined, detail);
  }

  list(): Finding[] {
    const symptoms = [...this.#found.keys()].flatMap((kind) => SYMPTOMS[kind] ?? []);
    const all = Array.from(this.#found, ([kind, found]): Finding => {
      const [severity, title, remedy] = KINDS[kind];
      return {
        kind,
        severity: kind === this.#cause ? 'error' : severity,
        set: this.set,
        title,
        remedy,
        ...found,
      };
    });
    return all.filter(({ kind }) => !symptoms.includes(kind));
  }
}

/** Whether what it lists has been left out. */
export function isLoss({ kind, severity }: Finding): boolean {
  return severity !== 'note' && !HARMLESS.includes(kind);
}

/** Errors first, and of those, causes before their outcomes. */
export function gravestFirst(findings: Finding[]): Finding[] {
  const order = Object.keys(KINDS);
  const tierOf = ({ kind, severity }: Finding): number =>
    severity !== 'error' ? 2 : OUTCOMES.includes(kind) ? 1 : 0;
  return findings.toSorted((a, b) => tierOf(a) - tierOf(b) || order.indexOf(a.kind) - order.indexOf(b.kind));
}
