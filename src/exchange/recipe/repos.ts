// NERV's repositories of parameters and layers, as descriptions.
import { MAX_WIDTH } from '../../network/definition.ts';
import { MAX_LAYERS } from '../../network/graph.ts';
import { LAYER_CLASSES, type LayerClass } from './layer-classes.ts';
import { Field } from './lua/field.ts';
import { harmless } from './lua/library.ts';
import { type Reading, STEPS_PER_ENTRY } from './lua/reading.ts';
import { type Callable, Handle, RecipeFault, type Value } from './lua/values.ts';
import type { FileRole, NamedFile } from './types.ts';
import { LAYER_ID, type Ports, Wiring } from './wiring.ts';

const MAX_FILES = 100;

/** Hears what a recipe does with a layer. It gives the member's value, if it has one. */
export type LayerListener = (layer: RecipeLayer, member: Value) => Callable | undefined;

export function fileOf(field: Field, role: FileRole): NamedFile {
  return { path: field.text(), role, line: field.line };
}

export class ParamRepo extends Handle {
  readonly files: NamedFile[] = [];
  /** Revision A takes its files at once, and decays an Affine's weights whatever their type. */
  readonly isFirstRevision: boolean;

  constructor(reading: Reading, files?: Field) {
    super({
      export: harmless,
      get_param: harmless,
      import: ([, list, ids], line) => {
        reading.requireCertain(line, 'import');
        if (ids !== undefined)
          throw new RecipeFault(line, 'importing only some ids is not supported. Pass nil.');
        this.add(new Field('The list of parameter files', list, line));
        return [];
      },
    });
    this.isFirstRevision = files !== undefined;
    if (files) this.add(files);
  }

  add(files: Field): void {
    for (const file of files.list()) {
      if (this.files.push(fileOf(file, 'parameters')) > MAX_FILES)
        throw file.fault(`the limit is ${MAX_FILES} parameter files.`);
    }
  }
}

/** The arguments that a group of layers was made with. */
interface Making {
  readonly params: ParamRepo;
  readonly gconf: Field;
  readonly listener: LayerListener;
  readonly reading: Reading;
}

export class RecipeLayer extends Handle implements Ports {
  readonly id: string;
  readonly line: number;
  readonly className: string;
  readonly making: Making;
  readonly dimIn: readonly number[];
  readonly dimOut: readonly number[];
  readonly parameterIds: Readonly<Record<string, string>>;
  readonly compressed: boolean;
  readonly skipsDecay: boolean;
  readonly lambda?: readonly number[];
  readonly wiring?: Wiring<RecipeLayer>;

  constructor(id: string, className: string, spec: Field, making: Making) {
    super();
    const [parameters, config] = [spec.at(1).called(id), spec.at(2).called(id)];
    const widths = (key: string): number[] =>
      config
        .at(key)
        .list()
        .map((width) => width.whole(1, MAX_WIDTH));
    const known = LAYER_CLASSES.get(className);
    this.id = id;
    this.line = spec.line;
    this.className = className;
    this.making = making;
    this.dimIn = widths('dim_in');
    this.dimOut = widths('dim_out');

    this.parameterIds = Object.fromEntries(
      known?.parameters.map((key) => [key, parameters.at(key).text()]) ?? [],
    );
    this.compressed = config.at('compressed').flag();
    this.skipsDecay = config.at('direct_update').flag() && !making.params.isFirstRevision;
    if (known) {
      parameters.noteOthers(known.parameters, making.reading);
      config.noteOthers(['dim_in', 'dim_out', ...known.options], making.reading);
    }
    if (known?.type === 'combiner')
      this.lambda = config
        .at('lambda')
        .list()
        .map((item) => item.number());
    if (known?.type === 'graph') {
      const { layers } = config.at('sub_layers').instance(LayerRepo, 'a LayerRepo');
      this.wiring = new Wiring(this, config.at('connections'), (member) => layers.get(member));
    }
    const entries =
      1 + this.dimIn.length + this.dimOut.length + (this.lambda?.length ?? this.wiring?.size ?? 0);
    making.reading.spend(this.line, STEPS_PER_ENTRY * entries);
  }

  override member(key: Value, line: number): Value {
    return this.making.listener(this, key) ?? super.member(key, line);
  }

  /** For a layer that is used: one that is only defined changes nothing. */
  checkedClass(): LayerClass {
    const { className, dimIn, dimOut, lambda } = this;
    const known = LAYER_CLASSES.get(className);
    if (className === 'nerv.AffineRecurrentLayer') {
      throw this.fault(
        `${className} is recurrent, and only feed-forward recipes are read. Use a wider frm_ext in its place, or add an LSTM to the project.`,
      );
    }
    if (!known)
      throw this.fault(
        `${className} is not supported. The classes are ${[...LAYER_CLASSES.keys()].join(', ')}.`,
      );
    if (!known.fits(dimIn, dimOut, this.compressed)) {
      throw this.fault(
        `it has dim_in = {${dimIn.join(', ')}} and dim_out = {${dimOut.join(', ')}}, but needs ${known.needs}.`,
      );
    }
    if (lambda && lambda.length !== dimIn.length) {
      throw this.fault(
        `lambda has ${lambda.length} numbers for ${dimIn.length} input ports. Give one for each.`,
      );
    }
    return known;
  }

  fault(problem: string): RecipeFault {
    return new RecipeFault(this.line, `Layer "${this.id}": ${problem}`);
  }
}

export class LayerRepo extends Handle {
  readonly layers = new Map<string, RecipeLayer>();
  readonly #reading: Reading;
  readonly #listener: LayerListener;

  constructor(reading: Reading, listener: LayerListener) {
    super({
      add_layers: ([, ...args], line) => (this.add(args, line), []),
      get_layer: ([, id], line) => {
        const name = new Field('The id', id, line).text();
        if (this.layers.has(name)) return [this.layers.get(name)];
        throw new RecipeFault(line, `this repository has no layer "${name}". Check the name.`);
      },
    });
    this.#reading = reading;
    this.#listener = listener;
  }

  add([spec, params, gconf]: readonly Value[], line: number): void {
    this.#reading.requireCertain(line, 'making layers');
    const making = {
      params: new Field('The second argument', params, line).instance(ParamRepo, 'a ParamRepo'),
      gconf: new Field('gconf', gconf, line),
      listener: this.#listener,
      reading: this.#reading,
    };
    // They join the repository together, since NERV builds them in no set order.
    const made = new Map<string, RecipeLayer>();
    for (const [className, group] of new Field('The table of layers', spec, line).entries()) {
      for (const [id, field] of group.called(`The table of ${className}`).entries()) {
        const layer = new RecipeLayer(id, className, field.called(id), making);
        const rival = made.get(id) ?? this.layers.get(id);
        if (rival) throw layer.fault(`line ${rival.line} has a layer of this name too. Rename one.`);
        if (!LAYER_ID.test(id))
          throw layer.fault(
            'NERV would misread this name at its ports. Use letters, digits and underscores alone.',
          );
        if (made.set(id, layer).size + this.layers.size > MAX_LAYERS)
          throw layer.fault(`the limit is ${MAX_LAYERS} layers.`);
      }
    }
    for (const [id, layer] of made) this.layers.set(id, layer);
  }
}
