// A model's weights suit only the features that it was trained on.
import { UserError } from '../../base/errors.ts';
import { type FrontEnd, frontEndSchema } from '../config.ts';

/** Without these, the features are used as they come. */
const ALWAYS = ['cmvn', 'sliding', 'deltas', 'htk', 'htkByStream'] as const;
/** These say how features are made from other files, and ready-made features may take the place of those. */
const IF_BOTH = ['audio', 'tableColumns'] as const;

export function requireSameFrontEnd(record: FrontEnd, frontEnd: FrontEnd): void {
  const compared = [...ALWAYS, ...IF_BOTH.filter((setting) => record[setting] && frontEnd[setting])];
  const text = (settings: FrontEnd, setting: keyof FrontEnd): string =>
    JSON.stringify(frontEndSchema.parse(settings)[setting]);
  const changed = compared.find((setting) => text(record, setting) !== text(frontEnd, setting));
  if (!changed) return;
  const was = typeof record[changed] === 'object' ? '' : ` (${record[changed] ?? 'none'})`;
  throw new UserError(
    `“${frontEndSchema.shape[changed].meta()!.title}” is not as it was when the model was trained${was}, and its ` +
      'weights would not suit the features. Leave the setting as the model has it, or train from the start.',
  );
}
