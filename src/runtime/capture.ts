// Runs on the audio thread, and hands the microphone's samples to the page.

declare const AudioWorkletProcessor: new () => { readonly port: MessagePort };
declare function registerProcessor(name: string, processor: unknown): void;

/** Some ten a second. */
const PIECE_SAMPLES = 4096;

class Capture extends AudioWorkletProcessor {
  readonly #piece = new Float32Array(PIECE_SAMPLES);
  #filled = 0;

  /** A block has 128 samples, which divides a piece. */
  process(inputs: Float32Array[][]): boolean {
    const block = inputs[0][0];
    if (!block) return true;
    this.#piece.set(block, this.#filled);
    this.#filled = (this.#filled + block.length) % PIECE_SAMPLES;
    if (this.#filled === 0) this.port.postMessage(this.#piece);
    return true;
  }
}

registerProcessor('capture', Capture);

export type Piece = Float32Array;
