// The response headers that the page is served with.

/** These make the page cross-origin isolated, which wasm threads need. */
export const ISOLATION_HEADERS = {
  'Cross-Origin-Opener-Policy': 'same-origin',
  'Cross-Origin-Embedder-Policy': 'require-corp',
};

/** Allows no other origin, no inline script and no `eval`. */
export const CONTENT_POLICY = [
  "default-src 'self'",
  "script-src 'self' 'wasm-unsafe-eval'",
  "img-src 'self' data:",
  "object-src 'none'",
  "base-uri 'none'",
  "form-action 'none'",
].join('; ');

/** A worker obeys the policy that comes with its own script, and not the one in the page's HTML. */
export const POLICY_HEADERS = { 'Content-Security-Policy': CONTENT_POLICY };
