import type { Page } from '@playwright/test';

/** The folders of the origin's private file system, each with the names in it, sorted. */
export function privateFolders(page: Page): Promise<Record<string, string[]>> {
  return page.evaluate(async () => {
    for (;;) {
      try {
        const folders = {};
        for await (const [name, folder] of await navigator.storage.getDirectory())
          folders[name] = (await Array.fromAsync(folder.keys())).sort();
        return folders;
      } catch (error) {
        // The studio removed something while it was being listed, so the list is out of date.
        if (error.name !== 'NotFoundError') throw error;
      }
    }
  });
}

/** By any tab or worker of the origin. Those of a closed tab are let go a little after it. */
export function heldLocks(page: Page): Promise<string[]> {
  return page.evaluate(async () => (await navigator.locks.query()).held.map(({ name }) => name));
}

/** Those of idb-keyval's own store. */
export function storedKeys(page: Page): Promise<string[]> {
  return page.evaluate(async () => {
    const resultOf = (request) =>
      new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
    const database = await resultOf(indexedDB.open('keyval-store'));
    const keys = await resultOf(database.transaction('keyval').objectStore('keyval').getAllKeys());
    database.close();
    return keys;
  });
}
