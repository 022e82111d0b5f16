import { File, Folder, Mic, X } from 'lucide-react';
import type { ReactElement } from 'react';
import { counted, formatBytes } from '../../base/units.ts';
import { IconButton } from '../controls/icon-button.tsx';
import { ShortList } from '../controls/short-list.tsx';
import { useJob } from '../project/job.ts';
import { isDropped, pathOf, type Source, useIntake } from './intake.ts';
import { PathName } from './path-name.tsx';
import { missingSources, reconnect, useAccess } from './access.ts';
import { removeSources } from './sources.ts';

/** The files and folders as the user added them. */
export function SourceList(): ReactElement {
  const sources = useIntake((intake) => intake.sources);
  const { open, listing } = useAccess();
  const hasDemo = useJob(({ picked }) => picked !== 'keywords');
  const missing = missingSources(sources, open);
  const remembered = missing.some(({ handle }) => handle);
  return (
    <>
      {missing.length > 0 && listing === 0 && (
        <div className="callout warning" role="status">
          <p>
            {remembered
              ? 'The browser needs your permission to read the marked files again. Give it, or drop them again.'
              : 'The browser cannot read files again after a reload, or once they have changed. Drop the marked ones again; their settings are kept.'}
          </p>
          {remembered && (
            <button type="button" onClick={() => reconnect('requestPermission')}>
              Reconnect
            </button>
          )}
        </div>
      )}
      <ShortList label="Added" items={sources} first={6}>
        {(source) => (
          <SourceRow key={pathOf(source)} source={source} files={open.get(pathOf(source))?.size} />
        )}
      </ShortList>
      {sources.every(isDropped) && (
        <button type="button" className="link" onClick={() => removeSources(sources)}>
          {hasDemo ? 'Remove all and use the demo' : 'Remove all'}
        </button>
      )}
    </>
  );
}

function SourceRow({ source, files }: { source: Source; files?: number }): ReactElement {
  const { size } = source;
  if (!isDropped(source)) {
    return (
      <li className="source">
        <Mic />
        <span className="path">Recorded here</span>
        <span className="muted">{files && counted(files, 'clip')}</span>
      </li>
    );
  }
  return (
    <li className="source">
      {size === undefined ? <Folder /> : <File />}
      <PathName path={pathOf(source)} />
      {files === undefined && <span className="missing">add again</span>}
      <span className="muted">
        {size === undefined ? files && counted(files, 'file') : formatBytes(size)}
      </span>
      <IconButton icon={X} label="Remove" onClick={() => removeSources([source])} />
    </li>
  );
}
