// What the benchmark of readers and writers times. Words that name an input of inputs.ts have it made first.

export interface Job {
  readonly name: string;
  readonly ours: string;
  readonly kaldi?: string;
}

const NOWHERE = 'ark:/dev/null';
/** The check has no command of its own, so an epoch follows that draws next to no frames. */
const CHECK = '--set=data.selection.keepProportion=0.001 --set=data.validation.share=0.01';
const TINY_NET = 'train --hidden=4 --epochs=1 --backend=wasm --threads=1 --out=out';
const EGS = '--left-context=5 --right-context=5';

const both = (name: string, args: string): Job => ({
  name,
  ours: `copy-feats ${args}`,
  kaldi: `copy-feats ${args}`,
});
const read = (name: string, input: string, kaldi?: string): Job => ({
  name: `read ${name}`,
  ours: `copy-feats ${input} ${NOWHERE}`,
  kaldi: kaldi && `${kaldi} ${NOWHERE}`,
});
const write = (format: string): Job => ({ name: `write ${format}`, ours: `copy-feats fm.ark ${format}:out` });
const check = (name: string, args: string): Job => ({
  name: `check ${name}`,
  ours: `${TINY_NET} ${CHECK} ${args}`,
});

const PLAIN = both('read FM', `ark:fm.ark ${NOWHERE}`);
const DELTAS = read('with deltas', '--deltas 2 fm.ark', 'add-deltas ark:fm.ark');

const KALDI_FILES = [
  PLAIN,
  both('read CM', `ark:cm.ark ${NOWHERE}`),
  both('read a shuffled scp', `scp:shuffled.scp ${NOWHERE}`),
  both('write CM', `--compress=true ark:fm.ark ${NOWHERE}`),
  check('CM, alignments', '--feats cm.ark --labels ali.ark'),
  check('scp, text alignments, speakers', '--feats shuffled.scp --labels ali.txt --utt2spk utt2spk'),
];

const MANY_FILES = [
  read('HTK list', 'htk.scp'),
  write('htk'),
  check('HTK list, MLF', '--feats htk.scp --labels ref.mlf'),
  check('HTK folder, MLF, by --data', '--data htk --data ref.mlf'),
  check('HTK in a zip', '--feats htk.zip --labels ref.mlf'),
  check('HTK in a tar', '--feats htk.tar --labels ref.mlf'),
  check('one CSV table', '--feats table.csv'),
  check('segments, CTM', '--feats long.wav --segments segments --labels long.ctm'),
];

/** Utterances of a few seconds. */
export const USUAL_JOBS: Job[] = [
  ...KALDI_FILES,
  both('read CM2', `ark:cm2.ark ${NOWHERE}`),
  both('read CM3', `ark:cm3.ark ${NOWHERE}`),
  both('read text', `ark:text.ark ${NOWHERE}`),
  read('gzip', 'cm.ark.gz', "copy-feats 'ark:gzip -dc cm.ark.gz |'"),
  both('write CM2', `--compress=true --compression-method=3 ark:fm.ark ${NOWHERE}`),
  both('write text', 'ark:fm.ark ark,t:/dev/null'),
  DELTAS,
  read('with CMVN', '--cmvn cmvn.txt --norm-vars fm.ark', 'apply-cmvn --norm-vars cmvn.txt ark:fm.ark'),
  {
    name: 'write egs',
    ours: `get-weighted-egs ${EGS} cm.ark post.ark weights.ark ${NOWHERE}`,
    kaldi: `nnet-get-egs ${EGS} ark:cm.ark ark:post.ark ${NOWHERE}`,
  },
  check('posteriors, weights', '--feats cm.ark --labels post.ark --weights weights.ark'),
  check('text posteriors', '--feats cm.ark --labels post.txt'),
  check('egs', '--feats egs.ark'),
  ...MANY_FILES,
  read('HTK as _D_A_Z', '--feature-config htk.conf htk.scp'),
  read('npy', 'npy'),
  write('npy'),
  read('CSV', 'csv'),
  write('csv'),
  check('WAV folder', '--feats wav --label-from folder'),
  check('WAV in a tar.gz', '--feats wav.tar.gz --label-from folder'),
];

/** Utterances of a few frames, where what each costs is all that counts. */
export const SHORT_JOBS: Job[] = [...KALDI_FILES, ...MANY_FILES];

/** One utterance of hours. */
export const LONG_JOBS: Job[] = [PLAIN, DELTAS];
