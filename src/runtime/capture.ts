// Runs on the audio thread, and hands the microphone's samples to the page.

declare const AudioWorkletProcessor: new () => { readonly port: MessagePort };
declare function registerProcessor(name: string, processor: unknown): void;

/** Some twenty a second. */
const PIECE_SAMPLES = 2048;
const FULL_SCALE = 32_768;

class Capture extends AudioWorkletProcessor {
  readonly #piece = new Float32Array(PIECE_SAMPLES);
  #filled = 0;

  process([[samples = []]]: Float32Array[][] | number[][][]): boolean {
    for (const sample of samples) {
      this.#piece[this.#filled++] = sample * FULL_SCALE;
      if (this.#filled < PIECE_SAMPLES) continue;
      this.port.postMessage(this.#piece);
      this.#filled = 0;
    }
    return true;
  }
}

registerProcessor('capture', Capture);

export type Piece = Float32Array;
