import type { Command } from 'commander';
import { ctmLine } from '../../formats/spans.ts';
import { detect } from '../../inference/detect.ts';
import { writeOutput } from '../../node/output.ts';
import { addAudioArguments, type AudioOptions, withAudioJob } from '../audio-arguments.ts';
import { realNumber } from '../options.ts';

interface Options extends AudioOptions {
  readonly threshold?: number;
  readonly out?: string;
}

export function register(program: Command): void {
  addAudioArguments(program.command('detect'))
    .description('find keywords in recordings, as CTM: key 1 start duration label score')
    .option('--threshold <score>', "the least score, from 0 to 1 (default: the model's)", realNumber(0, 1))
    .option('--out <file>', 'where the CTM goes (default: -)')
    .action((path: string, audio: string[], options: Options) =>
      withAudioJob(path, audio, options, ({ model, setting, host, backend }) =>
        writeOutput(options.out ?? '-', (sink) =>
          detect(
            { ...model, threshold: options.threshold ?? model.threshold },
            setting,
            host,
            backend,
            async (key, found) => {
              for (const { label: name, start, duration, score } of found)
                await sink.write(
                  new TextEncoder().encode(ctmLine(key, { name, start, end: start + duration }, score)),
                );
            },
          ),
        ),
      ),
    );
}
