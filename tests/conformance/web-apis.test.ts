// Type-checks the page against a DOM library in which all that one of our browsers lacks, by MDN's tables, is optional.
import { spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { expect, it } from 'vitest';

const require = createRequire(import.meta.url);
const { api } = require('@mdn/browser-compat-data');
const OLDEST = { chrome: 137, firefox: 140, safari: 26 };
const ROOT = join(import.meta.dirname, '../..');
const FOLDER = join(ROOT, 'build/web-apis');

function isLacking(feature) {
  const has = (oldest) => (entry) =>
    parseFloat(String(entry.version_added).replace('≤', '')) <= oldest &&
    !['version_removed', 'flags', 'prefix', 'alternative_name'].some((key) => key in entry);
  const support = feature?.__compat?.support;
  return (
    support && Object.entries(OLDEST).some(([name, oldest]) => ![support[name]].flat().some(has(oldest)))
  );
}

/** The tables list a mixin's members under the interfaces that take it in. The page asks before it uses WebGPU. */
function withOptionalMembers(library) {
  const heirsOf = (name) =>
    [...library.matchAll(new RegExp(`^interface (\\w+).* extends .*\\b${name}\\b`, 'gm'))].map(
      ([, heir]) => heir,
    );
  const optional = (body, owners, suffix = '') =>
    body.replace(/^( {4}(?:readonly )?)(\w+|\[Symbol\.\w+\])(?=[:(<])/gm, (whole, _, member) => {
      const key = member.replace(/\[Symbol\.(\w+)\]/, '@@$1').replace(/^on(\w+)/, '$1_event') + suffix;
      const features = owners.flatMap((owner) => api[owner]?.[key] ?? []);
      return member !== 'gpu' && features.length > 0 && features.every(isLacking) ? `${whole}?` : whole;
    });
  return library
    .replace(/^interface (?!GPU)(\w+).*\{\n[^]*?^\}/gm, (body, name) =>
      optional(body, api[name] ? [name] : heirsOf(name)),
    )
    .replace(/^declare var (?!GPU)(\w+): \{\n[^]*?^\}/gm, (body, name) =>
      isLacking(api[name]) ? `${body} | undefined` : optional(body, [name], '_static'),
    )
    .replace(/^declare function (\w+).*/gm, (line, name) =>
      isLacking(api.Window[name] ?? api[name]) ? '' : line,
    );
}

it('the page uses no web API that Chrome, Firefox or Safari lacks, unless it asks first', () => {
  const compiler = dirname(
    require.resolve(`@typescript/typescript-${process.platform}-${process.arch}/package.json`),
  );
  const files = {
    'node_modules/@typescript/lib-dom/index.d.ts': withOptionalMembers(
      readFileSync(join(compiler, 'lib/lib.dom.d.ts'), 'utf8'),
    ),
    'fault.ts': 'for await (const chunk of new ReadableStream()) console.log(chunk);\nexport {};',
    'tsconfig.json': JSON.stringify({
      extends: '../../tsconfig.json',
      compilerOptions: { libReplacement: true },
      include: ['fault.ts', '../../src'],
      exclude: ['**/assembly', 'cli', 'node', 'library'].map((folder) => `../../src/${folder}`),
    }),
  };
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(FOLDER, name)), { recursive: true });
    writeFileSync(join(FOLDER, name), text);
  }
  const { stdout } = spawnSync('npx', ['tsc', '--pretty', 'false', '-p', FOLDER], {
    cwd: ROOT,
    encoding: 'utf8',
  });
  expect(stdout.split('\n').filter((line) => /^\S/.test(line))).toEqual([
    expect.stringContaining('fault.ts'),
  ]);
});
