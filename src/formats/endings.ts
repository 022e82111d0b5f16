// The endings of files that each hold an utterance, as alternatives for a regular expression.

export const AUDIO_ENDINGS = 'wav|sph|flac|mp3|og[ga]|opus|webm|m4a|mp4|aac';
export const UTTERANCE_ENDINGS = `${AUDIO_ENDINGS}|htk|mfcc?|plp|fea|fbk|fbank|np[yz]|[ct]sv`;

const AUDIO_FILE = new RegExp(String.raw`\.(${AUDIO_ENDINGS})$`, 'i');

export function namesAudio(path: string): boolean {
  return AUDIO_FILE.test(path);
}
