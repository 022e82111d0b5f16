import { type ReactElement, useState } from 'react';
import type { FormatChoice } from '../../worker/models/choices.ts';
import { DownloadRow } from './download-row.tsx';

export function FormatForm({ formats }: { formats: readonly FormatChoice[] }): ReactElement {
  const [chosen, setChosen] = useState(0);
  const { ending, notes, refusal } = formats[chosen];
  return (
    <>
      <div className="formats" role="radiogroup" aria-label="Format">
        {formats.map((format, i) => (
          <label key={format.ending}>
            <input type="radio" name="format" checked={i === chosen} onChange={() => setChosen(i)} />
            <strong>{format.name}</strong>
            <span className="muted one-line" title={format.description}>
              {format.description}
            </span>
            <code>{format.ending}</code>
          </label>
        ))}
      </div>
      {notes.map((note) => (
        <p key={note} className="note">
          {note}
        </p>
      ))}
      <DownloadRow output={{ ending }} suffix={ending} refusal={refusal} />
    </>
  );
}
