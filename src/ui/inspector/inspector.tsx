import { type ReactElement, useEffect, useRef } from 'react';
import { selectedBoxes, useEditor, useIdentities, useLevel } from '../graph/store.ts';
import { TrainingSettings } from '../project/settings.tsx';
import { LockedInRun } from '../run/locked-in-run.tsx';
import { HiddenLayers } from './hidden-layers.tsx';
import { LayerSection, SelectionSection } from './layer-section.tsx';
import { Statistics } from './statistics.tsx';

export function Inspector(): ReactElement {
  const ids = useEditor((editor) => editor.ids);
  const boxes = selectedBoxes(useLevel(), ids).filter(({ part }) => part);
  const box = boxes.length === 1 ? boxes[0] : undefined;
  const panel = useRef<HTMLElement>(null);
  // A renamed layer is the same layer: its form must keep the focus, and stay where it is.
  const known = useIdentities();
  const selection = boxes.map(({ id }) => known.get(id)!.id).join();
  useEffect(() => void (selection && panel.current!.scrollTo(0, 0)), [selection]);
  return (
    <aside
      ref={panel}
      className={`panel inspector ${boxes.length > 0 ? 'selecting' : ''}`}
      aria-label="Inspector"
      tabIndex={0}
    >
      {box && <LayerSection key={selection} box={box} part={box.part!} />}
      {box && <Statistics box={box} />}
      {boxes.length > 1 && <SelectionSection boxes={boxes} />}
      <LockedInRun>
        <HiddenLayers />
      </LockedInRun>
      <TrainingSettings />
    </aside>
  );
}
