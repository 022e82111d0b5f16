// A few held-out utterances, as a recogniser spells them after each epoch.
import { type ReactElement, useEffect, useState } from 'react';
import { create } from 'zustand';
import type { ScoredUtterance } from '../../inference/error-rates.ts';
import { useCheck } from '../check/store.ts';
import { PlayButton } from '../controls/play-button.tsx';
import { useRun } from '../run/store.ts';
import { currentSubject } from '../run/subject.ts';
import { callWorker } from '../worker-client.ts';
import './samples.css';

interface EpochSamples {
  readonly epoch: number;
  readonly samples: readonly ScoredUtterance[];
}

/** Of one run. */
const useSamples = create<{ readonly run?: string; readonly history: readonly EpochSamples[] }>(() => ({
  history: [],
}));

let isAsking = false;

/** Epochs that end while the worker is being asked are passed over. */
async function catchUp(): Promise<void> {
  const { record } = useRun.getState();
  const known = useSamples.getState();
  const earlier = known.run === record?.id ? known.history : [];
  if (isAsking || !record?.latest || earlier.at(-1)?.epoch === record.epochs.length) return;
  isAsking = true;
  // Results says what is wrong with a model or its data. Here there is then just nothing to see.
  const samples = await callWorker((studio) => studio.models.samples(currentSubject(), record.project)).catch(
    () => [],
  );
  isAsking = false;
  if (samples.length === 0) return;
  useSamples.setState({ run: record.id, history: [...earlier, { epoch: record.epochs.length, samples }] });
  await catchUp();
}

export default function Samples(): ReactElement | null {
  const id = useRun(({ record }) => record?.id);
  const epochs = useRun(({ record }) => (record?.latest ? record.epochs.length : -1));
  const { run, history } = useSamples();
  const data = useCheck(({ result }) => result?.identity);
  const [held, hold] = useState<EpochSamples['epoch']>();
  useEffect(() => void catchUp(), [id, epochs, data]);
  if (!id || run !== id) return null;
  const shown = history.find(({ epoch }) => epoch === held) ?? history.at(-1)!;
  return (
    <figure className="samples" aria-label="Held-out utterances">
      <figcaption>
        <span className="chart-title">What it hears</span>
        <input
          type="range"
          aria-label="Epoch shown"
          max={history.length - 1}
          value={history.indexOf(shown)}
          onChange={({ target }) => hold(history.slice(0, -1)[target.valueAsNumber]?.epoch)}
        />
        <span className="muted">{shown.epoch === 0 ? 'at first' : `epoch ${shown.epoch}`}</span>
      </figcaption>
      <ul tabIndex={0}>
        {shown.samples.map((sample) => (
          <li key={sample.id}>
            <PlayButton
              name={sample.key}
              load={() =>
                callWorker((studio) =>
                  studio.models.sampleSound(useRun.getState().record!.project, sample.id),
                )
              }
            />
            <Heard {...sample} />
            <span className="muted" dir="auto">
              {sample.reference.join(' ')}
            </span>
          </li>
        ))}
      </ul>
    </figure>
  );
}

function Heard({ hypothesis, edits }: ScoredUtterance): ReactElement {
  const verdicts = edits.replaceAll('D', '');
  return (
    <span className="heard" dir="auto" data-testid="heard">
      {hypothesis.length === 0 && '…'}
      {hypothesis.map((word, i) => (verdicts[i] === '=' ? <b key={i}>{word} </b> : `${word} `))}
    </span>
  );
}
