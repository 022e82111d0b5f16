import { once } from 'node:events';
import { existsSync } from 'node:fs';
import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Command } from 'commander';
import sirv from 'sirv';
import { UserError } from '../../base/errors.ts';
import { PAGE_FOLDER } from '../../node/files.ts';
import { ISOLATION_HEADERS, POLICY_HEADERS } from '../headers.ts';
import { wholeNumber } from '../options.ts';

const LOOPBACK = '127.0.0.1';
/** Fixed, because the browser keeps projects by origin: on another port they would seem to be gone. */
const DEFAULT_PORT = 6378;

export function register(program: Command): void {
  program
    .command('serve')
    .description('serve the studio on this machine alone, and open it (the default)')
    .option('--port <n>', 'the port; 0 takes any free one', wholeNumber(0, 65_535), DEFAULT_PORT)
    .option('--no-open', 'do not open a browser')
    .action(serve);
}

async function serve(options: { port: number; open: boolean }): Promise<void> {
  const server = await listen(options.port);
  const url = `http://${LOOPBACK}:${(server.address() as AddressInfo).port}/`;
  console.log(`Nerv Studio is at ${url}`);
  if (options.open) {
    const { default: open } = await import('open');
    await open(url).catch(() => console.error('No browser could be started. Open that address in Chrome.'));
  }
  await once(server, 'close');
}

async function listen(port: number): Promise<Server> {
  if (!existsSync(PAGE_FOLDER)) throw new UserError('The page is not built. Run "npm run build".');
  // The executable is one file, so every other command would wait for a static import too.
  const { createServer } = await import('node:http');
  const server = createServer(
    sirv(PAGE_FOLDER, {
      etag: true,
      maxAge: 0,
      setHeaders: (response) =>
        response.setHeaders(new Map(Object.entries({ ...ISOLATION_HEADERS, ...POLICY_HEADERS }))),
    }),
  );
  await once(server.listen(port, LOOPBACK), 'listening').catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'EADDRINUSE') throw error;
    throw new UserError(`Port ${port} is in use, perhaps by another Nerv Studio. Choose one with --port.`);
  });
  return server;
}
