import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { dataSchema, frontEndSchema } from '../../src/data/config.ts';
import { withSetFiles } from '../../src/data/dataset.ts';
import { distance, examplesOf, filesOf, findingOf, matricesOf, open, refusalOf } from '../data/support.ts';
import { htkOf } from '../sources/support.ts';
import { conformance, shared } from '../support/shared.ts';
import { configOf, disk, expectedLabels, textOf } from './sources-support.ts';

const htk = (path) => shared('data/htk', path);
const A_TO_C = [0, 0, 0, 1, 1, 1, 1, 2, 2, 2];
/** A frame with no label is left out, and the check reports it. */
const withGapAt = (frame, labels) => ({ labels: labels.toSpliced(frame, 1), finding: 'unlabelled' });

/** The manifest: where we differ from TNet's label reader, by the case's name. */
const LABEL_DIFFERENCES = {
  labels_1_frame_too_short: withGapAt(9, [0, 0, 0, 1, 1, 1, 1, 1, 1, 1]),
  gap: withGapAt(3, [0, 0, 0, 1, 1, 1, 1, 1, 1, 1]),
  decimal_times: { labels: Array(10).fill(0) },
  quoted_label: { labels: Array(10).fill(0) },
  blank_line_between_records: { labels: A_TO_C },
  bare_name: { labels: A_TO_C },
  full_path_name: { labels: A_TO_C },
  rec_extension: { labels: A_TO_C },
  // TNet warns and goes on. Labels this much longer than the features were made for other audio.
  labels_11_frames_too_long: { refusal: /labels end at 0.21 s, and the features at 0.10 s/ },
};

/** What we say of the cases that TNet refuses too. */
const REFUSALS = {
  overlap: /frame 3 is labelled twice/,
  unknown_label: /"z" is not among the class names/,
  unknown_label_past_the_end: /"z" is not among the class names/,
  no_times: /line 3: expected a start/,
  alternatives: /line 4: \/\/\/ starts an alternative/,
  missing_record: /want of labels/,
};

/** The manifest for feature files: TNet refuses the first, and reads the last without looking. */
const BAD_FILES = {
  'period_20ms.htk': undefined,
  'truncated.htk': /cut short/,
  'wrong_checksum.htk': /checksum is wrong/,
};

/** By the end of an expected file's name. */
const CONFIGS = {
  as_d_a: 'plp_0_d_a.conf',
  spliced5: 'plp_0_d_a.conf',
  as_d_a_z: 'plp_0_d_a_z.conf',
  windows: 'windows.conf',
};

function expectedMatrices(name) {
  const rowsOf = (text) =>
    text
      .trim()
      .split('\n')
      .slice(1)
      .map((line) => line.trim().split(/\s+/).map(Number));
  return textOf('htk/features/expected', name).split('#').slice(1).map(rowsOf);
}

/** Each utterance as the importer gives it for a context, extra rows included. */
async function extended(path, frontEnd, context) {
  const data = dataSchema.parse({ files: filesOf({ features: path }) });
  const matrices = [];
  const addFeatures = async (_key, { reader, id }) => {
    const { rows, cols, data: values } = await reader(id, { left: context, right: context });
    matrices.push(
      Array.from({ length: rows }, (_, row) => [...values.subarray(row * cols, (row + 1) * cols)]),
    );
  };
  const skip = (_key, problem) => expect.fail(problem);
  await withSetFiles('train', { data, frontEnd: frontEndSchema.parse(frontEnd) }, disk, (files) =>
    files.import(data.files[0], { addFeatures, skip }),
  );
  return matrices;
}

async function classesOf(corpus) {
  const classes = {};
  for (const { key, targets } of await examplesOf(corpus)) (classes[key] ??= []).push(targets[0]);
  return classes;
}

conformance('HTK', () => {
  test('every expected matrix', async () => {
    const names = readdirSync(htk('features/expected'));
    expect(names).toHaveLength(22);
    for (const name of names) {
      const [stem, ...variants] = name.split('.').slice(0, -1);
      const config = CONFIGS[variants[0]];
      const context = Number(/(?:ext|spliced)(\d)/.exec(name)?.[1] ?? 0);
      const path = htk(`features/${stem}.${stem === 'segments' ? 'scp' : 'htk'}`);
      let ours = await extended(path, config ? await configOf(htk(`features/${config}`)) : {}, context);
      if (variants[0] === 'spliced5') {
        const windows = ours[0].slice(10).map((_, t) => ours[0].slice(t, t + 11));
        const byCoefficient = (rows) => rows[0].flatMap((_, d) => rows.map((row) => row[d]));
        ours = [windows.map((rows) => (variants[1] === 'by_frame' ? rows.flat() : byCoefficient(rows)))];
      }
      const expected = expectedMatrices(name).map((rows) => rows.map((row) => row.map(Math.fround)));
      // Stored values, compressed or not, are exact.
      expect(distance(ours, expected), name).toBeLessThanOrEqual(config ? 1e-6 : 0);
    }
  });

  test('bad files', async () => {
    expect(readdirSync(htk('bad'))).toEqual(Object.keys(BAD_FILES));
    for (const [name, refusal] of Object.entries(BAD_FILES)) {
      const reading = matricesOf(htk(`bad/${name}`), disk);
      if (refusal) expect((await refusalOf(reading)).message).toMatch(refusal);
      else expect(distance((await reading)[0][1], expectedMatrices('plp_0.txt')[0])).toBeLessThan(1e-7);
    }
  });

  test('every label case', async () => {
    const cases = JSON.parse(textOf('htk/labels/cases.json'));
    expect(cases).toHaveLength(30);
    for (const { name, mlf, labels } of cases) {
      const contents = {
        'spk/u.plp': htkOf(A_TO_C.map((x) => [x])),
        scp: 'spk/u.plp',
        mlf,
        dict: textOf('htk/labels/abc.dict'),
      };
      const opening = open({ features: 'scp', labels: 'mlf', 'all class-names': 'dict' }, contents);
      const expected = LABEL_DIFFERENCES[name] ?? { labels, refusal: REFUSALS[name] };
      if (expected.refusal) {
        expect((await refusalOf(opening)).message, name).toMatch(expected.refusal);
        continue;
      }
      const { train, report } = await opening;
      expect((await classesOf(train)).u, name).toEqual(expected.labels);
      if (expected.finding) expect(findingOf(report, expected.finding), name).toBeDefined();
    }
  });

  test.each([
    ['htk/corpus/feat', 'htk/corpus/ref.mlf', 'htk/corpus/dict', 'htk/corpus/labels.expected.txt'],
    [
      'htk/corpus/feat',
      'htk/labels/hvite_phones.mlf',
      'htk/labels/phones.dict',
      'htk/labels/hvite_phones.expected.txt',
    ],
    [
      'htk/features/segments.scp',
      'htk/labels/segments.mlf',
      'htk/labels/abc.dict',
      'htk/labels/segments.expected.txt',
    ],
    [
      'tnet/example/*.fea',
      'tnet/example/two_records.mlf',
      'tnet/example/mono_state_phn_set_135_phn',
      'tnet/example/labels.expected.txt',
    ],
  ])('%s with %s', async (...paths) => {
    const [features, labels, names] = paths.map((path) => shared('data', path));
    const { train } = await open(
      { features, labels, 'all class-names': names },
      {},
      { host: disk, check: { maxSkipped: 1 } },
    );
    expect(await classesOf(train)).toEqual(expectedLabels(paths[3]));
  });

  test("HVite's state alignments, as they come, are the corpus's labels", async () => {
    const roles = {
      features: htk('corpus/feat'),
      labels: htk('labels/hvite_states.mlf'),
      'all class-names': htk('corpus/dict'),
    };
    const ours = await classesOf((await open(roles, {}, { host: disk, check: { maxSkipped: 1 } })).train);
    const all = expectedLabels('htk/corpus/labels.expected.txt');
    expect(ours).toEqual({ '3_theo_0': all['3_theo_0'], '8_george_0': all['8_george_0'] });
  });

  test("the SGD buffer gives the frames that NERV's reader gave", async () => {
    const frontEnd = await configOf(htk('corpus/plp_0_d_a.conf'));
    const { train } = await open(
      { features: htk('corpus/train.scp'), labels: htk('corpus/ref.mlf') },
      {},
      { host: disk, frontEnd },
    );
    const examples = await examplesOf(train, { context: { left: 2, right: 2 } });
    const byCoefficient = examples.flatMap(({ input }) =>
      input.map((_, i) => input[(i % 5) * 39 + Math.floor(i / 5)]),
    );
    const expected = new Float32Array(
      Uint8Array.from(readFileSync(shared('data/nerv/train/frames.f32'))).buffer,
    );
    expect(distance(byCoefficient, expected)).toBeLessThan(1e-6);
  });
});
