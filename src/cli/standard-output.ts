import { writeFileSync } from 'node:fs';
import { statOf } from '../node/guard.ts';
import { hasUnfinishedOutput, STANDARD_OUTPUT, writeFailure } from '../node/output.ts';

/** Makes any failed write to standard output end the process with an error, `console.log`'s too. */
export function watchStandardOutput(): void {
  const { stdout } = process;
  let failure: NodeJS.ErrnoException | undefined;
  let isFault = false;
  const note = (error: NodeJS.ErrnoException): void => {
    failure ??= error;
    // A reader that has seen enough, such as `head`, is no fault, unless it costs a file.
    isFault ||= error.code !== 'EPIPE' || hasUnfinishedOutput();
  };
  const write = statOf(stdout.fd)?.isFile() ? writeWhole : stdout._write.bind(stdout);
  stdout._write = (bytes: Uint8Array, encoding, done) =>
    write(bytes, encoding, (error) => {
      if (error) note(error);
      done(error);
    });
  stdout.on('error', (error) => {
    note(error);
    process.exit();
  });
  // The event comes too late for a process that leaves straight after it has printed.
  process.on('exit', () => {
    if (!isFault) return;
    console.error(`nerv-studio: ${writeFailure(STANDARD_OUTPUT, failure!).message}`);
    process.exitCode ||= 1;
  });
}

/** Node's own stream for a file does not notice when the disk fills in the middle of a write. */
function writeWhole(bytes: Uint8Array, _encoding: string, done: (error?: Error) => void): void {
  try {
    writeFileSync(process.stdout.fd, bytes);
  } catch (error) {
    return done(error as Error);
  }
  done();
}
