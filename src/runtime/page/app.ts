// A page for a model from Nerv Studio. Change it as you like.
import { type Detection, loadModel, type SpeechModel, type Transcript } from '../browser.ts';

const MOST_RESULTS = 1000;
const USAGE = {
  keywords: 'await model.listen({ onDetection: ({ label }) => console.log(label) });',
  transcripts: 'await model.listen({ onTranscript: ({ text }) => console.log(text) });',
  frames: 'console.log(await model.classify(file));',
  clips: 'console.log(await model.classify(file));',
};

const element = (id: string): HTMLElement => document.getElementById(id)!;
let listening: AbortController | undefined;

// Class names are always shown as text, never as HTML.
function addResult(text: string): void {
  const results = element('results');
  results.prepend(Object.assign(document.createElement('li'), { textContent: text }));
  results.children[MOST_RESULTS]?.remove();
}

function showDetection({ label, start, score }: Detection): void {
  element('heard').textContent = label;
  addResult(`${start.toFixed(2)} s: ${label} (${Math.round(100 * score)} %)`);
}

function showTranscript({ text }: Transcript): void {
  element('heard').textContent = text;
}

/** Shows `status` while the work goes on, and then what went wrong, if anything did. */
async function attempt(status: string, work: () => Promise<void>): Promise<void> {
  element('status').textContent = status;
  element('heard').replaceChildren();
  element('results').replaceChildren();
  try {
    await work();
    element('status').textContent = '';
  } catch (error) {
    element('status').textContent = (error as Error).message;
  }
}

async function toggleMicrophone(model: SpeechModel): Promise<void> {
  if (listening) return listening.abort();
  const { signal } = (listening = new AbortController());
  element('microphone').textContent = 'Stop listening';
  element('file').toggleAttribute('disabled', true);
  await attempt('Listening…', () =>
    model.listen({ signal, onDetection: showDetection, onTranscript: showTranscript }),
  );
  element('microphone').textContent = 'Use the microphone';
  element('file').toggleAttribute('disabled', false);
  listening = undefined;
}

async function hearFile(model: SpeechModel, file: File): Promise<void> {
  if (model.task === 'keywords') (await model.detect(file)).forEach(showDetection);
  else if (model.task === 'transcripts') showTranscript(await model.transcribe(file));
  else {
    const best = (await model.classify(file)).slice(0, 5);
    element('heard').textContent = best[0].label;
    for (const { label, score } of best.reverse()) addResult(`${label} (${Math.round(100 * score)} %)`);
  }
  element('heard').textContent ||= 'No word was heard.';
}

function describe({ task, classes }: SpeechModel): string {
  if (task === 'keywords') return `It listens for: ${classes.slice(1).join(', ')}.`;
  return task === 'transcripts' ? 'It writes what you say.' : 'It names the class of a recording.';
}

element('about').replaceChildren();
await attempt('Loading the model…', async () => {
  const model = await loadModel('model.safetensors');
  const picker = element('file') as HTMLInputElement;
  element('about').textContent = describe(model);
  element('usage').textContent = USAGE[model.task];
  element('sources').hidden = false;
  element('microphone').hidden = model.task === 'frames' || model.task === 'clips';
  element('microphone').onclick = () => toggleMicrophone(model);
  picker.onchange = () => {
    const file = picker.files?.[0];
    if (file) void attempt(`Listening to ${file.name}…`, () => hearFile(model, file));
  };
});
