import { type ReactElement, useEffect, useRef } from 'react';
import { formatCount } from '../../base/units.ts';
import type { Layer } from '../../network/graph.ts';
import { LAYERS } from '../../network/layers/index.ts';
import { fieldsOf } from '../forms/fields.ts';
import { SchemaForm } from '../forms/schema-form.tsx';
import { trainedValues, useAnalysis, useSelection } from '../graph/store.ts';
import { TrainingSettings } from '../project/settings.tsx';
import { useProject } from '../project/store.ts';
import { LockedInRun } from '../run/locked-in-run.tsx';
import { Section } from '../shell/section.tsx';
import { HiddenLayers } from './hidden-layers.tsx';
import { layerBinding } from './layer-binding.ts';

export function Inspector(): ReactElement {
  const id = useSelection((selection) => selection.id);
  const layer = useProject(({ graph }) => graph.layers.find((candidate) => candidate.id === id));
  const panel = useRef<HTMLElement>(null);
  useEffect(() => void (id && panel.current!.scrollTo(0, 0)), [id]);
  return (
    <aside ref={panel} className="panel inspector" aria-label="Inspector">
      <LockedInRun>
        {layer && <LayerSection key={layer.id} layer={layer} />}
        <HiddenLayers />
        <TrainingSettings />
      </LockedInRun>
    </aside>
  );
}

function LayerSection({ layer }: { layer: Layer }): ReactElement {
  const { title, help, options } = LAYERS[layer.type];
  const { layers, faults } = useAnalysis();
  const resolved = layers.get(layer.id);
  const facts = resolved && [
    ['In', resolved.shape.inputWidths.join(', ')],
    ['Out', resolved.width],
    ['Parameters', trainedValues([resolved]) && formatCount(trainedValues([resolved]))],
  ];
  return (
    <Section title={title} note={layer.id}>
      <p className="formula">{help}</p>
      <SchemaForm {...layerBinding(layer)} fields={fieldsOf(options)} />
      {faults
        .filter((fault) => fault.layer === layer.id)
        .map(({ message }) => (
          <p key={message} className="callout error">
            {message}
          </p>
        ))}
      <dl className="facts">
        {facts
          ?.filter(([, value]) => value)
          .map(([name, value]) => (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ))}
      </dl>
    </Section>
  );
}
