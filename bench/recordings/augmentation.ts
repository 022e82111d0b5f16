// What augmentation costs: an epoch beside the bare step, and the front end under a network that does next to nothing.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { formatCount, formatPercent } from '../../src/base/units.ts';
import { judge, printTable } from '../report.ts';
import { type Bench, SHARED, train } from './tools.ts';

const FRAMES_A_SECOND = 100;
const DATA = { recogniser: join(SHARED, 'an4/train'), keywords: join(SHARED, 'keywords/train') };

export function augmentation(bench: Bench): void {
  const rows = Object.entries(DATA).map(([preset, data]) => {
    const [model, idle] = [preset, `${preset}-idle`].map((name) => join(bench.folder, name));
    train(bench, preset, model, '--data', data, '--epochs', '4');
    const bare = JSON.parse(bench.nerv('bench', '--preset', preset, '--json')).framesPerSecond;

    const project = JSON.parse(readFileSync(join(model, 'project.json'), 'utf8'));
    const layers = [
      { id: 'x', type: 'features', options: { left: 0, right: 0 } },
      {
        id: 'scores',
        type: 'convolution',
        inputs: ['x'],
        options: { width: 'classes', kernel: 1, stride: 3 },
      },
      ...(preset === 'keywords'
        ? [
            { id: 'labels', type: 'labels' },
            { id: 'targets', type: 'pooling', inputs: ['labels'], options: { window: 3 } },
            { id: 'loss', type: 'softmaxCe', inputs: ['scores', 'targets'] },
          ]
        : [{ id: 'loss', type: 'ctc', inputs: ['scores'] }]),
    ];
    writeFileSync(`${idle}.json`, JSON.stringify({ ...project, graph: { layers } }));
    train(bench, `${idle}.json`, idle, '--epochs', '8', '--threads', '1');

    const [epoch, alone] = [model, idle].map(speedOf);
    const seconds = alone / FRAMES_A_SECOND;
    return [
      preset,
      formatCount(bare),
      formatCount(epoch),
      judge(`${formatPercent(epoch / bare)}, ≥ 80 %`, epoch >= 0.8 * bare),
      judge(`${formatCount(seconds)}, ≥ 2,000`, seconds >= 2000),
    ];
  });
  printTable(
    'Augmentation',
    'Frames a second; and seconds of augmented features a second, on one core.',
    ['preset', 'bare step', 'epoch', 'share', 'front end'],
    rows,
  );
}

/** The median over a run's epochs. */
function speedOf(model: string): number {
  const lines = readFileSync(join(model, 'metrics.jsonl'), 'utf8').trim().split('\n');
  return lines.map((line) => JSON.parse(line).framesPerSecond).sort((a, b) => a - b)[lines.length >> 1];
}
