import { openDataset } from '../../src/data/dataset.ts';
import { RunControl } from '../../src/train/control.ts';
import { parseProject, PROJECT_VERSION } from '../../src/train/project.ts';
import { Trainer } from '../../src/train/trainer.ts';
import { distance, filesOf } from '../data/support.ts';
import { modelOf } from '../exchange/support.ts';
import { disk } from './sources-support.ts';
import { readParameters } from '../exchange/parameters.ts';

export const TOLERANCE = 2e-5;

/** One pass in order from the networks at `paths`, as the toolkits make it. Gives the model and the pass's figures. */
export async function fineTune(backend, paths, roles, { frontEnd, update, batchSize }) {
  const document = {
    version: PROJECT_VERSION,
    data: { files: filesOf(roles), validation: { splitBy: 'none' } },
    frontEnd,
    graph: (await modelOf(paths, disk)).graph,
    update: { momentum: 0, weightDecay: 0, ...update },
    schedule: { kind: 'halving', epochs: 1 },
    batching: { batchSize, shuffleUtterances: false, shuffleFrames: false, dropLastBatch: true },
  };
  const project = parseProject(document, 'The reference run');
  const dataset = await openDataset(project.data, project.frontEnd, disk);
  const trainer = await Trainer.prepare(project, dataset, backend, await readParameters(paths, disk));
  const events = [];
  await trainer.run(new RunControl(), (event) => events.push(event));
  await dataset.close();
  return { model: await trainer.model(), epoch: events.find(({ kind }) => kind === 'epoch') };
}

/** The largest difference between a model's parameters and those of the networks at `paths`. */
export async function distanceTo({ parameters }, paths) {
  const expected = await readParameters(paths, disk);
  return Math.max(...Array.from(expected, ([id, { data }]) => distance(parameters.get(id).data, data)));
}
