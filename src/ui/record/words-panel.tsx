// Where words are named and recorded.
import { Download, Mic, Plus, Square, Trash2, Undo2 } from 'lucide-react';
import { type ReactElement, useEffect, useState } from 'react';
import { messageOf } from '../../base/errors.ts';
import { groupBy, sum } from '../../base/lists.ts';
import { counted, formatDuration } from '../../base/units.ts';
import { NOISE, UNKNOWN } from '../../data/class-names.ts';
import { type Clip, MAX_WORD_LENGTH, secondsOf } from '../../worker/projects/clips.ts';
import { useCheck } from '../check/store.ts';
import { IconButton } from '../controls/icon-button.tsx';
import { Meter } from '../controls/meter.tsx';
import { Problem } from '../controls/problem.tsx';
import { TextInput } from '../controls/text-input.tsx';
import { isDropped, useIntake } from '../data/intake.ts';
import { LockedInRun } from '../run/locked-in-run.tsx';
import { showProblem } from '../shell/notices.ts';
import {
  addWord,
  deleteLabel,
  downloadClips,
  OTHER_SOUNDS,
  renameWord,
  titleOf,
  undoDeletion,
  useDeleted,
} from './actions.ts';
import { ClipTable } from './clip-table.tsx';
import './record.css';
import { useClips } from './store.ts';
import { startTake, stopTake, type Take, useTake } from './take.ts';

const ENOUGH_CLIPS = 10;
/** Of the classes of dropped files, no more are offered to be recorded too. */
const MOST_DROPPED = 50;

export default function WordsPanel(): ReactElement {
  const { words: named, clips } = useClips();
  const dropped = useDroppedWords().filter((word) => !named.includes(word));
  const words = [...named, ...dropped];
  const labels = [...words, ...OTHER_SOUNDS.keys()];
  const [wanted, select] = useState<string>();
  const selected = wanted !== undefined && labels.includes(wanted) ? wanted : words[0];
  const byLabel = groupBy(clips, ({ label }) => label);
  // The microphone is never left open out of sight.
  useEffect(() => () => void stopTake(), []);
  return (
    <section className="words-panel" aria-label="Words">
      <div className="word-list">
        <LockedInRun>
          <NewWord first={words.length === 0} onAdd={select} />
          <Messages />
          <ul aria-label="Words and other sounds">
            {labels.map((label) => (
              <Row
                key={label}
                label={label}
                clips={byLabel.get(label) ?? []}
                dropped={dropped.includes(label)}
                selected={label === selected}
                select={select}
              />
            ))}
          </ul>
        </LockedInRun>
      </div>
      <div className="clip-pane">
        <ClipTable key={selected} label={selected} clips={byLabel.get(selected) ?? []} labels={labels} />
        <Foot empty={clips.length === 0} />
      </div>
    </section>
  );
}

/** The classes that the check has found in dropped files. They stay while it runs again. */
function useDroppedWords(): readonly string[] {
  const hasFiles = useIntake(({ sources }) => sources.some(isDropped));
  const found = useCheck(({ status, result }) => status.kind === 'done' && result?.report.classes.names);
  const [names, setNames] = useState(found);
  if (found && found !== names) setNames(found);
  return hasFiles && names ? names.filter((name) => !OTHER_SOUNDS.has(name)).slice(0, MOST_DROPPED) : [];
}

function attempt(work: () => void): void {
  useTake.setState({ problem: undefined, advice: undefined });
  try {
    work();
  } catch (error) {
    useTake.setState({ problem: messageOf(error) });
  }
}

function NewWord({ first, onAdd }: { first: boolean; onAdd(word: string): void }): ReactElement {
  const [text, setText] = useState('');
  return (
    <form
      className="new-word"
      onSubmit={(event) => {
        event.preventDefault();
        attempt(() => (onAdd(addWord(text)), setText('')));
      }}
    >
      <input
        type="text"
        dir="auto"
        aria-label="New word"
        placeholder={first ? 'A word or short phrase, in any language' : 'Another word or phrase'}
        autoComplete="off"
        maxLength={MAX_WORD_LENGTH}
        value={text}
        onChange={({ target }) => setText(target.value)}
      />
      <button type="submit">
        <Plus /> Add word
      </button>
    </form>
  );
}

function Messages(): ReactElement {
  const problem = useTake((state) => state.problem);
  const advice = useTake((state) => state.advice);
  return (
    <>
      <Problem message={problem} />
      {advice && (
        <p className="callout warning" role="status">
          {advice}
        </p>
      )}
    </>
  );
}

interface RowProps {
  readonly label: string;
  readonly clips: readonly Clip[];
  /** Whether it is a class of dropped files, and has not been recorded. */
  readonly dropped: boolean;
  readonly selected: boolean;
  select(label: string): void;
}

function Row({ label, clips, dropped, selected, select }: RowProps): ReactElement {
  const take = useTake((state) => (state.take?.label === label ? state.take : undefined));
  const isNamed = !OTHER_SOUNDS.has(label) && !dropped;
  const title = titleOf(label);
  const enough = clips.length >= (OTHER_SOUNDS.has(label) ? 1 : ENOUGH_CLIPS);
  return (
    <li
      className="word"
      aria-label={title}
      aria-current={selected}
      onFocus={() => select(label)}
      onClick={() => select(label)}
    >
      {isNamed && !take ? (
        <TextInput
          dir="auto"
          aria-label={`Name of ${title}`}
          maxLength={MAX_WORD_LENGTH}
          value={label}
          onCommit={(text) => attempt(() => select(renameWord(label, text)))}
        />
      ) : (
        <bdi className="one-line">{title}</bdi>
      )}
      <span className={`word-count ${enough ? 'enough' : 'muted'}`}>{amountOf(label, clips, dropped)}</span>
      <button
        type="button"
        className={take ? 'recording' : undefined}
        aria-label={take ? 'Stop recording' : `Record ${title}`}
        onClick={() => (take ? void stopTake() : startTake(label))}
      >
        {take ? <Square /> : <Mic />} {take ? 'Stop' : 'Record'}
      </button>
      <IconButton
        icon={Trash2}
        label={`Delete ${title}`}
        disabled={take !== undefined || (!isNamed && clips.length === 0)}
        onClick={() => deleteLabel(label)}
      />
      {take && <Progress take={take} />}
    </li>
  );
}

function amountOf(label: string, clips: readonly Clip[], dropped: boolean): string {
  if (clips.length === 0 && dropped) return 'in your files';
  if (!OTHER_SOUNDS.has(label)) return counted(clips.length, 'clip');
  if (clips.length > 0) return formatDuration(sum(clips.map(secondsOf)));
  return label === NOISE ? 'recommended' : 'optional';
}

function Progress({ take: { label, seconds, level, clips } }: { take: Take }): ReactElement {
  const prompts = new Map([
    [NOISE, 'Keep quiet. It ends by itself.'],
    [UNKNOWN, 'Talk or read aloud, without your words.'],
  ]);
  const prompt = prompts.get(label) ?? `Say it ${ENOUGH_CLIPS} times or more, and pause after each.`;
  return (
    <div className="take">
      <Meter label="Microphone level" share={level} />
      <span role="status">{seconds === 0 ? 'Opening the microphone…' : prompt}</span>
      <strong data-testid="take">{prompts.has(label) ? formatDuration(seconds) : `${clips} heard`}</strong>
    </div>
  );
}

function Foot({ empty }: { empty: boolean }): ReactElement {
  const deleted = useDeleted(({ deletions }) => deletions.at(-1)?.what);
  return (
    <div className="tool-row">
      <span className="muted one-line" role="status">
        {deleted && `Deleted ${deleted}.`}
      </span>
      {deleted && (
        <LockedInRun>
          <button type="button" aria-label="Undo the deletion" onClick={undoDeletion}>
            <Undo2 /> Undo
          </button>
        </LockedInRun>
      )}
      <button type="button" disabled={empty} onClick={() => downloadClips().catch(showProblem)}>
        <Download /> Download clips
      </button>
    </div>
  );
}
