import { X } from 'lucide-react';
import type { ReactElement } from 'react';
import { type DataFile, MAIN_STREAM, ROLES, SET_NAMES } from '../../data/config.ts';
import { IconButton } from '../controls/icon-button.tsx';
import { Section } from '../controls/section.tsx';
import { Select } from '../controls/select.tsx';
import { ShortList } from '../controls/short-list.tsx';
import { TextInput } from '../controls/text-input.tsx';
import { useProject } from '../project/store.ts';
import { useIntake } from './intake.ts';
import { PathName } from './path-name.tsx';
import { changeFile } from './roles.ts';

const SETS = [...SET_NAMES, 'all'] as const;

/** What each file was taken for. */
export function FileList({ folded }: { folded: boolean }): ReactElement | null {
  const files = useProject(({ data }) => data.files);
  const unrecognised = useIntake(({ stale, drop }) => stale && !drop);
  if (unrecognised) return null;
  const group = (title: string, ignored: boolean): ReactElement | false => {
    const indices = [...files.keys()].filter((i) => (files[i].role === 'ignored') === ignored);
    return (
      indices.length > 0 && (
        <Section title={title} note={indices.length} folded={folded || (ignored && indices.length > 3)}>
          <ShortList label={title} items={indices} first={30}>
            {(i) => <FileRow key={i} index={i} file={files[i]} />}
          </ShortList>
        </Section>
      )
    );
  };
  return (
    <>
      {group('Files in use', false)}
      {group('Ignored files', true)}
    </>
  );
}

function FileRow({ index, file }: { index: number; file: DataFile }): ReactElement {
  const found = useIntake(({ drop }) => drop?.files[index]);
  const ignored = file.role === 'ignored';
  return (
    <li className="file" aria-label={file.path}>
      <div className="file-head">
        <PathName path={file.path} />
        {!ignored && (
          <IconButton icon={X} label="Ignore" onClick={() => changeFile(index, { role: 'ignored' })} />
        )}
      </div>
      {found && <p className="muted">{found.description}</p>}
      {ignored && <p className="reason">{file.reason ?? found?.reason ?? 'You chose to ignore it.'}</p>}
      <div className="file-controls">
        <Select
          aria-label="Role"
          title="Role"
          value={file.role}
          choices={ROLES}
          onChange={(role) => changeFile(index, { role })}
        />
        {!ignored && (
          <Select
            aria-label="Set"
            title="Set"
            value={file.set}
            choices={SETS}
            onChange={(set) => changeFile(index, { set })}
          />
        )}
        {file.role === 'features' && (
          <TextInput
            aria-label="Stream"
            title="Stream. Each stream gets an input of its own in the graph."
            value={file.stream}
            onCommit={(name) => changeFile(index, { stream: name.trim() || MAIN_STREAM })}
          />
        )}
      </div>
    </li>
  );
}
