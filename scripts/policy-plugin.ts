// Puts the content security policy into the built page, so that it holds on any host.
// The development server needs an inline script, and goes without.
import type { Plugin } from 'vite';
import { CONTENT_POLICY } from '../src/cli/headers.ts';

export function contentPolicy(): Plugin {
  const attrs = { 'http-equiv': 'Content-Security-Policy', content: CONTENT_POLICY };
  return {
    name: 'content-policy',
    apply: 'build',
    transformIndexHtml: () => [{ tag: 'meta', attrs, injectTo: 'head-prepend' }],
  };
}
