import { expose } from 'comlink';
import { removeLeftovers } from './host/scratch.ts';
import { Studio } from './studio.ts';

// The page's address comes as the worker's name, so that the worker is ready with no first message.
expose(new Studio(self.name));

// Whatever cannot be removed now is tried again on the next visit.
removeLeftovers().catch(() => {});
