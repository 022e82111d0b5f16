import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readTranscripts } from '../../src/formats/transcripts/read.ts';
import { refusalOf } from '../data/support.ts';
import { sourceOf } from './support.ts';

const lines = (...rows) => `${rows.join('\n')}\n`;

test('whatever the text, every form gives it back', async () => {
  const word = fc.stringMatching(/^[a-zé字][a-z0-9'",;.!?é字-]{0,6}$/u);
  const texts = fc.array(
    fc.array(word, { minLength: 1, maxLength: 5 }).map((words) => `${words.join(' ')}.`),
    { minLength: 1 },
  );
  const quoted = (text) => `"${text.replaceAll('"', '""')}"`;
  const forms = fc.constantFrom(
    ['', (key, text) => `${key} ${text}`],
    ['', (key, text) => `${key}: ${text}`],
    ['', (key, text) => `${key}|x|${text}`],
    ['', (key, text) => `${key},${quoted(text)}`],
    ['path\tsentence', (key, text) => `${key}\t${text}`],
    ['text,id', (key, text) => `${quoted(text)},${key}`],
    ['', (id, text) => JSON.stringify({ id, text })],
  );
  const holds = async (own, [header, lineOf], end) => {
    const content = [header, ...own.map((text, i) => lineOf(`u${i}`, text))].join(end);
    expect(await readTranscripts(sourceOf(content))).toEqual(own.map((text, i) => ({ name: `u${i}`, text })));
  };
  await fc.assert(fc.asyncProperty(texts, forms, fc.constantFrom('\n', '\r\n', '\n\n'), holds), {
    seed: 1,
    numRuns: 300,
  });
});

test.each([
  [Buffer.from('a1 caf\xe9 noir\n', 'latin1'), /line 1: this is not UTF-8/],
  [lines('path,text', 'a.wav,one, two'), /line 2: expected 2 cells, with quotes/],
  [
    lines('{"audio_filepath": "a.wav", "text": "a"}', '{"audio_filepath": "b'),
    /line 2: expected one JSON object/,
  ],
  [lines('{"audio_filepath": "a.wav", "text": "a", "offset": "soon"}'), /line 1: expected a start/],
  [JSON.stringify({ id: 'r', sources: [{ type: 'command', source: 'curl x' }] }), /line 1: .*never run/],
])('a bad line is named (%#)', async (content, message) => {
  expect((await refusalOf(readTranscripts(sourceOf(content)))).message).toMatch(message);
});
