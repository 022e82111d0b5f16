// Tells the format of a model from its first bytes. It is light, since the page needs it for every drop.
import { asciiAt } from './magic.ts';

/** Each format, as it is called after "is". */
export const NETWORK_FORMATS = {
  tnet: 'a TNet network',
  nnet1: 'a Kaldi nnet1 network',
  nnet2: 'a Kaldi nnet2 network',
  nnet3: 'a Kaldi nnet3 network',
  safetensors: 'a safetensors file',
  onnx: 'an ONNX model',
} as const;
export type NetworkFormat = keyof typeof NETWORK_FORMATS;

/** A model that opens with a transition model cannot be told from its first bytes. */
export function networkFormatOf(head: Uint8Array): NetworkFormat | undefined {
  const opening = asciiAt(head, 0, 4096);
  if (/^[^]{4}\0{4}\{/.test(opening)) return 'safetensors';
  // Protobuf's fields 1 and 2: the version of the format, and the name of the producer.
  if (head[0] === 0x08 && head[2] === 0x12 && /^[ -~]{3}/.test(opening.slice(4))) return 'onnx';
  // What Kaldi makes networks from goes to their readers, which say how.
  if (/^(\xef\xbb\xbf)?\s*\w+Component\w* +[\w-]+=/.test(opening)) return 'nnet2';
  if (/^(\xef\xbb\xbf)?\s*(<NnetProto>|<\w+> +<InputDim>)/.test(opening)) return 'nnet1';
  const [, marker, text] = /^(?:\xef\xbb\xbf)?(\0B)?\s*(<[^]*)/.exec(opening) ?? [];
  if (!text) return undefined;
  if (text.startsWith('<Nnet3>')) return 'nnet3';
  if (/^<Nnet>\s*<NumComponents>/.test(text)) return 'nnet2';
  if (/^<Nnet>/i.test(text) || (marker && /^<\w+> .[^]{3}\0/.test(text))) return 'nnet1';
  // Early nnet1 files open as TNet's do, but their values stand in brackets.
  if (/^<\w+>\s+\d+\s+\d+(\s|$)/.test(text)) return text.includes('[') ? 'nnet1' : 'tnet';
  return undefined;
}
