import { z } from 'zod';

/** How transcripts become words. */
export const textSchema = z.strictObject({
  case: z.enum(['lower', 'upper', 'keep']).optional().meta({
    title: 'Letter case of text',
    description: 'Left empty: upper if the transcripts have no small letters, and otherwise lower.',
  }),
  stripPunctuation: z.boolean().default(true).meta({
    title: 'Strip punctuation',
    description: 'An apostrophe inside a word stays. A hyphen parts two words.',
  }),
  stripTags: z.boolean().default(true).meta({
    title: 'Strip tags',
    description: 'Leave out marks such as [noise] and <unk>.',
  }),
  unicode: z.enum(['NFKC', 'NFC', 'NFD']).default('NFKC').meta({
    title: 'Unicode form',
    description:
      'NFC makes é one letter, and NFKC also undoes ligatures and wide forms. NFD makes each accent a letter of its own.',
  }),
});
export type TextOptions = z.infer<typeof textSchema>;
