import { Download } from 'lucide-react';
import { type ReactElement, useRef } from 'react';
import { formatCount } from '../../base/units.ts';
import { combiningSchema } from '../../data/sequence/packing.ts';
import type { Combined } from '../../worker/combiner.ts';
import { fieldsOf } from '../forms/fields.ts';
import { SchemaForm } from '../forms/schema-form.tsx';
import { download } from '../shell/download.ts';
import { ShortList } from '../shell/short-list.tsx';
import './combine.css';
import { Lengths } from './lengths.tsx';
import { combineWith, useCombine } from './store.ts';

const DISCARDS_SHOWN = 4;

export default function CombineTab(): ReactElement {
  const { files, settings, read, result, problem } = useCombine();
  const picker = useRef<HTMLInputElement>(null);
  return (
    <div className="combine">
      <fieldset disabled={read !== undefined}>
        <SchemaForm
          fields={fieldsOf(combiningSchema)}
          schema={combiningSchema}
          document={settings}
          onChange={(changed) => combineWith({ settings: changed })}
        />
        <div className="combine-buttons">
          <button type="button" onClick={() => picker.current!.click()}>
            Choose examples
          </button>
          <button
            type="button"
            disabled={!result?.report.written}
            onClick={() => download(result!.file, 'combined.degs')}
          >
            <Download /> Download
          </button>
        </div>
        <p className="muted one-line">{files.map(({ name }) => name).join(', ')}</p>
        <input
          ref={picker}
          type="file"
          multiple
          hidden
          onChange={({ target }) => {
            void combineWith({ files: [...target.files!] });
            target.value = '';
          }}
        />
      </fieldset>
      {result ? (
        <Outcome report={result.report} />
      ) : (
        <div className="hint" role="status">
          {problem ?? (read === undefined ? <Purpose /> : `Combining: ${formatCount(read)} examples read`)}
        </div>
      )}
    </div>
  );
}

function Purpose(): ReactElement {
  return (
    <>
      <p>Pack Kaldi’s discriminative examples (degs) into longer ones.</p>
      <p className="muted">Training here needs no such step: it packs them as it goes.</p>
    </>
  );
}

function Outcome({ report: { before, after, discarded } }: Pick<Combined, 'report'>): ReactElement {
  const scale = [...before.keys(), ...after.keys()].reduce((most, length) => Math.max(most, length), 1);
  return (
    <div className="combine-outcome">
      <Lengths title="Before" counts={before} scale={scale} />
      <Lengths title="After" counts={after} scale={scale} />
      <div>
        <p>
          {discarded.length > 0
            ? `Discarded as too long: ${formatCount(discarded.length)}`
            : 'Nothing was discarded.'}
        </p>
        <ShortList label="Discarded" items={[...discarded.entries()]} first={DISCARDS_SHOWN}>
          {([i, { key, length }]) => (
            <li key={i} className="muted">
              Example {key}: {formatCount(length)} rows
            </li>
          )}
        </ShortList>
      </div>
    </div>
  );
}
