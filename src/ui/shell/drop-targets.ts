// What becomes of files, by where they are dropped. An element names its target in `data-drop`.
import { UserError } from '../../base/errors.ts';
import { droppedItems } from '../data/gather.ts';
import { addItems } from '../data/sources.ts';
import { isActive, useRun } from '../run/store.ts';
import { showTab } from './panel-store.ts';

export interface DropTarget {
  readonly words: string;
  /** Is called during the drop event, at whose end the transfer is emptied. */
  take(transfer: DataTransfer): Promise<void>;
}

const DATA: DropTarget = {
  words: 'Drop to add.',
  async take(transfer) {
    if (isActive(useRun.getState())) throw new UserError('Stop the run before you add files.');
    await addItems(droppedItems(transfer));
  },
};

/** By the names of their tabs. */
const VIEWS: Partial<Record<string, DropTarget>> = {
  Listen: {
    words: 'Drop to listen to the recording.',
    async take({ files: [file] }) {
      if (!useRun.getState().record)
        throw new UserError('There is no model to listen with. Train one, and drop the recording again.');
      showTab('Listen');
      (await import('../listen/store.ts')).listenToFile(file);
    },
  },
  Combine: {
    words: 'Drop to combine the examples.',
    async take({ files: [...files] }) {
      showTab('Combine');
      await (await import('../combine/store.ts')).combineWith({ files });
    },
  },
};

export function dropTargetAt(element: Element): DropTarget {
  return VIEWS[element.closest<HTMLElement>('[data-drop]')?.dataset.drop ?? ''] ?? DATA;
}
