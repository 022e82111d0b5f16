import type { Locator, Page } from '@playwright/test';

export function node(page: Page, id: string): Locator {
  return page.locator(`.react-flow__node[data-id="${id}"]`);
}

/** A layer's output, or its input of this number from 1. */
export function port(page: Page, id: string, input?: number): Locator {
  return input
    ? node(page, id)
        .locator('.target')
        .nth(input - 1)
    : node(page, id).locator('.source');
}

/** Opens a picker by its key, narrows its list and takes the first that is left. */
export async function pick({ keyboard }: Page, key: string, query: string): Promise<void> {
  await keyboard.press(key);
  await keyboard.type(query);
  await keyboard.press('Enter');
}

export async function press({ keyboard }: Page, ...keys: string[]): Promise<void> {
  for (const key of keys) await keyboard.press(key);
}
