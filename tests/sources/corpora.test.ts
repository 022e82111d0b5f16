// Corpora as they come: each is dropped whole, and needs no answer unless it has two readings.
import { gzipSync } from 'fflate';
import { describe, expect, test } from 'vitest';
import { isOpen } from '../../src/data/plan/plan.ts';
import { matricesOf, memoryHost, open, refusalOf } from '../data/support.ts';
import { cross, drop, labelsOf, opened, takes } from './support.ts';

const spoken = (paths, seconds = 0.5) => takes(paths, { seconds });
const lines = (...rows) => `${rows.join('\n')}\n`;
const jsonl = (...rows) => lines(...rows.map((row) => JSON.stringify(row)));
const gz = (text) => gzipSync(Buffer.from(text));
const TEXT = { frontEnd: { text: {} } };

/** Each utterance of a set as its key, its speaker if it has one, and its words. */
const said = (corpus) =>
  Array.from({ length: corpus.utterances }, (_, i) =>
    [corpus.keyOf(i), corpus.speakerOf(i), corpus.wordsOf(i).join(' ')].filter(Boolean).join(': '),
  );

async function transcribed(contents, options?) {
  const found = await drop(contents, options);
  expect([found.questions.filter(isOpen), found.task]).toEqual([[], 'transcripts']);
  const dataset = await found.open();
  expect(dataset.plan.task).toBe('transcripts');
  return { ...found, ...dataset };
}

function gridOf(tiers) {
  const body = Object.entries(tiers).flatMap(([name, intervals]) => [
    `"IntervalTier"\n"${name}"\n0\n40\n${intervals.length}`,
    ...intervals.map(([start, end, text]) => `${start}\n${end}\n"${text}"`),
  ]);
  const head = 'File type = "ooTextFile"\nObject class = "TextGrid"\n\n0\n40\n<exists>';
  return lines(head, Object.keys(tiers).length, ...body);
}

describe('a Kaldi folder', () => {
  const folder = {
    ...spoken(['d/audio/a.wav'], 1),
    'd/wav.scp': 'a audio/a.wav\n',
    'd/segments': lines('a-1 a 0 0.5', 'a-2 a 0.5 1'),
    'd/utt2spk': lines('a-1 ann', 'a-2 bob'),
    'd/text': lines('a-1 [noise] No, 3.5!', 'a-2 Ça va'),
  };
  const lexicon = lines('no N O', '3 T', '5 F', 'ça S A', 'va V A');

  test('is read with its segments, and its text may have anything in it', async () => {
    const { train } = await transcribed(folder);
    expect(said(train)).toEqual([expect.stringMatching(/^a-1: ann: no 3.5$/), 'a-2: bob: ça va']);
  });

  test('with a word for each recording is keywords, unless a recogniser is asked for', async () => {
    const words = { ...folder, 'd/text': lines('a-1 yes', 'a-2 no') };
    const { plan, classes } = await opened(words);
    expect([plan.task, classes.names]).toEqual(['keywords', ['no', 'yes']]);
    expect(said((await transcribed(words, { task: 'transcripts' })).train)).toEqual([
      'a-1: ann: yes',
      'a-2: bob: no',
    ]);
  });

  test('points a network for frames to the recogniser', async () => {
    expect((await refusalOf(opened(folder, { task: 'frames' }))).message).toMatch(
      /d\/text.*"recogniser".*"align"/,
    );
  });

  test('offers the lexicon that lies in it, and uses one that is chosen or given on its own', async () => {
    const contents = {
      ...folder,
      'd/words.dic': lexicon,
      'd/lm.arpa': '\\data\\\nngram 1=1\n\n\\1-grams:\n-1 no\n\\end\\\n',
    };
    const unused = await transcribed(contents);
    expect([unused.vocabulary.units, unused.reasons['d/words.dic']]).toEqual([
      'letters',
      expect.stringMatching(/on its own/),
    ]);
    expect(unused.questions.map(({ id, answer }) => `${id}=${answer}`)).toEqual([
      'lexicon=none',
      'language-model=none',
    ]);
    for (const options of [{ answers: { lexicon: 'd/words.dic' } }, { paths: ['d', 'd/words.dic'] }])
      expect((await drop(contents, options)).used['d/words.dic']).toBe('all lexicon');
  });
});

test('LibriSpeech', async () => {
  const chapter = (set, speaker, id) => ({
    ...spoken(cross(`L/${set}/${speaker}/${id}/${speaker}-${id}-000*.wav`, [0, 1])),
    [`L/${set}/${speaker}/${id}/${speaker}-${id}.trans.txt`]: lines(
      `${speaker}-${id}-0000 A B`,
      `${speaker}-${id}-0001 B'A`,
    ),
  });
  const { train, cv } = await transcribed({
    ...chapter('train-clean-100', 19, 198),
    ...chapter('train-other-500', 26, 495),
    ...chapter('dev-clean', 84, 121),
    'L/README.TXT': 'It is a corpus of read speech.',
    'L/SPEAKERS.TXT': lines(';ID |SEX| SUBSET', '19   | F | train-clean-100  | 25.19 | Kara S'),
  });
  expect(said(train)).toEqual([
    '19-198-0000: 19: A B',
    "19-198-0001: 19: B'A",
    '26-495-0000: 26: A B',
    "26-495-0001: 26: B'A",
  ]);
  expect(cv.utterances).toBe(2);
});

describe('Common Voice', () => {
  const SENTENCES = ['"No, she said', 'Yes" he said.', 'Who is he?', 'She is.', 'Not he.'];
  const table = (...rows) =>
    lines(
      'client_id\tpath\tsentence_id\tsentence\tup_votes\tage',
      ...rows.map((i) => `c${i}\tv_${i}.wav\t9f\t${SENTENCES[i]}\t2\t`),
    );
  const corpus = {
    ...spoken(cross('cv/clips/v_*.wav', [0, 1, 2, 3, 4])),
    'cv/validated.tsv': table(0, 1, 2, 3),
    'cv/other.tsv': table(4),
    'cv/invalidated.tsv': table(),
    'cv/clip_durations.tsv': lines('clip\tduration[ms]', 'v_0.wav\t500', 'v_1.wav\t500'),
  };
  const sets = { 'cv/train.tsv': table(0, 1), 'cv/dev.tsv': table(2), 'cv/test.tsv': table(3) };

  test('is read through its three sets, whose quotation marks need not close', async () => {
    const { used, train, cv } = await transcribed({ ...corpus, ...sets });
    expect(used).toEqual({
      'cv/train.tsv': 'train features',
      'cv/dev.tsv': 'cv features',
      'cv/test.tsv': 'test features',
    });
    expect([said(train), said(cv)]).toEqual([
      ['v_0: c0: no she said', 'v_1: c1: yes he said'],
      ['v_2: c2: who is he'],
    ]);
  });

  test('with no sets is read through the validated clips', async () => {
    expect((await transcribed(corpus)).train.utterances).toBe(4);
  });

  test('can be read with no labels, and from one table alone', async () => {
    const read = await matricesOf('cv/train.tsv', memoryHost({ ...corpus, ...sets }));
    expect(read.map(([key]) => key)).toEqual(['v_0', 'v_1']);
  });
});

describe('manifests', () => {
  const long = spoken(['d/audio/talk.wav'], 2);
  const nemo = (offset, text) => ({
    audio_filepath: '/far/away/audio/talk.wav',
    offset,
    duration: 0.5,
    text,
  });

  test('NeMo’s offsets cut a recording, which the sets may share', async () => {
    const { train, cv } = await transcribed({
      ...long,
      'd/train_manifest.json.gz': gz(jsonl(nemo(0, 'a b'), nemo(0.25, 'b a'))),
      'd/dev_manifest.json': jsonl(nemo(1.47, 'a a')),
    });
    expect([said(train), said(cv)]).toEqual([
      ['talk-0000000: a b', 'talk-0000025: b a'],
      ['talk-0000147: a a'],
    ]);
    expect(train.frames).toBe(2 * 48);
  });

  test('one given as labels cuts the recordings too', async () => {
    const { train } = await open(
      { features: 'd', labels: 'm.json' },
      { ...long, 'm.json': jsonl(nemo(0, 'a b'), nemo(0.25, 'b')) },
      TEXT,
    );
    expect(said(train)).toEqual(['talk-0000000: a b', 'talk-0000025: b']);
  });

  const recording = {
    id: 'r',
    sources: [{ type: 'command', channels: [0], source: 'sox audio/talk.wav -t wav -' }],
    sampling_rate: 8000,
  };
  const supervision = (id, start, text) => ({
    id,
    recording_id: 'r',
    start,
    duration: 0.5,
    channel: 0,
    text,
    speaker: 'Ann',
  });
  const parts = {
    'd/x_recordings_train.jsonl.gz': gz(jsonl(recording)),
    'd/x_supervisions_train.jsonl.gz': gz(jsonl(supervision('u1', 1, 'a b'), supervision('u2', 1.25, 'b a'))),
  };

  test('lhotse’s cuts are its recordings and supervisions', async () => {
    const cut = {
      id: 'c',
      start: 1,
      duration: 1,
      supervisions: [supervision('u1', 0, 'a b'), supervision('u2', 0.25, 'b a')],
      recording,
    };
    const apart = await transcribed({ ...long, ...parts });
    const whole = await transcribed({ ...long, ...parts, 'd/x_cuts_train.jsonl.gz': gz(jsonl(cut)) });
    expect(Object.keys(whole.used)).toEqual(['d/x_cuts_train.jsonl.gz']);
    expect(said(apart.train)).toEqual(['u1: ann: a b', 'u2: ann: b a']);
    expect(whole.fingerprint).toEqual(apart.fingerprint);
  });

  test('sets whose files have the same names stay apart, and a missing file is listed', async () => {
    const numbers = Array.from({ length: 12 }, (_, i) => i);
    const table = (rows) => lines('file_name,transcription', ...rows.map((i) => `${i}.wav,"A, b"`));
    const {
      train,
      test: held,
      report,
    } = await transcribed({
      ...spoken([...cross('d/train/*.wav', numbers.slice(1)), 'd/test/1.wav']),
      'd/train/metadata.csv': table(numbers),
      'd/test/metadata.csv': table([1]),
    });
    expect([train.utterances, said(held)]).toEqual([11, ['test/1: a b']]);
    expect(JSON.stringify(report.findings)).toMatch(/names 0.wav, which is not there/);
  });
});

describe('a table of file and text', () => {
  test.each([
    ['metadata.csv', lines('a1|"No 1," he said|"No one," he said', 'a2|Yes, he.|Yes, he.')],
    ['list.txt', lines('wavs/a1.wav\tNo one he said', 'wavs/a2.wav\tYes, he.')],
    ['list.csv', lines('a1.wav,No one he said', 'a2.wav,"Yes, he."')],
    ['sheet.csv', '\ufeffMy corpus\r\n\r\nID;Text\r\na1;No one he said\r\n;\r\na2;"Yes; he."\r\n'],
    ['three.tsv', lines('a1\tNo 1 he said\tNo one he said', 'a2\tYes, he.\tYes, he.')],
    ['label.csv', lines('file,label', 'a1.wav,No one he said', 'a2.wav,Yes he')],
    ['what.txt', lines('a1 No one, he said.', 'a2 Yes, he.')],
    ['words.txt', lines('a1 no one he said', 'a2 yes he')],
    ['d.transcription', lines('<s> no one he said </s> (a1)', '<s> yes he </s> (a2)')],
    ['txt.done.data', lines('( a1 "No one, he said." )', '( a2 "Yes, he." )')],
  ])('%s', async (name, content) => {
    const { train } = await transcribed({
      ...spoken(['d/wavs/a1.wav', 'd/wavs/a2.wav']),
      [`d/${name}`]: content,
    });
    expect(said(train)).toEqual(['a1: no one he said', 'a2: yes he']);
  });

  test('one for each set shares out a folder', async () => {
    const { train, cv } = await transcribed({
      ...spoken(cross('d/wavs/a*.wav', [1, 2, 3])),
      'd/lists/train.txt': lines('DUMMY/a1.wav|No one.', 'DUMMY/a2.wav|One on.'),
      'd/lists/val.txt': lines('DUMMY/a3.wav|No, no.'),
    });
    expect([said(train), said(cv)]).toEqual([['a1: no one', 'a2: one on'], ['a3: no no']]);
  });

  test('keys with folders and colons, where the folders are no speakers', async () => {
    const text = lines(
      '; Sounds',
      '',
      'pause: Paused.',
      'dictate/pause: Pause it.',
      'dictate/go: [ tone ] Go.',
      'digits/1: one',
      'digits/2: two',
    );
    const { train } = await transcribed({
      ...spoken(cross('en/*.wav', ['pause', 'dictate/pause', 'dictate/go', 'digits/1', 'digits/2'])),
      'sounds.txt.gz': gz(text),
    });
    expect(said(train)).toEqual([
      'dictate/go: go',
      'dictate/pause: pause it',
      'digits/1: one',
      'digits/2: two',
      'en/pause: paused',
    ]);
  });
});

test.each([
  ['beside it', (name) => `d/ann/${name}.txt`],
  ['as a .lab file', (name) => `d/ann/${name}.lab`],
  ['in a folder of its own', (name) => `d/txt/${name}.txt`],
])('a recording’s text %s', async (_, pathOf) => {
  const texts = { a: 'One, two.\r\nThree!\r\n', b: 'four', c: 'five six' };
  const { train, used } = await transcribed({
    ...spoken(cross('d/ann/*.wav', Object.keys(texts))),
    ...Object.fromEntries(Object.entries(texts).map(([name, text]) => [pathOf(name), text])),
    'd/ann/README.txt': 'Read by Ann.',
  });
  expect(said(train)).toEqual(['a: one two three', 'b: four', 'c: five six']);
  expect(Object.keys(used)).toHaveLength(2);
});

describe('TextGrids', () => {
  const aligned = {
    ...spoken(['d/a.wav', 'd/b.wav']),
    ...Object.fromEntries(
      ['a', 'b'].map((key) => [
        `out/${key}.TextGrid`,
        gridOf({
          words: [
            [0, 0.2, 'no'],
            [0.2, 0.5, 'on'],
          ],
          letters: [
            [0, 0.1, 'n'],
            [0.1, 0.4, 'o'],
            [0.4, 0.5, 'n'],
          ],
        }),
      ]),
    ),
  };

  test('with sentences cut a long recording, in UTF-16 too', async () => {
    const grid = gridOf({
      Ann: [
        [0, 1, 'no no'],
        [1, 61, ''],
        [61, 62, 'on é'],
      ],
    });
    const { train } = await transcribed({
      ...spoken(['d/talk.wav'], 62),
      'd/talk.TextGrid': Buffer.from(`\ufeff${grid}`, 'utf16le'),
    });
    expect([said(train), train.frames]).toEqual([['talk-0000000: no no', 'talk-0006100: on é'], 2 * 98]);
  });

  test('with words are a question, which a preset settles', async () => {
    expect((await drop(aligned)).questions.filter(isOpen).map(({ id }) => id)).toEqual(['textgrids']);
    for (const options of [{ answers: { textgrids: 'transcripts' } }, { task: 'transcripts' }])
      expect(said((await transcribed(aligned, options)).train)).toEqual(['a: no on', 'b: no on']);
  });

  test('label frames in place of the text that they were aligned to', async () => {
    const contents = { ...aligned, 'd/text': lines('a no on', 'b no on') };
    const labels = await labelsOf(await opened(contents, { task: 'frames', frontEnd: { tier: 'letters' } }));
    expect(labels.a.join('')).toMatch(/^n{9}o{30}n{9}$/);
  });
});

test('with text on, each timed word goes to one segment, and numbers are words', async () => {
  const contents = {
    ...spoken(['a.wav'], 1),
    segments: lines('u1 a 0 0.5', 'u2 a 0.5 1'),
    'a.ctm': lines('a 1 0 0.2 7', 'a 1 0.2 0.3 b', 'a 1 0.5 0.4 c'),
  };
  const { train } = await open({ features: 'a.wav', segments: 'segments', labels: 'a.ctm' }, contents, TEXT);
  expect(said(train)).toEqual(['u1: 7 b', 'u2: c']);
});
