// tsx bench/models/main.ts --help
import { join } from 'node:path';
import { Argument, program } from 'commander';
import { makeScratchFolder } from '../scratch.ts';
import { checkpoints } from './checkpoints.ts';
import { convert } from './convert.ts';
import { forward } from './forward.ts';
import { startUp } from './start-up.ts';
import { transcribe } from './transcribe.ts';
import { trialOf } from './trial.ts';

const PARTS = { 'start-up': startUp, forward, transcribe, convert, checkpoints };

program
  .description(
    'Times the commands on models, at a usual size and ten times that, beside Kaldi if it is on the PATH.',
  )
  .addArgument(new Argument('<part>').choices(Object.keys(PARTS)))
  .argument('[executable]', 'the built main.js', join(import.meta.dirname, '../../dist/cli/main.js'))
  .parse();
const [part, executable] = program.processedArgs as [keyof typeof PARTS, string];

process.env.OPENBLAS_NUM_THREADS = '1';
await PARTS[part](trialOf(makeScratchFolder(), executable));
