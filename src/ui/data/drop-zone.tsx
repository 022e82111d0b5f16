import { FilePlus2, FolderPlus, type LucideIcon } from 'lucide-react';
import { type ReactElement, useEffect, useRef, useState } from 'react';
import { isActive, useRun } from '../run/store.ts';
import { showProblem } from '../shell/notices.ts';
import { droppedItems, pickedItems } from './gather.ts';
import { addItems } from './sources.ts';

export function DropZone(): ReactElement {
  return (
    <div className="drop-zone">
      <p>Drop features and labels anywhere</p>
      <p className="muted">Kaldi, HTK, WAV, CSV, npy, zip or tar.gz; a model or a NERV recipe too</p>
      <div className="button-row">
        <Picker icon={FilePlus2} label="Add files" />
        <Picker icon={FolderPlus} label="Add folder" folder />
      </div>
    </div>
  );
}

function Picker({
  icon: Icon,
  label,
  folder,
}: {
  icon: LucideIcon;
  label: string;
  folder?: true;
}): ReactElement {
  const input = useRef<HTMLInputElement>(null);
  return (
    <>
      <button type="button" onClick={() => input.current!.click()}>
        <Icon /> {label}
      </button>
      <input
        ref={input}
        type="file"
        hidden
        {...(folder ? { webkitdirectory: '' } : { multiple: true })}
        onChange={({ target }) => {
          if (target.files!.length > 0) void addItems(pickedItems([...target.files!]));
          // Otherwise choosing the same file again would be no change.
          target.value = '';
        }}
      />
    </>
  );
}

/** Takes a drop anywhere in the window. Left to itself, the browser would leave the page for the file. */
export function DropVeil(): ReactElement | null {
  const [over, setOver] = useState(false);
  useEffect(() => {
    const listeners = new AbortController();
    const onFiles = (type: 'dragover' | 'dragleave' | 'drop', handle: (event: DragEvent) => void): void =>
      addEventListener(
        type,
        (event) => {
          if (!event.dataTransfer?.types.includes('Files')) return;
          // A part of the page has taken it for itself.
          if (event.defaultPrevented) return setOver(false);
          event.preventDefault();
          handle(event);
        },
        { signal: listeners.signal },
      );
    onFiles('dragover', () => setOver(true));
    onFiles('dragleave', ({ relatedTarget }) => setOver(relatedTarget !== null));
    onFiles('drop', ({ dataTransfer }) => {
      setOver(false);
      if (isActive(useRun.getState())) showProblem('Stop the run before you add files.');
      else void addItems(droppedItems(dataTransfer!));
    });
    return () => listeners.abort();
  }, []);
  return over ? <div className="drop-veil">Drop to add. Nothing leaves this machine.</div> : null;
}
