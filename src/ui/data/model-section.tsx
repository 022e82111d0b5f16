import type { ReactElement } from 'react';
import type { Proposal } from '../../worker/models/opening.ts';
import { Meter } from '../controls/meter.tsx';
import { Problem } from '../controls/problem.tsx';
import { Section } from '../controls/section.tsx';
import { Select } from '../controls/select.tsx';
import { ShortList } from '../controls/short-list.tsx';
import { useOpenedModel } from '../run/origin.ts';
import { describeUntrainable } from '../run/start-now.ts';
import { useIntake } from './intake.ts';
import { closeOpened, openModel, useOpening } from './opening.ts';
import { PathName } from './path-name.tsx';

export function ModelSection(): ReactElement | null {
  const offered = useIntake(({ offers }) => offers?.models) ?? [];
  const model = useOpenedModel();
  const { paths, progress, proposal, problem } = useOpening();
  if (offered.length === 0) return null;
  const ticked = paths.filter((path) => offered.includes(path));
  const tick = (path: string, on: boolean): void =>
    useOpening.setState({ paths: on ? [...ticked, path] : ticked.filter((other) => other !== path) }, true);
  const busy = progress !== undefined;
  return (
    <Section title="Model" note={model ? 'open' : offered.length} folded={!model && paths.length === 0}>
      <ShortList label="Model files" items={offered} first={6}>
        {(path) => (
          <li key={path}>
            <label className="source">
              <input
                type="checkbox"
                checked={ticked.includes(path)}
                onChange={({ target }) => tick(path, target.checked)}
              />
              <PathName path={path} />
            </label>
          </li>
        )}
      </ShortList>
      {offered.length > 1 && <p className="muted">Tick the files of one model, with its transform.</p>}
      {busy && <Meter label="Reading the model" share={progress} />}
      {ticked.length > 0 && <Problem message={problem} />}
      {proposal && ticked.length > 0 ? (
        <ProposedGraph paths={ticked} proposal={proposal} />
      ) : (
        <OpenButton paths={ticked} busy={busy} />
      )}
      {model?.foreign && (
        <p className="note">Its file does not say how features are made. Set that under Front end.</p>
      )}
      {model?.untrainable?.map((what) => (
        <p key={what} className="callout warning">
          {describeUntrainable(what)}
        </p>
      ))}
    </Section>
  );
}

function OpenButton({ paths, busy }: { paths: readonly string[]; busy: boolean }): ReactElement {
  const model = useOpenedModel();
  const open = model && [String(model.project.start.files), ''].includes(String(paths));
  if (open && !busy) {
    return (
      <>
        <p className="muted">{model.name} is kept among the runs, and Train starts from its weights.</p>
        <button type="button" className="link" onClick={closeOpened}>
          Keep only the graph
        </button>
      </>
    );
  }
  return (
    <button type="button" disabled={busy || paths.length === 0} onClick={() => openModel(paths)}>
      Open model
    </button>
  );
}

function ProposedGraph({ paths, proposal }: { paths: readonly string[]; proposal: Proposal }): ReactElement {
  const { steps, doubts, context, contexts } = proposal;
  return (
    <div ref={bringIntoView} className="callout warning proposal" role="group" aria-label="Proposed graph">
      <strong>The file does not fully describe its model. Is this the graph?</strong>
      <ol>
        {steps.map((step, i) => (
          <li key={i}>{step}</li>
        ))}
      </ol>
      {doubts.map((doubt) => (
        <p key={doubt} className="muted">
          {doubt}
        </p>
      ))}
      <label className="option">
        Frames on each side
        <Select
          value={context}
          choices={contexts}
          onChange={(frames) => openModel(paths, { context: frames })}
        />
      </label>
      <button type="button" onClick={() => openModel(paths, { context, acceptGraph: true })}>
        Use this graph
      </button>
    </div>
  );
}

function bringIntoView(element: HTMLElement | null): void {
  element?.scrollIntoView({ block: 'nearest' });
}
