import { FilePlus2, FolderPlus } from 'lucide-react';
import type { ReactElement } from 'react';
import type { Task } from '../../data/plan/plan.ts';
import { FileButton } from '../controls/file-button.tsx';
import { pickedItems } from './gather.ts';
import { addItems } from './sources.ts';

const WANTED: Record<Task, readonly [what: string, how: string]> = {
  frames: ['features and labels', 'Kaldi, HTK, audio, CSV, npy, zip or tar.gz; a model or a NERV recipe too'],
  keywords: ['recordings', 'A folder for each word, or a zip of them. They join what you record'],
  transcripts: [
    'recordings and transcripts',
    'A text file beside each recording, or one list for all; a lexicon too',
  ],
};

export function DropZone({ task }: { task: Task }): ReactElement {
  const [what, how] = WANTED[task];
  return (
    <div className="drop-zone">
      <p>Drop {what} anywhere</p>
      <p className="muted">{how}</p>
      <div className="button-row">
        <FileButton takes="files" onPick={add}>
          <FilePlus2 /> Add files
        </FileButton>
        <FileButton takes="folder" onPick={add}>
          <FolderPlus /> Add folder
        </FileButton>
      </div>
    </div>
  );
}

function add(files: File[]): void {
  void addItems(pickedItems(files));
}
