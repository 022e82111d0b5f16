// Keeps the page for use offline, and adds the headers that wasm threads need where the host does not.
// It is built on its own by scripts/offline-plugin.ts. A new release waits until every tab of the old one has
// closed, so it never takes files from under a run, and it never reloads a page.

declare const RELEASE: {
  readonly version: string;
  readonly files: string[];
  readonly headers: Record<string, string>;
};

interface WorkerEvent {
  readonly request: Request;
  waitUntil(work: Promise<unknown>): void;
  respondWith(response: Promise<Response>): void;
}

/** The DOM's types, which the rest of the page needs, cannot be loaded together with a service worker's. */
const worker = self as unknown as {
  readonly registration: ServiceWorkerRegistration;
  readonly clients: { claim(): Promise<void> };
  addEventListener(type: 'install' | 'activate' | 'fetch', listener: (event: WorkerEvent) => void): void;
};

const SCOPE = worker.registration.scope;
/** One host may have several studios, each under its own path. */
const CACHE_PREFIX = `nerv-studio ${SCOPE} `;
const CACHE = CACHE_PREFIX + RELEASE.version;
/** Their names change with their content. */
const LASTING = `${SCOPE}assets/`;

worker.addEventListener('install', (event) => event.waitUntil(keepRelease()));
worker.addEventListener('activate', (event) => event.waitUntil(takeOver()));
worker.addEventListener('fetch', (event) => {
  const { request } = event;
  if (request.method === 'GET' && request.url.startsWith(SCOPE))
    event.respondWith(answer(request).then(isolated));
});

async function keepRelease(): Promise<void> {
  const cache = await caches.open(CACHE);
  await cache.addAll(RELEASE.files.map((file) => new Request(file, { cache: 'no-cache' })));
}

async function takeOver(): Promise<void> {
  for (const name of await caches.keys())
    if (name.startsWith(CACHE_PREFIX) && name !== CACHE) await caches.delete(name);
  await worker.clients.claim();
}

/** The host is asked first for the page itself, so that a reload brings a new release at once. */
async function answer(request: Request): Promise<Response> {
  const options = { ignoreSearch: true, ignoreVary: true };
  if (request.url.startsWith(LASTING)) return (await caches.match(request, options)) ?? fetch(request);
  const fresh = await fetch(request).catch(() => undefined);
  if (fresh && fresh.status < 500) return fresh;
  const url = request.mode === 'navigate' ? request.url.replace(/index\.html(?=$|[?#])/, '') : request.url;
  return (await caches.match(url, { ...options, cacheName: CACHE })) ?? fresh ?? Response.error();
}

function isolated(response: Response): Response {
  // A redirect or a failure cannot be rebuilt.
  if (response.status === 0) return response;
  const { body, status, statusText } = response;
  const headers = new Headers(response.headers);
  for (const [name, value] of Object.entries(RELEASE.headers)) headers.set(name, value);
  return new Response(body, { status, statusText, headers });
}
