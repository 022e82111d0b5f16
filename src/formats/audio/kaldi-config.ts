// The option files of compute-mfcc-feats and compute-fbank-feats.
import type { ByteSource } from '../../base/bytes.ts';
import { UserError } from '../../base/errors.ts';
import { readLines } from '../lines.ts';

export interface KaldiOption {
  readonly name: string;
  readonly value: string | number | boolean;
  readonly place: string;
}

export async function* readKaldiOptions(source: ByteSource): AsyncGenerator<KaldiOption, void> {
  for await (const { text, number } of readLines(source)) {
    const line = text.split('#', 1)[0].trim().toLowerCase();
    if (!line) continue;
    const place = `${source.name}, line ${number}`;
    const [, name, value = 'true'] = /^--([\w-]+)(?:\s*=\s*(\S+))?$/.exec(line) ?? [];
    if (!name) throw new UserError(`${place}: expected --option=value. Start a comment with #.`);
    yield { name: name.replaceAll('_', '-'), value: valueOf(value.replace(/^["']|["']$/g, '')), place };
  }
}

function valueOf(text: string): KaldiOption['value'] {
  if (/^(t|true|f|false)$/.test(text)) return text.startsWith('t');
  return Number.isNaN(Number(text)) ? text : Number(text);
}
