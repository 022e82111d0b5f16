import type { ReactElement } from 'react';
import type { Fate } from '../../run/start.ts';
import { useStart } from '../../run/start-now.ts';
import type { Box } from '../model/view.ts';

const MARKS: Record<Fate, { word: string; help: string }> = {
  kept: { word: 'kept', help: 'Train starts from its trained weights.' },
  part: { word: 'part kept', help: 'Train starts from trained weights for only some of its parameters.' },
  fresh: { word: 'afresh', help: 'Train starts it from random weights.' },
};

/** What a press of Train does with the box's weights, once there are any that it could keep. */
export function WeightsMark({ box }: { box: Box }): ReactElement | undefined {
  const start = useStart();
  const [first, ...others] = new Set(box.layers.flatMap((id) => start?.fates.get(id) ?? []));
  if (!first || !start?.hasWeights) return undefined;
  const fate = others.length > 0 ? 'part' : first;
  return (
    <span className={`weights-mark ${fate}`} title={MARKS[fate].help}>
      {MARKS[fate].word}
    </span>
  );
}
