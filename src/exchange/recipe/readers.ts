// TNetReader and SGDBuffer, as descriptions.
import { MAX_WIDTH } from '../../network/definition.ts';
import { MAX_CONTEXT } from '../../network/layers/features.ts';
import { Field } from './lua/field.ts';
import { harmless } from './lua/library.ts';
import { type Reading, STEPS_PER_ENTRY } from './lua/reading.ts';
import { Handle, RecipeFault, type Value } from './lua/values.ts';
import { fileOf, RecipeLayer } from './repos.ts';
import type { NamedFile } from './types.ts';

export interface LabelFiles {
  readonly mlf: NamedFile;
  readonly dictionary: NamedFile;
}

/** How a slot's frames are made. A recipe that only decodes has no list, since its features are given to it. */
export type Source = Pick<Reader, 'id' | 'line' | 'config' | 'context' | 'transform' | 'labels'> & {
  readonly list?: NamedFile;
};

export class Reader extends Handle {
  readonly id: string;
  readonly line: number;
  readonly list: NamedFile;
  readonly config?: NamedFile;
  readonly context: number;
  readonly transform?: RecipeLayer;
  /** By slot. */
  readonly labels: ReadonlyMap<string, LabelFiles>;

  constructor(config: Field, reading: Reading) {
    super();
    const htkConfig = config.at('conf_file').given;
    const mlfs = config.at('mlfs').given?.entries() ?? [];
    this.id = config.at('id').text();
    this.line = config.line;
    this.list = fileOf(config.at('scp_file'), 'features');
    this.config = htkConfig && fileOf(htkConfig, 'htk-config');
    this.context = config.at('frm_ext').whole(0, MAX_CONTEXT);
    this.transform = config.at('global_transf').given?.instance(RecipeLayer, 'a layer');
    this.labels = new Map(mlfs.map(([slot, mlf]) => [slot, labelFilesOf(mlf, reading)]));
    config.noteOthers(['id', 'scp_file', 'conf_file', 'frm_ext', 'mlfs', 'global_transf'], reading);
  }
}

function labelFilesOf(mlf: Field, reading: Reading): LabelFiles {
  if (mlf.at('format').value !== 'map') throw mlf.at('format').mustBe('"map"');
  if (mlf.at('dir').value !== '*/' || mlf.at('ext').value !== 'lab') {
    reading.note(mlf.line, 'dir and ext are not used: an utterance finds its labels by its name alone.');
  }
  mlf.noteOthers(['file', 'format', 'format_arg', 'dir', 'ext'], reading);
  return { mlf: fileOf(mlf.at('file'), 'labels'), dictionary: fileOf(mlf.at('format_arg'), 'class-names') };
}

/** A matrix of the recipe's own. All that counts is what it is filled with, if it serves as the output error. */
export class WorkMatrix extends Handle {
  readonly fillings = new Set<number>();

  override member(key: Value, line: number): Value {
    if (key !== 'fill') return super.member(key, line);
    return ([, value]) => {
      this.fillings.add(new Field('The value to fill with', value, line).number());
      return [];
    };
  }
}

/** One matrix of a batch. */
export class Slot extends Handle {
  readonly name: string;
  readonly line: number;
  readonly width: number;
  readonly reader: Source;
  /** Absent for features. */
  readonly labels?: LabelFiles;

  constructor(name: string, width: Field, reader: Source) {
    super({ create: () => [new WorkMatrix()], nrow: harmless, ncol: harmless });
    this.name = name;
    this.line = width.line;
    this.width = width.whole(1, MAX_WIDTH);
    this.reader = reader;
    this.labels = reader.labels.get(name);
    if (this.labels && this.width !== 1) throw width.mustBe('1, for a class number');
    if (this.labels || name === reader.id) return;
    const names = [reader.id, ...reader.labels.keys()].join(', ');
    throw new RecipeFault(
      this.line,
      `the reader of line ${reader.line} has no slot "${name}". It has ${names}.`,
    );
  }
}

export interface BufferSpec {
  readonly gconf: Field;
  readonly size: Field;
  readonly randomize: boolean;
  readonly slots: ReadonlyMap<string, Slot>;
}

export function bufferSpecOf(gconf: Field, config: Field, reading: Reading): BufferSpec {
  const slots = new Map<string, Slot>();
  for (const entry of config.at('readers').list()) {
    const reader = entry.at('reader').instance(Reader, 'a TNetReader');
    entry.noteOthers(['reader', 'data'], reading);
    for (const [name, width] of entry.at('data').entries()) {
      if (slots.has(name))
        throw new RecipeFault(width.line, `two readers fill the slot "${name}". Rename one.`);
      slots.set(name, new Slot(name, width, reader));
      reading.spend(width.line, STEPS_PER_ENTRY);
    }
  }
  config.noteOthers(['buffer_size', 'randomize', 'readers'], reading);
  return { gconf, size: config.at('buffer_size'), randomize: config.at('randomize').flag(), slots };
}
