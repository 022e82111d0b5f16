// What a keyword model or a recogniser has heard.
import { type ReactElement, useEffect, useRef } from 'react';
import { counted } from '../../base/units.ts';
import type { HeardWord } from '../../worker/models/word-listener.ts';
import { CopyButton } from '../controls/copy-button.tsx';
import { Meter } from '../controls/meter.tsx';
import { PlayButton } from '../controls/play-button.tsx';
import { ShortList } from '../controls/short-list.tsx';
import { NotAWord } from '../record/not-a-word.tsx';
import { type HeardWords, useListen } from './store.ts';

export function WordsView({ name, task, threshold, detections, text }: HeardWords): ReactElement {
  return (
    <div className="heard-words">
      <div className="tool-row">
        <strong className="one-line">{name ?? 'Microphone'}</strong>
        {task === 'keywords' && (
          <span className="muted">
            {counted(detections.length, 'detection')} with a score of {threshold.toFixed(2)} or more
          </span>
        )}
        {text && <CopyButton label="Copy the text" text={text} />}
        <Level />
      </div>
      {task === 'keywords' ? (
        <Detections detections={name ? detections : detections.toReversed()} />
      ) : (
        <Text text={text} />
      )}
    </div>
  );
}

function Level(): ReactElement | undefined {
  const level = useListen((state) => (state.live ? (state.level ?? 0) : undefined));
  return level === undefined ? undefined : <Meter label="Microphone level" share={level} />;
}

function Detections({ detections }: { detections: readonly HeardWord[] }): ReactElement {
  return (
    <div className="detections" aria-live="polite">
      <ShortList label="Detections" items={detections} first={100}>
        {({ label, start, score, sound }) => (
          <li key={`${start} ${label}`}>
            {sound && <PlayButton name={label} load={async () => sound} />}
            <strong className="one-line" data-testid="heard">
              {label}
            </strong>
            <span className="muted">at {start.toFixed(1)} s</span>
            <span className="muted">score {score.toFixed(2)}</span>
            {sound && <NotAWord source={sound} load={async () => sound} />}
          </li>
        )}
      </ShortList>
    </div>
  );
}

function Text({ text }: { text: string }): ReactElement {
  const live = useListen((state) => state.live);
  const box = useRef<HTMLParagraphElement>(null);
  useEffect(() => {
    if (live) box.current!.scrollTop = box.current!.scrollHeight;
  }, [live, text]);
  return (
    <p
      ref={box}
      className={text ? 'heard-text' : 'heard-text muted'}
      tabIndex={0}
      dir="auto"
      data-testid="heard"
    >
      {text || (live ? 'Say something.' : 'No word was heard.')}
    </p>
  );
}
