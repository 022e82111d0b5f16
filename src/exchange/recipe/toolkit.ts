// The `nerv` table that a recipe sees. Its classes describe things and do nothing.
import { Field } from './lua/field.ts';
import { allHarmless, standardLibrary } from './lua/library.ts';
import type { Reading } from './lua/reading.ts';
import { type Callable, Handle, Sequence, type Value } from './lua/values.ts';
import { type BufferSpec, bufferSpecOf, Reader, WorkMatrix } from './readers.ts';
import { type LayerListener, LayerRepo, ParamRepo } from './repos.ts';

/** Hears what a recipe does with the things that it has described. */
export interface Listener {
  readonly layerMember: LayerListener;
  batchLoop(buffer: BufferSpec, ...loop: Parameters<Sequence['meet']>): void;
}

export class SgdBuffer extends Handle {
  readonly spec: BufferSpec;

  constructor(spec: BufferSpec, listener: Listener) {
    super({ get_data: new Sequence((inspect, line) => listener.batchLoop(spec, inspect, line)) });
    this.spec = spec;
  }
}

export function defineToolkit(reading: Reading, listener: Listener): void {
  const printing = allHarmless('printf info warning');
  const matrices = new Handle(allHarmless('print_profile clear_profile'), () => [new WorkMatrix()]);
  const matrixClasses = ['Matrix', 'CuMatrix', 'MMatrix', 'CuMatrixFloat', 'MMatrixFloat'];
  const nerv = new Handle({
    ...classesOf(reading, listener),
    ...printing,
    ...Object.fromEntries(matrixClasses.map((name) => [name, matrices])),
    utils: new Handle(printing),
  });
  for (const [name, value] of Object.entries<Value>({ ...standardLibrary(reading), nerv })) {
    reading.globals.cell(name, 1).value = value;
  }
}

function classesOf(reading: Reading, listener: Listener): Record<string, Callable> {
  return {
    ParamRepo: ([files], line) => [
      new ParamRepo(reading, new Field('The list of parameter files', files, line).given),
    ],
    LayerRepo: (args, line) => {
      const repo = new LayerRepo(reading, listener.layerMember);
      repo.add(args, line);
      return [repo];
    },
    TNetReader: ([, config], line) => [new Reader(new Field('TNetReader', config, line), reading)],
    SGDBuffer: ([gconf, config], line) => {
      const spec = bufferSpecOf(
        new Field('gconf', gconf, line),
        new Field('SGDBuffer', config, line),
        reading,
      );
      return [new SgdBuffer(spec, listener)];
    },
    ChunkFile: () => [new Handle(allHarmless('write_chunk close'))],
  };
}
