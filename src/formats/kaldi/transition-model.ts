import { UserError } from '../../base/errors.ts';
import type { ByteReader } from '../byte-reader.ts';
import { decodeText } from '../text.ts';
import {
  damaged,
  expectToken,
  parseInteger,
  readCount,
  readInt,
  readMarker,
  readReal,
  readToken,
} from './basic.ts';
import { readPackedIntegers, readVector } from './vectors.ts';

/** The pdf and the phone of each transition-id. Ids count from 1, so item 0 is unused. */
export interface TransitionModel {
  readonly pdfs: Int32Array;
  readonly phones: Int32Array;
}

const MAX_TRANSITION_IDS = 1 << 24;

/** For each state of a phone's HMM, the states that its arcs lead to. */
type Hmm = number[][];

export function isTransitionModel(head: Uint8Array): boolean {
  return /^(\0B|\s*)<TransitionModel>/.test(decodeText(head));
}

/** Reads the transition model that opens every `.mdl` file. */
export function readTransitionModel(reader: ByteReader): TransitionModel {
  const binary = readMarker(reader);
  if (readToken(reader) !== '<TransitionModel>') {
    throw new UserError(
      'it does not start with a transition model. Give the final.mdl that made the alignments.',
    );
  }
  expectToken(reader, '<Topology>');
  const topology = binary ? readBinaryTopology(reader) : readTextTopology(reader);
  const model = readStates(reader, binary, topology);
  expectToken(reader, '<LogProbs>');
  if (readVector(reader, binary).length !== model.pdfs.length)
    throw damaged('its states and probabilities disagree');
  expectToken(reader, '</LogProbs>');
  expectToken(reader, '</TransitionModel>');
  return model;
}

function readStates(reader: ByteReader, binary: boolean, topology: Map<number, Hmm>): TransitionModel {
  const twoPdfs = expectToken(reader, '<Triples>', '<Tuples>') === '<Tuples>';
  const [pdfs, phones] = [[0], [0]];
  for (let left = readCount(reader, binary, 6); left > 0; left--) {
    const [phone, state, forwardPdf] = [
      readInt(reader, binary),
      readInt(reader, binary),
      readInt(reader, binary),
    ];
    const loopPdf = twoPdfs ? readInt(reader, binary) : forwardPdf;
    const arcs = topology.get(phone)?.[state];
    if (!arcs || Math.min(forwardPdf, loopPdf) < 0)
      throw damaged(`state ${state} of phone ${phone} is not valid`);
    if (pdfs.length + arcs.length > MAX_TRANSITION_IDS)
      throw damaged('it has more than 16 million transition-ids');
    for (const destination of arcs) {
      pdfs.push(destination === state ? loopPdf : forwardPdf);
      phones.push(phone);
    }
  }
  expectToken(reader, twoPdfs ? '</Tuples>' : '</Triples>');
  return { pdfs: new Int32Array(pdfs), phones: new Int32Array(phones) };
}

function readBinaryTopology(reader: ByteReader): Map<number, Hmm> {
  const phones = readPackedIntegers(reader, true);
  const hmmOfPhone = readPackedIntegers(reader, true);
  const twoPdfs = readInt(reader, true) === -1;
  if (!twoPdfs) reader.at -= 5;
  const list = <T>(read: () => T): T[] => Array.from({ length: readCount(reader, true, 5) }, read);
  const hmms = list(() =>
    list(() => {
      reader.skip(twoPdfs ? 10 : 5);
      return list(() => readArc(reader, true));
    }),
  );
  expectToken(reader, '</Topology>');
  return new Map(Array.from(phones, (phone) => [phone, hmms[hmmOfPhone[phone]]]));
}

function readTextTopology(reader: ByteReader): Map<number, Hmm> {
  const topology = new Map<number, Hmm>();
  while (expectToken(reader, '<TopologyEntry>', '</Topology>') === '<TopologyEntry>') {
    const hmm: Hmm = [];
    expectToken(reader, '<ForPhones>');
    for (let word = readToken(reader); word !== '</ForPhones>'; word = readToken(reader)) {
      topology.set(parseInteger(word), hmm);
    }
    while (expectToken(reader, '<State>', '</TopologyEntry>') === '<State>') hmm.push(readTextState(reader));
  }
  return topology;
}

function readTextState(reader: ByteReader): number[] {
  const arcs: number[] = [];
  readInt(reader, false);
  for (;;) {
    const tag = expectToken(
      reader,
      '<Transition>',
      '<PdfClass>',
      '<ForwardPdfClass>',
      '<SelfLoopPdfClass>',
      '</State>',
    );
    if (tag === '</State>') return arcs;
    if (tag === '<Transition>') arcs.push(readArc(reader, false));
    else readInt(reader, false);
  }
}

function readArc(reader: ByteReader, binary: boolean): number {
  const destination = readInt(reader, binary);
  readReal(reader, binary);
  return destination;
}
