import { type ReactElement, useEffect, useState } from 'react';
import { type DropTarget, dropTargetAt } from '../shell/drop-targets.ts';
import { showProblem } from '../shell/notices.ts';

/** Takes a drop anywhere in the window. Left to itself, the browser would leave the page for the file. */
export function DropVeil(): ReactElement | undefined {
  const [over, setOver] = useState<DropTarget>();
  useEffect(() => {
    const listeners = new AbortController();
    const onFiles = (type: 'dragover' | 'dragleave' | 'drop', handle: (event: DragEvent) => void): void =>
      addEventListener(
        type,
        (event) => {
          if (!event.dataTransfer?.types.includes('Files')) return;
          event.preventDefault();
          handle(event);
        },
        { signal: listeners.signal },
      );
    onFiles('dragover', ({ target }) => setOver(dropTargetAt(target as Element)));
    onFiles('dragleave', ({ relatedTarget }) => relatedTarget ?? setOver(undefined));
    onFiles('drop', ({ target, dataTransfer }) => {
      setOver(undefined);
      dropTargetAt(target as Element)
        .take(dataTransfer!)
        .catch(showProblem);
    });
    return () => listeners.abort();
  }, []);
  return (
    over && (
      <div className="drop-veil">
        <p>{over.words} Nothing leaves this machine.</p>
      </div>
    )
  );
}
