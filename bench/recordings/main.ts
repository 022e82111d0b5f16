// What the presets for recordings learn from real speech. It needs ../shared, sox, pocketsphinx and Debian's prompts.
import { resolve } from 'node:path';
import { Argument, program } from 'commander';
import { makeScratchFolder } from '../scratch.ts';
import { augmentation } from './augmentation.ts';
import { digits } from './digits.ts';
import { an4, fiveMinutes, spanish } from './recogniser.ts';
import { benchIn } from './tools.ts';
import { PHRASES, wakeWords } from './wake-words.ts';

const command = program
  .addArgument(
    new Argument('<task>').choices([
      'an4',
      'five-minutes',
      'spanish',
      'digits',
      'wake-words',
      'augmentation',
    ]),
  )
  .argument('<executable>')
  .option('--seeds <seeds...>', 'for an4', ['1', '2', '3'])
  .option('--strangers <phrases...>', 'for wake-words: those that take their turn as other speech', PHRASES)
  .option('--validation', 'for wake-words: leave the test clips alone')
  .option('--threads <n>')
  .option('--keep <folder>', 'where the data and the models stay, for another run')
  .parse();
const [task, executable] = command.args;
const { seeds, strangers, validation = false, threads, keep } = command.opts();
const bench = benchIn(
  keep ? resolve(keep) : makeScratchFolder(),
  resolve(executable),
  threads ? ['--threads', threads] : [],
);

if (task === 'an4') an4(bench, seeds);
if (task === 'five-minutes') fiveMinutes(bench);
if (task === 'spanish') spanish(bench);
if (task === 'augmentation') augmentation(bench);
if (task === 'digits') await digits(bench);
if (task === 'wake-words') for (const stranger of strangers) await wakeWords(bench, stranger, validation);
