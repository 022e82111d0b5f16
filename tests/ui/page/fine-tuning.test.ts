import { expect, test, vi } from 'vitest';
import { MemoryFile } from './browser.ts';
import { downloads, firstVisit, settled, until } from './visit.ts';
import { range } from '../../../src/base/lists.ts';
import { Random } from '../../../src/base/random.ts';
import { openDataset } from '../../../src/data/dataset.ts';
import { encodeWav } from '../../../src/formats/audio/wav-writer.ts';
import { withPreset } from '../../../src/train/presets.ts';
import { pickedItems } from '../../../src/ui/data/gather.ts';
import { addItems } from '../../../src/ui/data/sources.ts';
import { exportFile } from '../../../src/ui/export/store.ts';
import { commit } from '../../../src/ui/graph/history.ts';
import { useProject } from '../../../src/ui/project/store.ts';
import { train } from '../../../src/ui/run/actions.ts';
import { useRun } from '../../../src/ui/run/store.ts';
import { useNotice } from '../../../src/ui/shell/notices.ts';
import { loadModel } from '../../../src/worker/runs/saved.ts';
import { TONE_GRAPH } from '../../support/tones.ts';

vi.mock('../../../src/data/dataset.ts', { spy: true });

const random = new Random(1, 'fine-tuning');
const textFile = (name, text) => new MemoryFile(Buffer.from(text), name);

async function drop(...files) {
  await addItems(pickedItems(files));
  await settled();
}

function corpus(transcript) {
  const noise = () => Float32Array.from({ length: 8000 }, () => random.around(0, 1000));
  return [
    ...range(12).map((i) => new MemoryFile(encodeWav(noise(), 8000), `u${i}.wav`)),
    textFile(
      'text',
      range(12).reduce((lines, i) => `${lines}u${i} ${transcript}\n`, ''),
    ),
  ];
}

async function trainedModel() {
  commit({ schedule: { ...useProject.getState().schedule, epochs: 1 } });
  await settled();
  await train();
  await settled();
  expect(useNotice.getState().message).toBeUndefined();
  return loadModel(useRun.getState().record.id);
}

test.each([
  ['letters', []],
  ['phones', [textFile('lexicon.txt', 'ab A B\nbad B A D\ncab C A B\n')]],
])(
  'an opened recogniser of %s keeps its words and is augmented, and Train reads no data again',
  async (units, more) => {
    await firstVisit();
    await drop(...corpus('cab bad ab'), ...more);
    commit({ graph: TONE_GRAPH });
    await trainedModel();
    await exportFile({ ending: '.safetensors' }, '');
    const file = new MemoryFile(await downloads.at(-1).arrayBuffer(), 'old.safetensors');

    await firstVisit();
    await drop(file);
    await until(() => useRun.getState().record);
    await drop(...corpus('bad ab bad'));
    const project = useProject.getState();
    expect(project.augmentation).toEqual(withPreset(project, 'recogniser').augmentation);
    openDataset.mockClear();
    expect((await trainedModel()).vocabulary).toMatchObject({ units, words: ['ab', 'bad', 'cab'] });
    expect(openDataset).not.toHaveBeenCalled();
  },
);
