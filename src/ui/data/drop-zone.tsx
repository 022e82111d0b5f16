import { FilePlus2, FolderPlus } from 'lucide-react';
import type { ReactElement } from 'react';
import { FileButton } from '../controls/file-button.tsx';
import { pickedItems } from './gather.ts';
import { addItems } from './sources.ts';

export function DropZone(): ReactElement {
  return (
    <div className="drop-zone">
      <p>Drop features and labels anywhere</p>
      <p className="muted">Kaldi, HTK, WAV, CSV, npy, zip or tar.gz; a model or a NERV recipe too</p>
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
