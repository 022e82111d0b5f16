import { type ReactElement, useState } from 'react';
import { SET_NAMES } from '../../data/config.ts';
import { SelectRow } from '../controls/select.tsx';
import { useProject } from '../project/store.ts';
import { DownloadRow } from './download-row.tsx';

const OUTPUTS = new Map([
  ['posterior', 'Posteriors'],
  ['loglike', 'Log-likelihoods (posteriors over priors)'],
  ['scores', 'Scores before the softmax'],
]);
const FILES = {
  binary: { name: 'Kaldi archive', ending: '.ark' },
  text: { name: 'Kaldi archive, text', ending: '.ark.txt' },
  htk: { name: 'HTK files in a zip', ending: '.htk.zip' },
};
const FILE_KINDS = Object.keys(FILES) as (keyof typeof FILES)[];

export function ForwardForm({ outputs }: { outputs: readonly string[] }): ReactElement {
  const files = useProject(({ data }) => data.files);
  const sets = SET_NAMES.filter((name) =>
    files.some(({ role, set }) => role === 'features' && [name, 'all'].includes(set)),
  );
  const [set, setSet] = useState(sets.at(-1) ?? 'train');
  const [output, setOutput] = useState(outputs[0]);
  const [as, setAs] = useState(FILE_KINDS[0]);
  return (
    <>
      <p className="muted">
        Applies the model to every utterance of a set. Labels are not needed: to use other features, drop them
        on the page.
      </p>
      <SelectRow
        label="Features"
        value={set}
        choices={sets}
        nameOf={(name) => `The ${name} files`}
        onChange={setSet}
      />
      <SelectRow
        label="Output"
        value={output}
        choices={outputs}
        nameOf={(id) => OUTPUTS.get(id) ?? `Layer ${id}`}
        onChange={setOutput}
      />
      <SelectRow
        label="File"
        value={as}
        choices={FILE_KINDS}
        nameOf={(kind) => FILES[kind].name}
        onChange={setAs}
      />
      <DownloadRow
        output={{ set, output, as }}
        suffix={`.${set}.${output}${FILES[as].ending}`}
        refusal={sets.length === 0 ? 'The project has no features. Drop some on the page.' : undefined}
      />
    </>
  );
}
