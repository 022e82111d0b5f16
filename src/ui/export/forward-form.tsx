import { type ReactElement, useState } from 'react';
import { SET_NAMES } from '../../data/config.ts';
import type { Choices } from '../../worker/models/choices.ts';
import { FileButton } from '../controls/file-button.tsx';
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

export function ForwardForm({ outputs, hasPriors }: Choices): ReactElement {
  const files = useProject(({ data }) => data.files);
  const sets = SET_NAMES.filter((name) =>
    files.some(({ role, set }) => role === 'features' && [name, 'all'].includes(set)),
  );
  const [set, setSet] = useState(sets.at(-1) ?? 'train');
  const [output, setOutput] = useState(outputs[0]);
  const [as, setAs] = useState(FILE_KINDS[0]);
  const [counts, setCounts] = useState<File>();
  const needsCounts = output === 'loglike' && !hasPriors;
  const refusal = sets.length === 0 ? 'The project has no features. Drop some on the page.' : undefined;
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
      {needsCounts && <CountsRow file={counts} onPick={setCounts} />}
      <DownloadRow
        key={counts?.name}
        disabled={needsCounts && !counts}
        output={{ set, output, as, classCounts: needsCounts ? counts : undefined }}
        suffix={`.${set}.${output}${FILES[as].ending}`}
        refusal={refusal}
      />
    </>
  );
}

function CountsRow({ file, onPick }: { file?: File; onPick(file: File): void }): ReactElement {
  return (
    <div className="callout">
      <p>The model has no priors. Give the counts of its training labels, as analyze-counts writes them.</p>
      <FileButton takes="file" onPick={([picked]) => onPick(picked)}>
        Choose class counts
      </FileButton>
      {file && <strong>{file.name}</strong>}
    </div>
  );
}
