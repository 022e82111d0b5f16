import { FileAudio, Mic, MicOff } from 'lucide-react';
import { type ReactElement, useEffect } from 'react';
import { DEMO_DATA, DEMO_RECORDINGS } from '../../data/demo.ts';
import { className, leadingClass } from '../../inference/trace.ts';
import { FileButton } from '../controls/file-button.tsx';
import { Hint } from '../controls/hint.tsx';
import { Meter } from '../controls/meter.tsx';
import { Problem } from '../controls/problem.tsx';
import { Timeline } from '../timeline/timeline.tsx';
import { useRun } from '../run/store.ts';
import { LIVE_FRAMES, listenToFile, listenToMicrophone, stopListening, useListen } from './store.ts';
import { WordsView } from './words.tsx';

/** What is named as heard just now. Fewer frames would flicker. */
const RECENT_FRAMES = 15;

export default function ListenTab(): ReactElement {
  const run = useRun(({ record }) => record?.id);
  // The microphone is never left open out of sight, nor one model's guesses shown for another.
  useEffect(
    () => () => {
      stopListening();
      useListen.setState({}, true);
    },
    [run],
  );
  if (!run) {
    return (
      <Hint
        first="Train a model, then speak to it."
        then="That works for the demo, and for any model that is trained on recordings."
      />
    );
  }
  return (
    <div className="tool-view">
      <Sources />
      <Heard />
    </div>
  );
}

function Sources(): ReactElement {
  const live = useListen((state) => state.live);
  const demo = useRun(({ record }) =>
    record?.project.data.files.some(({ path }) => path === DEMO_DATA.files[0].path),
  );
  return (
    <div className="tool-row">
      <button type="button" onClick={live ? stopListening : listenToMicrophone}>
        {live ? <MicOff /> : <Mic />} {live ? 'Stop listening' : 'Use the microphone'}
      </button>
      <FileButton takes="file" onPick={([file]) => listenToFile(file)}>
        <FileAudio /> Choose a recording
      </FileButton>
      {demo && (
        <select aria-label="Demo recording" value="" onChange={({ target }) => listenToFile(target.value)}>
          <option value="" hidden>
            Demo recording
          </option>
          {[...DEMO_RECORDINGS].map(([key, path]) => (
            <option key={key} value={path}>
              {key}
            </option>
          ))}
        </select>
      )}
    </div>
  );
}

function Heard(): ReactElement {
  const { heard, words, hearing, live, problem } = useListen();
  if (problem) return <Problem message={problem} />;
  if (hearing) {
    return (
      <Hint first={`Listening to ${hearing.name}…`} then={`${Math.floor(100 * hearing.share)} % heard`}>
        <Meter label="Listening to the recording" share={hearing.share} />
      </Hint>
    );
  }
  if (words) return <WordsView {...words} />;
  if (!heard || heard.example.features.rows === 0) {
    return (
      <Hint
        first={live ? 'Listening. Say something.' : 'Speak, or drop a recording here.'}
        then="What the model hears is shown as it comes. No sound leaves this machine."
      />
    );
  }
  const { name, example, classes } = heard;
  const leading = className(classes, leadingClass(example, name ? Infinity : RECENT_FRAMES));
  return (
    <Timeline
      key={name}
      title={
        <>
          {name ? `${name}: mostly ` : 'Microphone: '}
          <span data-testid="heard">{leading}</span>
        </>
      }
      example={example}
      nameOf={(id) => className(classes, id)}
      window={name ? undefined : LIVE_FRAMES}
    />
  );
}
