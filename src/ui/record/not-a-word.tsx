import { Check, Plus } from 'lucide-react';
import { type ReactElement, useState } from 'react';
import { UserError } from '../../base/errors.ts';
import type { Sound } from '../../data/types.ts';
import { showProblem } from '../shell/notices.ts';
import { addToUnknown } from './actions.ts';
import { useClips } from './store.ts';

/** The id of the clip that each sound became, so that none is added twice. */
const added = new WeakMap<object, number>();

interface Props {
  /** Stands for the sound. */
  readonly source: object;
  load(): Promise<Sound | undefined>;
}

/** Adds a false alarm's sound to the project's other speech. */
export function NotAWord({ source, load }: Props): ReactElement {
  const clips = useClips((recorded) => recorded.clips);
  const [adding, setAdding] = useState(false);
  const isAdded = adding || clips.some(({ id }) => id === added.get(source));
  const add = async (): Promise<void> => {
    setAdding(true);
    const sound = await load();
    if (!sound) throw new UserError('The sound of this detection is not at hand, so it cannot be added.');
    added.set(source, await addToUnknown(sound));
  };
  return (
    <button
      type="button"
      title="Adds its sound to “Other speech”. Train again to learn from it."
      aria-disabled={isAdded}
      onClick={() =>
        isAdded ||
        add()
          .catch(showProblem)
          .finally(() => setAdding(false))
      }
    >
      {isAdded ? <Check /> : <Plus />} {isAdded ? 'Added' : 'Not a word'}
    </button>
  );
}
