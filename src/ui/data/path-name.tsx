import type { ReactElement } from 'react';
import { baseName, folderOf } from '../../data/files/paths.ts';

/** A path as messages give it. When room is short, the folder gives way and the name stays. */
export function PathName({ path }: { path: string }): ReactElement {
  return (
    <span className="path" title={path}>
      <span className="muted one-line">{folderOf(path)}</span>
      <span className="one-line">{baseName(path)}</span>
    </span>
  );
}
