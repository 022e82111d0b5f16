import { UserError } from '../../base/errors.ts';

type Container = Record<string, unknown>;

/** A project has these only once they are set, or the data has been opened. */
const OPTIONAL_GROUPS = ['frontEnd.audio', 'frontEnd.htk', 'frontEnd.columns', 'frontEnd.text'];

/**
 * Applies `path.to.key=value` to a copy of a document. In a list, a step is a position or an item's `id`.
 * The value is JSON if it reads as JSON, and otherwise text. The document's schema judges the result.
 */
export function applySetting(document: object, setting: string): object {
  const [, path, text] = /^([^=]+)=(.*)$/s.exec(setting) ?? [];
  if (!path) throw new UserError(`--set ${setting}: write path.to.key=value, as in update.learningRate=2.`);
  const copy = structuredClone(document);
  const steps = path.trim().split('.');
  const last = steps.pop()!;
  let container = copy as Container;
  for (const [depth, step] of steps.entries()) {
    if (OPTIONAL_GROUPS.includes(steps.slice(0, depth + 1).join('.'))) container[step] ??= {};
    const entries = Object.entries(container).map(([key, item]) => [nameOf(container, key, item), key, item]);
    const [, , found] = entries.find(([name, key]) => name === step || key === step) ?? [];
    if (typeof found !== 'object' || found === null) {
      const names = entries.map(([name]) => name).join(', ');
      throw new UserError(
        `--set ${path}: "${step}" is not a group of settings. At that place there are: ${names}.`,
      );
    }
    container = found as Container;
  }
  if (Array.isArray(container) && !Object.hasOwn(container, last)) {
    throw new UserError(`--set ${path}: name a setting of "${last}", as in ${path}.options.width=512.`);
  }
  Object.defineProperty(container, last, { value: parseValue(text), enumerable: true, writable: true });
  return copy;
}

function nameOf(container: Container, key: string, item: unknown): unknown {
  return Array.isArray(container) ? ((item as Container | null)?.id ?? key) : key;
}

function parseValue(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    // JSON wants a digit before the point; people do not.
    return /^[+-]?\d*\.\d+$/.test(text) ? Number(text) : text;
  }
}
