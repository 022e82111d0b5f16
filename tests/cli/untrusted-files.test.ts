import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { zipSync } from 'fflate';
import { packTar } from 'modern-tar';
import { describe, expect, test } from 'vitest';
import { memorySource } from '../../src/base/bytes.ts';
import { gunzipByZlib } from '../../src/node/gunzip.ts';
import { gunzip } from '../../src/formats/gzip.ts';
import { encodeNpy } from '../../src/formats/tables/npy.ts';
import { archiveOf } from '../data/support.ts';
import { runData, temporary } from './data-support.ts';
import { runModel } from './model-support.ts';

const MB = 1 << 20;
const everythingIn = (path) => readdirSync(path(), { recursive: true }).sort();

describe('names in a file', () => {
  const keysFor = (path) => ['..', '../up', '..\\back', path('absolute'), '=1+1'];

  test.each(['htk', 'npy', 'csv', 'tsv'])(
    'copy-feats writes every key inside its %s folder',
    async (format) => {
      const path = temporary();
      writeFileSync(path('in.ark'), await archiveOf(keysFor(path).map((key) => [key, [[1, 2]]])));
      await runData('copy-feats', path('in.ark'), `${format}:${path('out')}`);
      expect(readdirSync(path()).sort()).toEqual(['in.ark', 'out']);
      expect(readdirSync(path('out'))).toHaveLength(5);
    },
  );

  test('forward does too, and its CSV holds nothing but numbers', async () => {
    const path = temporary();
    writeFileSync(path('in.ark'), await archiveOf(keysFor(path).map((key) => [key, [[1, 2]]])));
    writeFileSync(path('net'), '<Nnet> <AffineTransform> 2 2 [\n1 0\n0 1 ]\n[ 0 0 ] <Softmax> 2 2 </Nnet>');
    await runModel('forward', path('net'), path('in.ark'), `csv:${path('out')}`, '--backend', 'wasm');
    expect(readdirSync(path()).sort()).toEqual(['in.ark', 'net', 'out']);
    const tables = readdirSync(path('out')).map((name) => readFileSync(join(path('out'), name), 'utf8'));
    expect(tables).toEqual(Array(5).fill(expect.stringMatching(/^0\.2689\d*,0\.7310\d*\n$/)));
  });

  test('a name cannot steer the terminal, even in the commands that exit as Kaldi’s do', async () => {
    const path = temporary();
    writeFileSync(path('a\u001b[2J.ark'), 'x [\n1 2\n3 ]\n');
    writeFileSync(path('ali'), 'x 0 0\n');
    writeFileSync(path('weights'), 'x [ 1 1 ]\n');
    const args = ['a\u001b[2J.ark', 'ali', 'weights', 'egs.ark'].map((name) => path(name));
    const { status, log } = await runData('get-weighted-egs', ...args);
    expect(status).not.toBe(0);
    expect(log).toContain('a\ufffd[2J.ark');
    expect(log).not.toContain('\u001b');
  });

  const npy = encodeNpy({ rows: 1, cols: 2, data: Float32Array.of(1, 2) });
  const packers = {
    zip: (names) => zipSync(Object.fromEntries(names.map((name) => [name, npy]))),
    tar: (names) => packTar(names.map((name) => ({ header: { name, size: npy.length }, body: npy }))),
  };

  test.each(['zip', 'tar'])('members of a %s are never written under their own paths', async (kind) => {
    const path = temporary();
    writeFileSync(path(kind), await packers[kind](['../up.npy', path('absolute.npy'), '..\\back.npy']));
    await runData('copy-feats', path(kind), `npy:${path('out')}`);
    expect(everythingIn(path)).toEqual(['out', 'out/absolute.npy', 'out/back.npy', 'out/up.npy', kind]);
  });
});

describe('a file that swells', () => {
  const zeros = gzipSync(new Uint8Array(16 * MB));

  test.each([undefined, gunzipByZlib])('is refused within the first 300 MB of its 16 GB', async (unpack) => {
    let unpacked = 0;
    const read = async () => {
      const bomb = memorySource('bomb.gz', Buffer.concat(Array(1024).fill(zeros)));
      for await (const bytes of gunzip(bomb, { gunzip: unpack })) unpacked += bytes.length;
    };
    await expect(read()).rejects.toThrow('bomb.gz unpacks to more than 300 times its size');
    expect(unpacked).toBeLessThan(300 * MB);
  });

  test('is refused by the directory of a zip, and leaves nothing behind', async () => {
    const path = temporary();
    const zip = Buffer.from(zipSync({ 'a.npy': new Uint8Array(100) }));
    zip.writeUInt32LE(4000 * MB, zip.indexOf('PK\x01\x02') + 24);
    writeFileSync(path('bomb.zip'), zip);
    await expect(runData('copy-feats', path('bomb.zip'), path('out.ark'))).rejects.toThrow(
      /300 times its size/,
    );
    expect(everythingIn(path)).toEqual(['bomb.zip']);
  });
});
