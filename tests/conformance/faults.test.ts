// Each case is a trait of files that users of other toolkits have reported. Its script says what is right.
import { execFile } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { promisify } from 'node:util';
import { test, vi } from 'vitest';
import { EXECUTABLE } from '../support/executable.ts';
import { conformance, shared } from '../support/shared.ts';

vi.setConfig({ maxConcurrency: 2 });

conformance('Ordinary files', () => {
  const folder = shared('data/faults/files');
  const cases = readdirSync(folder, { withFileTypes: true }).filter((entry) => entry.isDirectory());

  test.concurrent.for(cases.map(({ name }) => name))('%s', async (name, { expect }) => {
    const env = { ...process.env, NERV: `node ${EXECUTABLE}` };
    const failure = await promisify(execFile)('sh', [`${folder}/${name}/cmd.sh`], { env }).then(
      () => undefined,
      ({ message, stdout }) => `${message}\n${stdout}`,
    );
    expect(failure).toBeUndefined();
  });
});
