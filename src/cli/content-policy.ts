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
