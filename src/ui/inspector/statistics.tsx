// What is measured of the selected layer. A section asks for its figures only while it is open.
import { type ReactElement, useEffect, useState } from 'react';
import { lazyView } from '../controls/lazy-view.tsx';
import { Section } from '../controls/section.tsx';
import { Select } from '../controls/select.tsx';
import { SIGNALS, signalsOf } from '../graph/figures/figures.ts';
import { useFigures, useSight, useWanted } from '../graph/figures/watch.ts';
import { parameterIds } from '../graph/model/names.ts';
import type { Box } from '../graph/model/view.ts';
import { Facts } from './facts.tsx';

const WeightPlots = lazyView(() => import('./weight-plots.tsx'));

export function Statistics({ box }: { box: Box }): ReactElement {
  const [open, setOpen] = useState({ signals: false, weights: false });
  const ids = Object.values(parameterIds(box.part!));
  const toggle = (name: keyof typeof open) => (isOpen: boolean) =>
    setOpen((was) => ({ ...was, [name]: isOpen }));
  return (
    <>
      <Section title="Signals" folded={!open.signals} onToggle={toggle('signals')}>
        {open.signals && <Signals box={box} />}
      </Section>
      {ids.length > 0 && (
        <Section title="Weights" folded={!open.weights} onToggle={toggle('weights')}>
          {open.weights && <Weights ids={ids} />}
        </Section>
      )}
    </>
  );
}

function Signals({ box }: { box: Box }): ReactElement {
  const figures = useFigures();
  const problem = useSight((sight) => sight.problem);
  useEffect(() => {
    useWanted.setState({ signals: true });
    return () => useWanted.setState({ signals: false });
  }, []);
  if (!figures) return <p className="muted">{problem ?? 'Measuring…'}</p>;
  if (!box.layers.some((id) => figures.has(id))) return <p className="muted">Train to measure this layer.</p>;
  return <Facts figures={SIGNALS} of={signalsOf(box, figures)} />;
}

function Weights({ ids }: { ids: readonly string[] }): ReactElement {
  const [place, setPlace] = useState(0);
  const parameter = ids[place] ?? ids[0];
  useEffect(() => {
    useWanted.setState({ parameter });
    return () => useWanted.setState({ parameter: undefined });
  }, [parameter]);
  return (
    <>
      <Select
        aria-label="Parameter"
        value={parameter}
        choices={ids}
        onChange={(id) => setPlace(ids.indexOf(id))}
      />
      <WeightPlots />
    </>
  );
}
