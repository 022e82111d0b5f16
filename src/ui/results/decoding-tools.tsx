// The choice of how a recogniser's words are found, and transcribing with it.
import { type ReactElement, useState } from 'react';
import { create } from 'zustand';
import { messageOf } from '../../base/errors.ts';
import type { DataProgress } from '../../data/check/report.ts';
import { baseName } from '../../data/files/paths.ts';
import type { DecodingChoice, Transcribed } from '../../worker/models/transcripts.ts';
import { Dialog } from '../controls/dialog.tsx';
import { download } from '../controls/download.ts';
import { FileButton } from '../controls/file-button.tsx';
import { Meter } from '../controls/meter.tsx';
import { Problem } from '../controls/problem.tsx';
import { Select } from '../controls/select.tsx';
import { useProject } from '../project/store.ts';
import { currentSubject, jobOnData } from '../run/subject.ts';
import { callWorker, followWorker } from '../worker-client.ts';

/** The option that the user chose, and a language model that is not among the project's files. */
const useChosen = create<{ readonly name?: string; readonly file?: File }>(() => ({}));

interface Decodings {
  readonly names: readonly string[];
  readonly name: string;
  readonly choice: DecodingChoice;
  /** Changes with the choice, even for another file of the same name. */
  readonly id: string;
}

interface Transcribing {
  readonly progress?: DataProgress;
  readonly results?: readonly Transcribed[];
  readonly problem?: string;
}

/** A language model that was dropped with the data is used unless the user says otherwise. */
export function useDecodings(): Decodings {
  const files = useProject(({ data }) => data.files);
  const { name: wanted, file } = useChosen();
  const paths = files.filter(({ role }) => role === 'language-model').map(({ path }) => path);
  const options = new Map<string, DecodingChoice>([
    ...paths.map((lm) => [`With ${paths.length > 1 ? lm : baseName(lm)}`, { lm }] as const),
    ['Known words', {}],
    ['Any words', { openVocabulary: true }],
    ['Greedy', { greedy: true }],
    ...(file ? [[`With ${file.name}`, { lm: file }] as const] : []),
  ]);
  const names = [...options.keys()];
  const name = wanted && options.has(wanted) ? wanted : names[0];
  return { names, name, choice: options.get(name)!, id: `${name} ${file?.lastModified} ${file?.size}` };
}

export function DecodingTools({ names, name, choice }: Decodings): ReactElement {
  const [work, setWork] = useState<Transcribing>();
  const transcribe = (recordings: File[]): void => {
    // Nothing opens the dialog again once it has been closed.
    const update = (next: Transcribing): void => setWork((now) => now && next);
    setWork({ progress: { task: 'Opening the recordings', fraction: 0 } });
    followWorker(
      (progress: DataProgress) => update({ progress }),
      (studio, onProgress) =>
        studio.models.transcribe(currentSubject(), jobOnData(), recordings, choice, onProgress),
    ).then(
      (results) => update({ results }),
      (error: unknown) => update({ problem: messageOf(error) }),
    );
  };
  const close = (): void => {
    setWork(undefined);
    void callWorker((studio) => studio.models.cancel('transcribing'));
  };
  return (
    <span className="decoding-tools">
      <Select
        aria-label="Decoding"
        value={name}
        choices={names}
        onChange={(name) => useChosen.setState({ name })}
      />
      <FileButton takes="file" onPick={([file]) => useChosen.setState({ name: `With ${file.name}`, file })}>
        ARPA model…
      </FileButton>
      <FileButton takes="files" onPick={transcribe}>
        Transcribe…
      </FileButton>
      {work && (
        <Dialog title="Transcribe" onClose={close}>
          {work.progress && (
            <>
              <p className="muted">{work.progress.task}</p>
              <Meter label="Transcribing" share={work.progress.fraction} />
            </>
          )}
          <Problem message={work.problem} />
          {work.results?.map((result) => (
            <Transcript key={result.key} transcript={result} />
          ))}
        </Dialog>
      )}
    </span>
  );
}

function Transcript({ transcript: { key, words, files } }: { transcript: Transcribed }): ReactElement {
  return (
    <section className="transcript" aria-label={key}>
      <div className="button-row">
        <strong className="one-line">{key}</strong>
        {files.map(({ format, name, text }) => (
          <button
            key={format}
            type="button"
            title={`Download ${name}`}
            onClick={() => download(new Blob([text]), name)}
          >
            {format}
          </button>
        ))}
      </div>
      <p dir="auto" tabIndex={0}>
        {words || <span className="muted">No words were heard.</span>}
      </p>
    </section>
  );
}
