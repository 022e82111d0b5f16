import { type ReactElement, type ReactNode, useLayoutEffect, useRef, useState } from 'react';
import { type BlockName, BLOCKS } from '../../../network/blocks.ts';
import type { LayerDescription } from '../../../network/definition.ts';
import { LAYERS, PLAIN_LAYERS, type PlainType } from '../../../network/layers/index.ts';
import { Select } from '../../controls/select.tsx';
import { tryEdit } from '../history.ts';
import { addBlock, copyFinder } from '../model/blocks.ts';
import { add, connect, type Site, wouldLoop } from '../model/edits.ts';
import { ownersOf, type Parts } from '../model/parts.ts';
import type { Box } from '../model/view.ts';
import { ask, type NamedSite, reveal, useAnalysis, useEditor, useLevel } from '../store.ts';
import { type Choice, Picker } from './picker.tsx';
import { Shortcuts } from './shortcuts.tsx';

const HEADINGS: Record<LayerDescription['group'], string> = {
  trained: 'Trained',
  time: 'Along time',
  activation: 'Activations',
  structure: 'Structure',
  normalisation: 'Normalisation',
  transform: 'Global transform',
  input: 'Inputs',
  criterion: 'Criteria',
  output: 'Outputs',
};

/** Where nothing tells a new block its width. */
const BLOCK_WIDTH = 256;

const close = (): void => ask(undefined);

export function Prompts(): ReactElement | null {
  const prompt = useEditor((editor) => editor.prompt);
  if (!prompt) return null;
  if (prompt.kind === 'shortcuts') return <Shortcuts onClose={close} />;
  return (
    <Popup>
      {prompt.kind === 'add' && <Palette sites={prompt.sites} />}
      {prompt.kind === 'connect' && <Targets from={prompt.from} />}
      {prompt.kind === 'find' && <Finder />}
    </Popup>
  );
}

/** Closing it, rather than only removing it, gives the focus back. */
function Popup({ children }: { children: ReactNode }): ReactElement {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const element = dialog.current!;
    element.showModal();
    return () => element.close();
  }, []);
  return (
    <dialog ref={dialog} className="dialog picker" aria-label="Choose" closedby="any" onCancel={close}>
      {children}
    </dialog>
  );
}

function Palette({ sites }: { sites: readonly NamedSite[] }): ReactElement {
  const [site, setSite] = useState(0);
  const types = Object.keys(PLAIN_LAYERS) as PlainType[];
  const { layers } = useAnalysis();
  const widthAt = (parts: Parts, { source = '', owner }: Site): number =>
    layers.get(copyFinder(parts, owner)(source))?.width ?? BLOCK_WIDTH;
  const blocks = Object.entries(BLOCKS).map(([name, { title, help }]) => ({
    title,
    help,
    heading: 'Blocks',
    choose: () =>
      tryEdit((parts) => addBlock(parts, name as BlockName, sites[site], widthAt(parts, sites[site]))),
  }));
  const choices = Object.entries(HEADINGS).flatMap(([group, heading]) =>
    types
      .filter((type) => LAYERS[type].group === group)
      .map((type) => ({
        title: LAYERS[type].title,
        help: LAYERS[type].help,
        heading,
        choose: () => tryEdit((parts) => add(parts, type, sites[site])),
      })),
  );
  const afterTime = choices.findLastIndex(({ heading }) => heading === HEADINGS.time) + 1;
  return (
    <Picker label="Add a layer" choices={choices.toSpliced(afterTime, 0, ...blocks)} onChosen={close}>
      <Select
        aria-label="Where"
        value={site}
        choices={[...sites.keys()]}
        nameOf={(i) => sites[i].name}
        onChange={setSite}
      />
    </Picker>
  );
}

/** The ports that the box can feed, the free ones first. */
function Targets({ from }: { from: Box }): ReactElement {
  const { parts, boxes } = useLevel();
  const links = boxes
    .filter((box) => box !== from)
    .flatMap((box) => box.inlets.flatMap((inlet) => from.outlets.map((source) => ({ box, inlet, source }))))
    .filter(({ inlet, source }) => inlet.signal !== source && !wouldLoop(parts, source, inlet.readers))
    .sort((a, b) => Number(a.inlet.signal !== '') - Number(b.inlet.signal !== ''));
  const choices = links.map(({ box, inlet, source }): Choice => ({
    title: box.id,
    note: from.outlets.length > 1 ? `${inlet.name}, from ${source}` : inlet.name,
    heading: inlet.signal ? 'Ports in use' : 'Free ports',
    help: `${source} will feed ${box.id}${inlet.signal && `, in place of ${inlet.signal}`}.`,
    choose: () => tryEdit((present) => connect(present, source, inlet.readers)),
  }));
  return <Picker label={`Connect ${from.id} to`} choices={choices} onChosen={close} />;
}

function Finder(): ReactElement {
  const { parts } = useLevel();
  const nested = parts.filter(({ type }) => type === 'graph');
  const choices = parts.map(({ id, type, owner }): Choice => ({
    title: id,
    note: LAYERS[type].title,
    help: owner && `In ${[...ownersOf(nested, owner), owner].join(' › ')}`,
    choose: () => reveal([id]),
  }));
  return <Picker label="Find a layer" choices={choices} onChosen={close} />;
}
