// What is measured of the selected layer. A section asks for its figures only while it is open.
import { type ReactElement, useEffect, useState } from 'react';
import { lazyView } from '../controls/lazy-view.tsx';
import { Section } from '../controls/section.tsx';
import { Select } from '../controls/select.tsx';
import { SIGNALS, signalsOf } from '../graph/figures/figures.ts';
import { useFigures, useInspection, useWanted } from '../graph/figures/watch.ts';
import { parameterIds } from '../graph/model/names.ts';
import type { Box } from '../graph/model/view.ts';
import { useAnalysis } from '../graph/store.ts';
import { Facts } from './facts.tsx';

const WeightPlots = lazyView(() => import('./weight-plots.tsx'));

export function Statistics({ box }: { box: Box }): ReactElement {
  const [open, setOpen] = useState({ signals: false, weights: false });
  const { layers, copies } = useAnalysis();
  const further = (copies.get(box.id) ?? []).slice(1).flatMap((id) => layers.get(id)?.parameters ?? []);
  const ids = [...Object.values(parameterIds(box.part!)), ...further.map(({ id }) => id)];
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
  const analysis = useAnalysis();
  const [place, setPlace] = useState(0);
  const problem = useInspection((inspection) => inspection.problem);
  useEffect(() => {
    useWanted.setState({ signals: true });
    return () => useWanted.setState({ signals: false });
  }, []);
  if (!figures) return <p className="muted">{problem ?? 'Measuring…'}</p>;
  if (!box.layers.some((id) => figures.has(id))) return <p className="muted">Train to measure this layer.</p>;
  const copies = analysis.copies.get(box.id);
  if (!copies) return <Facts figures={SIGNALS} of={signalsOf(box, figures, analysis)} />;
  const copy = copies[place] ?? copies[0];
  return (
    <>
      <Select
        aria-label="Copy"
        value={copy}
        choices={copies}
        onChange={(id) => setPlace(copies.indexOf(id))}
      />
      <Facts figures={SIGNALS} of={figures.get(copy)} />
    </>
  );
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
