import type { ReactElement } from 'react';
import type { Fate } from '../../run/start.ts';
import type { Box } from '../model/view.ts';
import type { GraphState } from '../store.ts';

const MARKS: Record<Fate, { word: string; help: string }> = {
  kept: { word: 'kept', help: 'Train starts from its trained weights.' },
  part: { word: 'part kept', help: 'Train starts from trained weights for only some of its parameters.' },
  fresh: { word: 'afresh', help: 'Train starts it from random weights.' },
};

/** Of all the layers in a box together. */
export function fateOf(box: Box, fates: GraphState['fates']): Fate | undefined {
  const [first, second] = new Set(box.layers.flatMap((id) => fates?.get(id) ?? []));
  return second ? 'part' : first;
}

export function WeightsMark({ fate }: { fate: Fate }): ReactElement {
  return (
    <span className={`weights-mark ${fate}`} title={MARKS[fate].help}>
      {MARKS[fate].word}
    </span>
  );
}
