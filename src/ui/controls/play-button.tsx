import { Play, Square } from 'lucide-react';
import { type ReactElement, useEffect, useState } from 'react';
import type { Sound } from '../../data/types.ts';
import { showProblem } from '../shell/notices.ts';
import { IconButton } from './icon-button.tsx';
import { playSound } from './sound.ts';

/** Ends the sound of whichever button was pressed last. */
let silenceOthers: (() => void) | undefined;

export function PlayButton({ name, load }: { name: string; load(): Promise<Sound> }): ReactElement {
  const [sound, setSound] = useState<Sound>();
  useEffect(() => {
    if (!sound) return undefined;
    silenceOthers?.();
    const end = (silenceOthers = (): void => setSound(undefined));
    const playback = playSound(sound, end);
    return () => {
      playback.stop();
      if (silenceOthers === end) silenceOthers = undefined;
    };
  }, [sound]);
  return (
    <IconButton
      icon={sound ? Square : Play}
      label={`${sound ? 'Silence' : 'Play'} ${name}`}
      onClick={() => (sound ? setSound(undefined) : void load().then(setSound, showProblem))}
    />
  );
}
