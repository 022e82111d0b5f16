import { execFileSync } from 'node:child_process';
import { dirname, join } from 'node:path';
import { readFileSync, writeFileSync } from 'node:fs';
import { unzipSync } from 'fflate';
import { memorySource } from '../src/base/bytes.ts';
import { EXPORT_FORMATS } from '../src/exchange/export.ts';
import { readModel } from '../src/exchange/nerv-model.ts';
import { downloaded, expect, exported, test } from './support/test.ts';
import { BUILD, fixture, inspect, trainBriefly } from './support/views.ts';

const EXECUTABLE = join(BUILD, 'cli/main.js');
const cli = (...words) => execFileSync(process.execPath, [EXECUTABLE, ...words], { stdio: 'pipe' });
const numbersIn = (text) => String(text).split(/\s+/).filter(Boolean).map(Number).filter(Number.isFinite);

function expectAlike(ours, theirs) {
  expect(ours).toHaveLength(theirs.length);
  expect(theirs.length).toBeGreaterThan(100);
  expect(ours.reduce((worst, value, i) => Math.max(worst, Math.abs(value - theirs[i])), 0)).toBeLessThan(
    1e-4,
  );
}

async function openExport(studio, part) {
  await studio.button('More exports').click();
  await studio.page.getByRole('radio', { name: part, exact: true }).check();
}

test('every format is offered, .nerv first, and a model of ours reopens as it was', async ({
  studio,
  page,
}) => {
  await studio.open();
  await trainBriefly(studio);
  const accuracy = await studio.figure('cvAccuracy');
  const first = await exported(studio);
  await openExport(studio, 'Model');
  const formats = page.getByRole('radiogroup', { name: 'Format' });
  await expect(formats.getByRole('radio').first()).toBeChecked();
  await expect(formats.locator('code').first()).toHaveText('.nerv');
  const choose = (ending) => formats.getByText(ending, { exact: true }).click();
  const files = {};
  for (const { ending, write } of EXPORT_FORMATS.filter((format) => format.ending !== '.zip')) {
    await choose(ending);
    const { name, bytes } = (files[ending] = await downloaded(studio));
    const parts = [];
    await write({ write: async (part) => void parts.push(part.slice()) }, first.model);
    expect([name, bytes.equals(Buffer.concat(parts))]).toEqual([`Demo${ending}`, true]);
  }
  await choose('.zip');
  const web = unzipSync((await downloaded(studio)).bytes);
  expect(files['.safetensors'].bytes.equals(web['model.safetensors'])).toBe(true);
  await choose('.recipe.zip');
  await inspect(page, 'formats', 'dialog');
  const recipe = unzipSync((await downloaded(studio)).bytes);
  expect(Object.keys(recipe)).toEqual(['Demo.lua', 'Demo_params.nerv', 'Demo.conf', 'Demo.dict']);
  await page.keyboard.press('Escape');

  for (const ending of ['.nerv', '.safetensors']) {
    await studio.drop(files[ending].path);
    await expect(page.getByTestId('start')).toHaveAttribute('title', new RegExp(`Demo\\${ending}`));
    expect((await exported(studio)).bytes.equals(first.bytes)).toBe(true);
  }
  await studio.tab('Results');
  await expect(page.getByTestId('result-accuracy')).toHaveText(`${accuracy.toFixed(2)} %`);
  await studio.tab('Curves');
  await studio.set('Epochs', 1);
  await studio.train();
  expect(await studio.figure('trainAccuracy')).toBeGreaterThan(accuracy - 5);
});

for (const [names, reference] of [
  [['net.nnet', 'transform.nnet'], 'net.posterior.ark'],
  [['nnet2.mdl'], 'nnet2.posterior.ark'],
]) {
  test(`${names.join(' with ')} gives Kaldi's posteriors for dropped features`, async ({ studio, page }) => {
    await studio.open();
    await studio.drop(...names.map((name) => fixture(`models/${name}`)));
    await expect(studio.button('Keep only the graph')).toBeVisible();
    await studio.drop(fixture('kaldi/feats.ark'));
    await expect(page.getByRole('listitem', { name: '2/feats.ark' })).toBeVisible();
    await openExport(studio, 'Forward pass');
    await studio.field('File').selectOption('text');
    const ours = await downloaded(studio);
    expectAlike(
      numbersIn(ours.bytes),
      numbersIn(cli('copy-feats', `ark:${fixture(`models/${reference}`)}`, 'ark,t:-')),
    );
    await inspect(page, 'forward', 'dialog');

    await studio.field('File').selectOption('htk');
    const zip = await downloaded(studio);
    expectAlike(
      numbersIn(cli('copy-feats', zip.path, 'ark,t:-')).sort((a, b) => a - b),
      numbersIn(ours.bytes).sort((a, b) => a - b),
    );
  });
}

for (const [ending, output] of [
  ['.tnet', 'affine0'],
  ['.nerv', 'loglike'],
]) {
  test(`a ${ending} model gives the command line's ${output} output`, async ({ studio, page }, info) => {
    const [run, model] = [info.outputPath('run'), info.outputPath(`net${ending}`)];
    const features = join(BUILD, 'page/demo/cv/feats.ark');
    cli('train', '--out', run, '--hidden', '8', '--epochs', '1', '--backend', 'wasm');
    cli('convert', run, model);
    await studio.open();
    await studio.drop(model);
    await expect(studio.button('Keep only the graph')).toBeVisible();
    await studio.drop(features);
    await expect(page.getByRole('listitem', { name: '2/feats.ark' })).toBeVisible();
    await openExport(studio, 'Forward pass');
    await studio.field('Output').selectOption(output);
    await studio.field('File').selectOption('text');
    const { bytes } = await downloaded(studio);
    const expected = info.outputPath('expected.txt');
    cli('forward', model, features, `ark,t:${expected}`, '--output', output, '--backend', 'wasm');
    expectAlike(numbersIn(bytes), numbersIn(readFileSync(expected)));
  });
}

test('a model with no priors gives log-likelihoods once it has class counts', async ({
  studio,
  page,
}, info) => {
  const [model, transform, features] = ['models/net.nnet', 'models/transform.nnet', 'kaldi/feats.ark'].map(
    fixture,
  );
  await studio.open();
  await studio.drop(model, transform);
  await expect(studio.button('Keep only the graph')).toBeVisible();
  await studio.drop(features);
  await expect(page.getByRole('listitem', { name: '2/feats.ark' })).toBeVisible();
  await openExport(studio, 'Forward pass');
  await studio.field('Output').selectOption('loglike');
  await studio.field('File').selectOption('text');
  await expect(studio.button('Download')).toBeDisabled();

  writeFileSync(info.outputPath('short.counts'), '[ 1 2 ]\n');
  await studio.pick('Choose class counts', info.outputPath('short.counts'));
  await studio.button('Download').click();
  await expect(page.getByRole('dialog').getByRole('alert')).toContainText('short.counts has 2 counts');
  await studio.pick('Choose class counts', fixture('models/counts.txt'));
  const kaldis = cli('copy-feats', `ark:${fixture('models/net.loglike.ark')}`, 'ark,t:-');
  expectAlike(numbersIn((await downloaded(studio)).bytes), numbersIn(kaldis));
});

test("NERV's own files get a proposed graph, which the user confirms", async ({ studio, page }) => {
  await studio.open();
  await studio.drop(fixture('nerv/random/final.nerv'), fixture('nerv/random/transform.nerv'));
  await expect(page.getByRole('group', { name: 'Proposed graph' })).toContainText('affine2');
  await expect(studio.button('Export .nerv')).toBeDisabled();
  const context = page.getByRole('combobox', { name: 'Frames on each side' });
  await context.selectOption('2');
  await expect(context).toHaveValue('2');
  await inspect(page, 'proposal', '.data-panel');
  await studio.button('Use this graph').click();
  await expect(page.getByTestId('totals')).toContainText('2,069');
  expect((await exported(studio)).model.streams).toEqual([{ name: 'main', width: 12 }]);
});

test('a network with no output layer gets one, and the formats that lack its layers say so', async ({
  studio,
  page,
}, info) => {
  const stack = info.outputPath('stack.nerv');
  cli('convert', fixture('models/lstm.nnet'), stack, '--cut-at', 'lstm1');
  await studio.open();
  await studio.useBackend('wasm');
  await studio.drop(stack);
  await expect(studio.button('Keep only the graph')).toBeVisible();
  await studio.drop(fixture('kaldi/feats.ark'), fixture('kaldi/pdfs.ark'));
  await expect(page.getByRole('listitem', { name: '2/feats.ark' })).toBeVisible();
  await studio.set('Epochs', 2);
  await studio.train();
  await inspect(page, 'output-layer', '.data-panel');
  const { parameters } = (await exported(studio)).model;
  const before = await readModel([memorySource('stack', readFileSync(stack))]);
  expect(parameters.get('output_affine_ltp').rows).toBe(4);
  expect(parameters.get('lstm0_ltp').data[0]).toBeCloseTo(before.parameters.get('lstm0_ltp').data[0], 2);

  await openExport(studio, 'Model');
  await page.getByRole('radiogroup', { name: 'Format' }).getByText('.tnet', { exact: true }).click();
  await expect(page.getByRole('dialog')).toContainText('TNet cannot hold layer "lstm0"');
  await expect(studio.button('Download')).toBeDisabled();
  await inspect(page, 'refused-format', 'dialog');
});

test('a damaged model is refused by name, and the project stays', async ({ studio, page }, info) => {
  await studio.open();
  const totals = await page.getByTestId('totals').innerText();
  writeFileSync(info.outputPath('cut.nnet'), readFileSync(fixture('models/net.nnet')).subarray(0, 300));
  await studio.drop(info.outputPath('cut.nnet'));
  await expect(page.getByRole('alert')).toContainText('cut.nnet');
  expect(await studio.checked()).toBe('ready');
  await expect(page.getByTestId('totals')).toHaveText(totals, { useInnerText: true });
});

test('the command line repeats the run, whatever the project is called', async ({ studio, page }) => {
  await studio.open();
  await studio.set('Project name', `-it's $HOME; a "b"`);
  await studio.useBackend('wasm');
  await trainBriefly(studio);
  const { model } = await exported(studio);
  await openExport(studio, 'Command line');
  await inspect(page, 'command', 'dialog');
  const cwd = dirname((await downloaded(studio, 'Save the settings')).path);
  const command = await page.getByTestId('command').innerText();
  const script = command.replace(/^nerv-studio/, '"$0" "$1"');
  execFileSync('sh', ['-c', script, process.execPath, EXECUTABLE], { cwd, stdio: 'pipe' });
  const files = ['final', 'transform'].map((name) =>
    readFileSync(`${cwd}/-it's $HOME; a _b_-run/${name}.nerv`),
  );
  const again = await readModel(files.map((bytes) => memorySource('run', bytes)));
  expect(again.parameters).toEqual(model.parameters);
});
