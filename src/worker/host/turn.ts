const BUSY_MS = 50;

const channel = new MessageChannel();
const waiting: (() => void)[] = [];
let lastTurn = 0;

channel.port1.onmessage = () => {
  lastTurn = performance.now();
  waiting.shift()!();
};

/** Lets waiting messages be handled. Unlike a timer, a message is not slowed in a hidden tab. */
export function yieldTurn(): Promise<void> {
  channel.port2.postMessage(null);
  return new Promise((resolve) => waiting.push(resolve));
}

/** For reads that never wait: a long run of them would otherwise keep Cancel from being heard. */
export async function yieldIfBusy(): Promise<void> {
  if (performance.now() - lastTurn > BUSY_MS) await yieldTurn();
}
