import { type ReactElement, useEffect, useState } from 'react';
import { isActive, useRun } from '../run/store.ts';
import { showProblem } from '../shell/notices.ts';
import { droppedItems } from './gather.ts';
import { addItems } from './sources.ts';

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
