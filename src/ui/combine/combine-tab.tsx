import { Download } from 'lucide-react';
import type { ReactElement } from 'react';
import { counted, formatCount } from '../../base/units.ts';
import { combiningSchema } from '../../data/sequence/packing.ts';
import type { Combined } from '../../worker/combiner.ts';
import { download } from '../controls/download.ts';
import { FileButton } from '../controls/file-button.tsx';
import { Hint } from '../controls/hint.tsx';
import { Problem } from '../controls/problem.tsx';
import { ShortList } from '../controls/short-list.tsx';
import { fieldsOf } from '../forms/fields.ts';
import { SchemaForm } from '../forms/schema-form.tsx';
import { Lengths } from './lengths.tsx';
import { combineWith, useCombine } from './store.ts';

const DISCARDS_SHOWN = 4;

export default function CombineTab(): ReactElement {
  const { names, settings, read, result } = useCombine();
  return (
    <div className="combine">
      <fieldset disabled={read !== undefined}>
        <SchemaForm
          fields={fieldsOf(combiningSchema)}
          schema={combiningSchema}
          document={settings}
          onChange={(changed) => combineWith({ settings: changed })}
        />
        <div className="button-row">
          <FileButton takes="files" onPick={(picked) => combineWith({ files: picked })}>
            Choose examples
          </FileButton>
          <button
            type="button"
            disabled={!result?.report.written}
            onClick={() => download(result!.file, 'combined.degs')}
          >
            <Download /> Download
          </button>
        </div>
        <p className="muted one-line">{names.join(', ')}</p>
      </fieldset>
      {result ? <Outcome report={result.report} /> : <Waiting />}
    </div>
  );
}

function Waiting(): ReactElement {
  const { names, files, read, problem } = useCombine();
  if (problem) return <Problem message={problem} />;
  if (read !== undefined) return <Hint first="Combining…" then={`${counted(read, 'example')} read`} />;
  if (files.length < names.length)
    return (
      <Hint first="Choose or drop the examples again." then="They were too large to keep over a reload." />
    );
  return (
    <Hint
      first="Pack Kaldi’s discriminative examples (degs) into longer ones."
      then="Drop them here. Training in the studio needs no such step: it packs them as it goes."
    />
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
