// The plan through the built executable and the library, and what a model's record keeps.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect, test } from 'vitest';
import { check, createProject, train } from '../../src/library/index.ts';
import { archiveOf, refusalOf } from '../data/support.ts';
import { toneOf } from '../sources/support.ts';
import { nervStudio } from '../support/executable.ts';
import { temporary } from './data-support.ts';

const QUICK = ['--epochs', '1', '--backend', 'wasm', '--threads', '1'];

function write(at, contents) {
  for (const [path, content] of Object.entries(contents)) {
    mkdirSync(dirname(at(path)), { recursive: true });
    writeFileSync(at(path), content);
  }
}

test('a model keeps its front end on data that has statistics, and a flag cannot change it', async () => {
  const at = temporary();
  const keys = Array.from({ length: 10 }, (_, i) => `u${i}`);
  write(at, {
    'd/f.ark': await archiveOf(keys.map((key, i) => [key, [[50 + i], [51 - i], [49]]])),
    'd/ali': keys.map((key) => `${key} 0 1 0\n`).join(''),
  });
  const run = (...args) => nervStudio(['train', ...args, ...QUICK]);
  expect((await run('--out', at('m'), '--data', at('d'), '--hidden', '2')).status).toBe(0);
  write(at, { 'd/cmvn.txt': '[ 500 10\n 25100 0 ]\n', 'fbank.conf': '--num-mel-bins=40\n' });

  const kept = await run(at('m'), '--out', at('f'), '--data', at('d'));
  expect(kept.stderr).toMatch(/not used .*cmvn.txt.*the model was trained without them/);
  const { frontEnd, data } = JSON.parse(readFileSync(at('f/project.json'), 'utf8'));
  expect([frontEnd.cmvn, data.files.find(({ role }) => role === 'ignored').reason]).toEqual([
    'none',
    expect.stringMatching(/without them/),
  ]);

  const named = [at('m'), '--out', at('g'), '--feats', at('d/f.ark'), '--labels', at('d/ali')];
  for (const [flags, message] of [
    [['--cmvn', at('d/cmvn.txt')], /“CMVN” \(--cmvn, --norm-vars\) is not as it was/],
    [['--feature-config', at('fbank.conf')], /\(--feature-config\) cannot apply: there are no recordings/],
    [['--stream', `pitch=${at('d/f.ark')}`], /no input "pitch"/],
  ]) {
    expect(await run(...named, ...flags)).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(message),
    });
  }
});

test('the library says how to answer a question, and gives the plan and the findings', async () => {
  const at = temporary();
  const names = ['a_1', 'a_2', 'a_3', 'b_4', 'b_5', 'b_6'];
  write(at, Object.fromEntries(names.map((name, i) => [`d/${name}.wav`, toneOf(300 + 50 * i)])));
  write(at, { 'd/c_7.aiff': 'FORM\0\0\0\0AIFF' });
  const { questions, message } = await refusalOf(createProject({ data: [at('d')] }));
  const answers = { [questions[0].id]: 'yes' };
  expect(message).toContain(`answers: ${JSON.stringify(answers)}`);

  const project = await createProject({ data: [at('d')], answers, hidden: [2] });
  expect((await refusalOf(check(project))).message).toContain('frontEnd: {"labelFrom":"name:1"}');
  project.frontEnd.labelFrom = 'name:1';
  project.schedule.epochs = 1;
  const heard = [];
  const { plan, report } = await train(project, {
    backend: 'wasm',
    threads: 1,
    onCheck: (own) => heard.push(own),
  });
  expect(heard).toEqual([{ plan, report }]);
  expect(plan.files.map(({ role }) => role)).toEqual(['features', 'ignored']);
  expect([plan.decisions[0].answer, report.classes.names]).toEqual(['name:1', ['_unknown_', 'a', 'b']]);
});
