import { Fragment, type KeyboardEvent, type ReactElement, type ReactNode, useId, useState } from 'react';

export interface Choice {
  readonly title: string;
  /** Stands at the right. It is searched too. */
  readonly note?: string;
  readonly heading?: string;
  /** Shown under the list while the choice is the active one. */
  readonly help?: string;
  choose(): void;
}

interface Props {
  readonly label: string;
  readonly choices: readonly Choice[];
  onChosen(): void;
  /** Stands between the search field and the list. */
  readonly children?: ReactNode;
}

const MAX_SHOWN = 100;

/** A list that is narrowed by typing, and worked by the arrow keys and Enter. */
export function Picker({ label, choices, onChosen, children }: Props): ReactElement {
  const id = useId();
  const [query, setQuery] = useState('');
  const [active, setActive] = useState(0);
  const shown = matching(choices, query).slice(0, MAX_SHOWN);
  const take = (choice: Choice): void => {
    choice.choose();
    onChosen();
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (shown.length === 0 || (!step && event.key !== 'Enter')) return;
    event.preventDefault();
    if (!step) return take(shown[active]);
    const next = (active + step + shown.length) % shown.length;
    setActive(next);
    document.getElementById(id + next)!.scrollIntoView({ block: 'nearest' });
  };
  return (
    <>
      <input
        type="text"
        role="combobox"
        aria-label={label}
        aria-expanded
        aria-controls={id}
        aria-activedescendant={shown[active] && id + active}
        placeholder={label}
        autoComplete="off"
        spellCheck={false}
        value={query}
        onChange={({ target }) => {
          setQuery(target.value);
          setActive(0);
        }}
        onKeyDown={onKeyDown}
      />
      {children}
      <div id={id} role="listbox" aria-label={label} tabIndex={-1} hidden={shown.length === 0}>
        {shown.map((choice, i) => (
          <Fragment key={i}>
            {!query && choice.heading !== shown[i - 1]?.heading && <p aria-hidden>{choice.heading}</p>}
            <div
              id={id + i}
              role="option"
              aria-selected={i === active}
              onPointerMove={() => setActive(i)}
              onClick={() => take(choice)}
            >
              <span className="one-line">{choice.title}</span>
              {choice.note && <span className="muted one-line">{choice.note}</span>}
            </div>
          </Fragment>
        ))}
      </div>
      <p className="picker-help muted">{shown.length === 0 ? 'Nothing matches.' : shown[active].help}</p>
    </>
  );
}

/** Those that have every word, with an equal title first, and then the titles that start so. */
function matching(choices: readonly Choice[], query: string): Choice[] {
  const wanted = query.trim().toLowerCase();
  const words = wanted.split(/\s+/);
  const rank = ({ title }: Choice): number =>
    Number(title.toLowerCase() === wanted) + Number(title.toLowerCase().startsWith(wanted));
  return choices
    .filter(({ title, note = '' }) => words.every((word) => `${title} ${note}`.toLowerCase().includes(word)))
    .sort((a, b) => rank(b) - rank(a));
}
