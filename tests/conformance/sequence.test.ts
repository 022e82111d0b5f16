import { execFileSync, spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { TrellisMaker } from '../../src/data/sequence/trellis.ts';
import { readLattice, readTableLattice, writeLattice } from '../../src/formats/kaldi/lattice.ts';
import { readObject } from '../../src/formats/kaldi/archive.ts';
import { readMatrix } from '../../src/formats/kaldi/matrix.ts';
import { readPosteriors } from '../../src/formats/kaldi/posteriors.ts';
import { readTransitionModel } from '../../src/formats/kaldi/transition-model.ts';
import { ValueWriter } from '../../src/formats/kaldi/value-writer.ts';
import { readIntegerList } from '../../src/formats/kaldi/vectors.ts';
import { CLASS_COUNTS } from '../../src/inference/model.ts';
import { criterionSchema } from '../../src/train/criterion.ts';
import { forwardBackward } from '../../src/train/sequence/objective.ts';
import { entriesOf, runData, temporary } from '../cli/data-support.ts';
import { runModel } from '../cli/model-support.ts';
import { distance } from '../data/support.ts';
import { degsOf, valuesOf } from '../sequence/support.ts';
import { withKaldi } from '../support/kaldi.ts';
import { conformance, shared } from '../support/shared.ts';
import { disk } from './sources-support.ts';
import { readParameters } from '../exchange/parameters.ts';

const TOLERANCE = 1e-4;
const reference = (path) => shared('data/kaldi', path);
const fsdd = (path = '') => shared('data/fsdd', path);
const bytes = (path) => readFileSync(reference(path));
const table = async (path, read) => (await entriesOf(bytes(path), read)).map(({ value }) => value);
const set = (settings) => Object.entries(settings).flatMap(([path, value]) => ['--set', `${path}=${value}`]);

/** Kaldi caches facts about each lattice in 8 bytes of its header. */
function withoutProperties(file) {
  const copy = Buffer.from(file);
  for (let at = copy.indexOf('compactlattice44'); at >= 0; at = copy.indexOf('compactlattice44', at + 1))
    copy.fill(0, at + 24, at + 32);
  return copy;
}

/** One pass in order with a step to each utterance, as Kaldi's trainers make it. */
async function train(backend, rate, ...args) {
  const out = temporary();
  const settings = {
    'update.rule': 'kaldi',
    'update.momentum': 0,
    'update.learningRate': rate,
    'criterion.maxLength': 1,
    'criterion.silencePhones': '[1]',
    'batching.shuffleUtterances': false,
    'data.validation.splitBy': 'none',
  };
  await runModel('train', ...set(settings), ...args, '--epochs=1', `--backend=${backend}`, '--out', out());
  return { ...JSON.parse(readFileSync(out('metrics.jsonl'), 'utf8')), out };
}

async function weightDistance({ out }, ...paths) {
  const [actual, expected] = await Promise.all(
    [[out('final.nerv'), out('transform.nerv')], paths.map(reference)].map((files) =>
      readParameters(files, disk),
    ),
  );
  return Math.max(
    ...[...expected]
      .filter(([id]) => id !== CLASS_COUNTS)
      .map(([id, { data }]) => distance(actual.get(id).data, data)),
  );
}

conformance('lattices and discriminative examples', () => {
  it.each(['compact', 'expanded'])('reads the %s lattices alike from binary and text', async (name) => {
    const [binary, text] = await Promise.all(
      ['ark', 'txt'].map((ending) => valuesOf(bytes(`lattice/${name}.${ending}`), readTableLattice)),
    );
    expect(binary).toHaveLength(4);
    binary.forEach((lattice, i) => {
      expect({ ...lattice, costs: [] }).toEqual({ ...text[i], costs: [] });
      // Kaldi's text has six digits.
      lattice.costs.forEach((cost, n) =>
        expect(Math.abs(cost - text[i].costs[n])).toBeLessThanOrEqual(6e-6 * Math.abs(cost)),
      );
    });
  });

  it('writes the bytes of the compact lattices', async () => {
    const out = new ValueWriter(true);
    for (const { key, value } of await entriesOf(bytes('lattice/compact.ark'), (reader) =>
      readLattice(reader, true),
    )) {
      out.token(key);
      writeLattice(out, value);
    }
    expect(withoutProperties(out.take()).equals(withoutProperties(bytes('lattice/compact.ark')))).toBe(true);
  });

  it.each(['in', 'spk', 'default'])('reads %s alike from binary and text', async (name) => {
    const exact = ({ lattice, frames, ...rest }) => ({ ...rest, ...lattice, costs: [], rows: frames.rows });
    const [binary, text] = [
      await degsOf(bytes(`degs/${name}.degs`)),
      await degsOf(gunzipSync(bytes(`degs/${name}.txt.gz`))),
    ];
    expect(text.map(exact)).toEqual(binary.map(exact));
    expect(distance(text[0].frames.data, binary[0].frames.data)).toBeLessThan(1e-5);
  });

  it.each([
    ['in', 'default', [], 'Read 44 .* wrote 3, discarded 0'],
    ['in', 'len128_batch16', ['--max-length=128', '--batch-size=16'], 'wrote 10, discarded 0'],
    [
      'in',
      'len50_hard55',
      ['--max-length=50', '--hard-max-length=55'],
      'length of 60[^]*wrote 24, discarded 1',
    ],
    ['spk', 'spk_len100', ['--max-length=100'], 'Read 6 .* wrote 3, discarded 0'],
  ])('combines %s into the bytes of %s', async (input, output, flags, counts) => {
    const path = temporary()('out');
    const { log } = await runData(
      'combine-egs-discriminative',
      ...flags,
      `ark:${reference(`degs/${input}.degs`)}`,
      `ark:${path}`,
    );
    expect(log).toMatch(new RegExp(counts));
    expect(
      withoutProperties(readFileSync(path)).equals(withoutProperties(bytes(`degs/${output}.degs`))),
    ).toBe(true);
  });

  it('keeps the mixed weights apart, as Kaldi does not', async () => {
    const path = temporary()('out');
    await runData('combine-egs-discriminative', reference('degs/mixed_weights.degs'), path);
    expect((await degsOf(readFileSync(path))).map(({ weight, frames }) => [weight, frames.rows])).toEqual([
      [0.5, 53],
      [1, 184],
    ]);
  });

  it('describes combined examples', async () => {
    expect((await runModel('info', reference('degs/default.degs'))).out).toMatch(
      /frames +885\n[^]*filler frames +205/,
    );
  });
});

conformance('sequence training', () => {
  it.each([
    ['mmi', 'den', 1],
    ['smbr', 'smbr', -1],
    ['mpe', 'mpe', -1],
  ])("has Kaldi's error signal for %s", async (kind, name, sign) => {
    const maker = new TrellisMaker(
      await readObject(await disk.open(fsdd('model/final.mdl')), readTransitionModel),
    );
    const criterion = criterionSchema.parse({ kind, silencePhones: [1], dropFrames: false });
    const [alignments, likelihoods] = [
      await table('sequence/ali.ark', readIntegerList),
      await table('sequence/loglikes.ark', readMatrix),
    ];
    const signals = await table(`sequence/signal.${name}.txt`, readPosteriors);
    const lattices = await valuesOf(bytes('sequence/lat.ark'), readTableLattice);
    expect(lattices).toHaveLength(6);
    lattices.forEach((lattice, u) => {
      const [trellis, { cols, data }] = [maker.make(lattice, alignments[u], 1), likelihoods[u]];
      const frameOf = (starts, item) => starts.findLastIndex((start) => start <= item);
      const places = Array.from(trellis.pdfs, (pdf, slot) => frameOf(trellis.firstSlot, slot) * cols + pdf);
      const { gradients } = forwardBackward(
        trellis,
        Float64Array.from(places, (at) => data[at]),
        criterion,
      );
      const [actual, expected] = [new Float64Array(data.length), new Float64Array(data.length)];
      places.forEach(
        (at, slot) =>
          (actual[at] += gradients[slot] + Number(kind === 'mmi' && trellis.firstSlot.includes(slot))),
      );
      const { starts, classes, weights } = signals[u];
      classes.forEach((pdf, item) => (expected[frameOf(starts, item) * cols + pdf] += sign * weights[item]));
      expect(distance(actual, expected)).toBeLessThan(TOLERANCE);
    });
  });

  describe.each(['wasm', 'webgpu'])('on %s', (backend) => {
    const files = {
      'feature-transform': reference('nnet1/transform.nnet'),
      feats: reference('sequence/feats.ark'),
      labels: reference('sequence/ali.ark'),
      lattices: reference('sequence/lat.ark'),
      'transition-model': fsdd('model/final.mdl'),
      'class-frame-counts': fsdd('model/pdf.counts'),
    };
    const nnet1 = [
      reference('sequence/init.nnet'),
      ...Object.entries(files).map(([flag, path]) => `--${flag}=${path}`),
    ];

    it.each([
      ['mmi', { kind: 'mmi' }, 0.165152, 0.164999],
      ['mmi_nodrop', { kind: 'mmi', dropFrames: false }, 0.165152, 0.165078],
      ['bmmi', { kind: 'bmmi' }, 0.133705, 0.133312],
      ['smbr', { kind: 'smbr' }, 0.570586, 0.563331],
      ['smbr_onesil', { kind: 'smbr', oneSilenceClass: true }, 0.67132, 0.663751],
      ['mpe', { kind: 'mpe' }, 0.572536, 0.565303],
    ])("has nnet1's objectives and weights for %s", async (name, criterion, still, moving) => {
      const args = [
        ...nnet1,
        ...set({ criterion: JSON.stringify({ ...criterion, maxLength: 1, silencePhones: [1] }) }),
      ];
      expect((await train(backend, 0, ...args)).trainObjective).toBeCloseTo(still, 4);
      const run = await train(backend, 0.002, ...args);
      expect(run.trainObjective).toBeCloseTo(moving, 4);
      expect(await weightDistance(run, 'nnet1/transform.nnet', `sequence/${name}.nnet`)).toBeLessThan(
        TOLERANCE,
      );
    });

    const nnet2 = (degs, kind) => [
      reference('nnet2/init.mdl'),
      `--feats=${reference(`degs/${degs}.degs`)}`,
      `--criterion=${kind}`,
    ];

    it.each([
      ['in', 'mmi', 0.272393],
      ['in', 'bmmi', 0.261639],
      ['in', 'smbr', 0.871578],
      ['default', 'mmi', (0.221162 * 1090) / 885],
      ['default', 'smbr', (0.707648 * 1090) / 885],
    ])("has nnet2's objective on %s, packed, for %s", async (degs, kind, objective) => {
      const run = await train(backend, 0, ...nnet2(degs, kind), ...set({ 'criterion.maxLength': 512 }));
      expect(run).toMatchObject({ frames: 885, trainObjective: expect.closeTo(objective, 4) });
    });

    it.each([
      ['mmi', 'in', 'mmi', false, 0.27237],
      ['smbr', 'in', 'smbr', false, 0.870095],
      ['mmi_drop', 'mixed_weights', 'bmmi', true, 0.137283],
      ['mpfe', 'whole', 'mpe', false, 0.569226],
    ])("has nnet2's weights of %s", async (name, degs, kind, drop, objective) => {
      const run = await train(backend, 0.001, ...nnet2(degs, kind), ...set({ 'criterion.dropFrames': drop }));
      expect(run.trainObjective).toBeCloseTo(objective, 4);
      expect(await weightDistance(run, `nnet2/${name}.mdl`)).toBeLessThan(TOLERANCE);
    });
  });

  withKaldi('beside Kaldi', () => {
    it.each(['ark', 'ark,t'])('writes examples as %s that Kaldi trains on', async (form) => {
      const path = temporary()('out');
      await runData('combine-egs-discriminative', reference('degs/in.degs'), `${form}:${path}`);
      const args = ['--criterion=mmi', reference('nnet2/init.mdl'), `ark:${path}`, '/dev/null'];
      const { status, stderr } = spawnSync('nnet-train-discriminative-simple', args, { encoding: 'utf8' });
      expect(status).toBe(0);
      expect(Number(/= ([\d.]+) per frame, over 1090 frames/.exec(stderr)[1])).toBeCloseTo(0.221162, 3);
    });

    it('takes the weak model to a cv WER of 7 % or less in one pass of MMI, with no setting changed', async () => {
      const path = temporary();
      const model = [fsdd('baseline/weak.nnet'), `--feature-transform=${fsdd('baseline/transform.nnet')}`];
      await runModel(
        'train',
        ...model,
        '--data',
        fsdd(),
        '--criterion=mmi',
        '--epochs=1',
        '--backend=wasm',
        '--out',
        path('run'),
      );
      await runModel(
        'forward',
        '--backend=wasm',
        '--output=loglike',
        path('run'),
        fsdd('cv/feats.ark'),
        `ark:${path('cv.ark')}`,
      );
      const report = execFileSync(fsdd('score.sh'), [path('cv.ark'), 'cv'], { encoding: 'utf8' });
      expect(Number(/%WER ([\d.]+)/.exec(report)[1])).toBeLessThanOrEqual(7);
    });
  });
});
