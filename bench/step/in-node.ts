// Takes a trial as JSON, and prints its outcome as JSON.
import { createNodeHost } from '../../src/cli/host.ts';
import { runTrial } from './trial.ts';

const outcome = await runTrial(JSON.parse(process.argv[2]), createNodeHost());
process.stdout.write(JSON.stringify(outcome), () => process.exit());
