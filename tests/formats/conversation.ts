function utterance(start, end, name, tokens, [first, middle, last], channel?) {
  const timed = [
    { name: tokens[0], start: first, end: middle },
    { name: tokens[1], start: middle, end: last },
  ];
  return {
    key: name,
    start,
    end,
    channel,
    fit: 0.5,
    words: [{ name, start: first, end: last, fit: 0.5, tokens: timed }],
  };
}

/** The first two segments overlap in their silence, and the third speaks over the second. */
export const CONVERSATION = {
  name: 'a talk',
  duration: 7.5,
  utterances: [
    utterance(1, 2.4, 'say"ah"', ['"', 'ɑ̃'], [1.2, 1.4, 1.6]),
    utterance(1.9, 3, '日本', ['日', '𠀀'], [2.2, 2.4, 2.6]),
    utterance(2, 2.8, 'yes', ['j', 's'], [2.3, 2.4, 2.5], 1),
    utterance(5, 6, '!x', ['!', '='], [5, 5.5, 6]),
  ],
};
