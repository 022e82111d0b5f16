import { Play, Square } from 'lucide-react';
import { type ReactElement, useEffect, useId } from 'react';
import { create } from 'zustand';
import { UserError } from '../../base/errors.ts';
import type { Sound } from '../../data/types.ts';
import { showProblem } from '../shell/notices.ts';
import { IconButton } from './icon-button.tsx';
import { playSound } from './sound.ts';

interface Props {
  readonly name: string;
  load(): Promise<Sound | undefined>;
}

/** One button plays at a time. */
const usePlaying = create<{ readonly button?: string; readonly sound?: Sound }>(() => ({}));

export function PlayButton({ name, load }: Props): ReactElement {
  const id = useId();
  const sound = usePlaying((playing) => (playing.button === id ? playing.sound : undefined));
  useEffect(() => sound && playSound(sound, silence).stop, [sound]);
  const start = async (): Promise<void> => {
    const loaded = await load();
    if (!loaded) throw new UserError(`${name} came as features, and has no recording to play.`);
    usePlaying.setState({ button: id, sound: loaded });
  };
  return sound ? (
    <IconButton icon={Square} label={`Silence ${name}`} onClick={silence} />
  ) : (
    <IconButton icon={Play} label={`Play ${name}`} onClick={() => start().catch(showProblem)} />
  );
}

function silence(): void {
  usePlaying.setState({}, true);
}
