// The decisions about the data: those that have been made, to be changed, and those that wait for an answer.
import { type ReactElement, useState } from 'react';
import { counted } from '../../base/units.ts';
import { type Choice, type Decision, isOpen } from '../../data/plan/plan.ts';
import { useCheck } from '../check/store.ts';
import { Section } from '../controls/section.tsx';
import { Select } from '../controls/select.tsx';
import { useIntake } from './intake.ts';
import { choose } from './roles.ts';

export function PlanView({ folded }: { folded: boolean }): ReactElement | null {
  const ofDrop = useIntake(({ drop }) => drop?.questions);
  const ofCheck = useCheck(({ decisions }) => decisions);
  const decisions = [...new Map([...(ofDrop ?? []), ...ofCheck].map((own) => [own.id, own])).values()];
  if (decisions.length === 0) return null;
  const open = decisions.filter(isOpen).length;
  return (
    <Section title="Plan" folded={folded && open === 0} note={open > 0 && counted(open, 'question')}>
      {decisions.map((decision) => (
        <Line key={decision.id} decision={decision} />
      ))}
    </Section>
  );
}

/** A question stays one once it is answered, so that nothing moves under the pointer. */
function Line({ decision }: { decision: Decision }): ReactElement {
  const { id, title = decision.text, text, choices, answer, reason } = decision;
  const [picked, setPicked] = useState<{ value: string; of: Decision }>();
  const [wasAsked] = useState(isOpen(decision));
  const chosen = picked?.of === decision ? picked.value : answer;
  const pick = (choice: Choice): void => {
    setPicked({ value: choice.value, of: decision });
    choose(id, choice);
  };

  if (wasAsked || isOpen(decision)) {
    return (
      <div role="radiogroup" aria-label={text} className={`callout ${chosen === undefined ? 'warning' : ''}`}>
        <strong>{text}</strong>
        {choices.map((choice) => (
          <label key={choice.value} className="option">
            <input type="radio" name={id} checked={choice.value === chosen} onChange={() => pick(choice)} />
            {choice.label}
          </label>
        ))}
      </div>
    );
  }
  const byValue = (value: string): Choice => choices.find((choice) => choice.value === value)!;
  return (
    <div className="decision" role="group" aria-label={title}>
      <span className="muted">
        {title}
        {reason && `: ${reason}`}
      </span>
      {choices.length === 1 ? (
        choices[0].label
      ) : (
        <Select
          aria-label={text}
          value={chosen!}
          choices={choices.map(({ value }) => value)}
          nameOf={(value) => byValue(value).label}
          onChange={(value) => pick(byValue(value))}
        />
      )}
    </div>
  );
}
