import type { ReactElement } from 'react';
import { Section } from '../controls/section.tsx';
import { useIntake } from './intake.ts';
import { answer } from './roles.ts';

export function Questions(): ReactElement | null {
  const questions = useIntake(({ drop }) => drop?.questions);
  const answers = useIntake((intake) => intake.answers);
  const stale = useIntake((intake) => intake.stale);
  if (!questions?.length) return null;
  return (
    <Section title="Questions">
      {questions.map(({ id, text, choices, answer: inForce }) => {
        const chosen = stale ? (answers[id] ?? inForce) : inForce;
        return (
          <div
            key={id}
            role="radiogroup"
            aria-label={text}
            className={`callout ${chosen === undefined ? 'warning' : ''}`}
          >
            <strong>{text}</strong>
            {choices.map(({ value, label }) => (
              <label key={value} className="option">
                <input type="radio" name={id} checked={value === chosen} onChange={() => answer(id, value)} />
                {label}
              </label>
            ))}
          </div>
        );
      })}
    </Section>
  );
}
