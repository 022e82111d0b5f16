// Installs the package outside the checkout, from `npm pack` or with the argument `git` from a git URL, and uses it.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  copyFileSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { isBuiltin } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { inPlainPage } from './plain-page.ts';
import { whistled, writeWhistles } from './whistles.ts';

const ROOT = join(import.meta.dirname, '..');
const STRICT = ['--strict', '--skipLibCheck', 'false', '--module', 'nodenext', '--target', 'es2023'];
const fromGit = process.argv[2] === 'git';
const folder = mkdtempSync(join(tmpdir(), 'nerv-studio-package-'));
const installed = join(folder, 'node_modules/nerv-studio');
const executable = join(folder, 'node_modules/.bin/nerv-studio');

function run(program: string, args: string[], cwd = folder): string {
  return execFileSync(program, args, { cwd, encoding: 'utf8', stdio: 'pipe' });
}

function install(): void {
  writeFileSync(join(folder, 'package.json'), '{ "type": "module" }');
  const source = fromGit
    ? [`git+${pathToFileURL(ROOT)}`]
    : ['--omit=optional', `./${run('npm', ['pack', '--silent', '--pack-destination', folder], ROOT).trim()}`];
  run('npm', ['install', '--prefer-offline', '--no-audit', '--no-fund', ...source]);
  assert.equal(existsSync(join(folder, 'node_modules/webgpu')), fromGit);
}

function dependenciesAreWhatIsImported(): void {
  const code = ['dist/cli', 'dist/library']
    .flatMap((part) =>
      readdirSync(join(installed, part), { recursive: true }).map((name) => `${part}/${name}`),
    )
    .filter((path) => path.endsWith('.js'))
    .map((path) => readFileSync(join(installed, path), 'utf8'));
  const imports = code
    .join('\n')
    .matchAll(/(?:^import (?:.* from )?|\bimport\()"(?!\.)((?:@[^/]+\/)?[^/"]+)/gm);
  const { dependencies, optionalDependencies } = JSON.parse(
    readFileSync(join(installed, 'package.json'), 'utf8'),
  );
  assert.deepEqual(
    new Set(Array.from(imports, ([, name]) => name).filter((name) => !isBuiltin(name))),
    new Set(Object.keys({ ...dependencies, ...optionalDependencies })),
  );
}

async function servesTheStudio(): Promise<void> {
  const server = spawn(executable, ['serve', '--port', '0', '--no-open'], {
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  try {
    const [url] = /http:\S+/.exec(String(await once(server.stdout, 'data')))!;
    const [, script] = /<script [^>]*src="([^"]+)"/.exec(await (await fetch(url)).text())!;
    for (const path of [script, 'demo/cv/feats.ark'])
      assert.equal((await fetch(new URL(path, url))).status, 200);
  } finally {
    server.kill();
  }
}

function trainsTheDemo(): void {
  run(executable, ['train', '--out', 'run', '--hidden', '16', '--epochs', '1']);
  assert.ok(JSON.parse(readFileSync(join(folder, 'run/metrics.jsonl'), 'utf8')).cvAccuracy > 0.4);
}

function theManualsExampleCompilesAndRuns(): void {
  const [, example] = /```ts\n(.*?)```/s.exec(readFileSync(join(ROOT, 'docs/library.md'), 'utf8'))!;
  // Declarations that did not resolve would be `any`, and let this line through.
  const misuse = '// @ts-expect-error\nconst width: string = model.classes.count;';
  writeFileSync(join(folder, 'example.ts'), `${example}\n${misuse}\n`);
  run(join(ROOT, 'node_modules/.bin/tsc'), [...STRICT, 'example.ts']);
  copyFileSync(join(ROOT, 'public/demo/cv/feats.ark'), join(folder, 'feats.ark'));
  const printed = run(process.execPath, ['example.js']);
  assert.match(printed, /^Epoch 2: cv accuracy 0\.[4-9]/m);
  assert.match(printed, /^affine0_ltp is \d+ by 32$/m);
  assert.equal(printed.match(/ has \d+ frames$/gm)?.length, 49);
}

function exportsOnlyWhatIsDocumented(): void {
  for (const [entry, page] of [
    ['nerv-studio', 'library'],
    ['nerv-studio/runtime', 'runtime'],
  ]) {
    const manual = readFileSync(join(ROOT, `docs/${page}.md`), 'utf8');
    const names = run(process.execPath, [
      '-e',
      `import('${entry}').then((all) => console.log(...Object.keys(all)))`,
    ]);
    for (const name of names.trim().split(' '))
      assert.ok(new RegExp(`\`${name}[\`(]`).test(manual), `docs/${page}.md lacks ${name}`);
  }
}

/** It has the model in a page, a worker and Node, each as a user would write it. */
const APP = {
  'index.html': '<!doctype html><body><script type="module" src="main.ts"></script></body>',
  'main.ts': `import { type Detection, loadModel } from 'nerv-studio/runtime';
    const show = (text: string) => document.body.append(Object.assign(document.createElement('p'), { textContent: text }));
    new Worker(new URL('./worker.ts', import.meta.url), { type: 'module' }).onmessage = ({ data }) => show(\`worker: \${data}\`);
    const model = await loadModel('model.safetensors');
    // @ts-expect-error
    const wrong: number = model.task;
    await model.listen({ onDetection: ({ label }: Detection) => show(\`microphone: \${label}\`) });`,
  'worker.ts': `import { loadModel } from 'nerv-studio/runtime';
    loadModel('/model.safetensors').then(async (model) => postMessage((await model.detect('/said.wav')).map(({ label }) => label).join(' ')));`,
  'in-node.js': `import { loadModel } from 'nerv-studio/runtime';
    const model = await loadModel('keywords');
    console.log(...(await model.detect('public/said.wav')).map(({ label }) => label));`,
};

async function theRuntimeDetectsWords(): Promise<void> {
  writeWhistles(join(folder, 'words'));
  run(executable, [
    'train',
    'keywords',
    '--data',
    'words',
    '--out',
    'keywords',
    '--hidden',
    '32,32',
    '--backend',
    'wasm',
  ]);
  mkdirSync(join(folder, 'public'));
  run(executable, ['convert', 'keywords', 'public/model.safetensors']);
  const said = join(folder, 'public/said.wav');
  writeFileSync(said, whistled(['up', 'down', 'up'], 0.5));
  for (const [name, text] of Object.entries(APP)) writeFileSync(join(folder, name), text);
  assert.equal(run(process.execPath, ['in-node.js']), 'up down up\n');
  run(join(ROOT, 'node_modules/.bin/tsc'), [...STRICT, '--noEmit', 'main.ts']);
  run(join(ROOT, 'node_modules/.bin/vite'), ['build']);
  await inPlainPage(join(folder, 'dist'), said, async (page) => {
    assert.equal(await page.evaluate('crossOriginIsolated'), false);
    for (const text of ['worker: up down up', 'microphone: up', 'microphone: down'])
      await page.getByText(text, { exact: true }).first().waitFor();
  });
}

try {
  for (const check of [
    install,
    dependenciesAreWhatIsImported,
    servesTheStudio,
    trainsTheDemo,
    theManualsExampleCompilesAndRuns,
    exportsOnlyWhatIsDocumented,
    theRuntimeDetectsWords,
  ]) {
    await check();
    console.log(`ok ${check.name}`);
  }
} finally {
  rmSync(folder, { recursive: true });
}
