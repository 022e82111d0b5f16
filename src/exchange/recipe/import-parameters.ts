// Holds the parameters that a recipe's layers name against those in its files, by their headers alone.
import type { FileHost } from '../../base/host.ts';
import { type ChunkHeader, listChunks } from '../../formats/nerv/list.ts';
import type { FileFinder } from './find-files.ts';
import { isTrained, type Use } from './graph-builder.ts';
import type { Reading } from './lua/reading.ts';
import { RecipeFault } from './lua/values.ts';

const DECAYING = 'nerv.LinearTransParam';

type Held = ChunkHeader & { readonly file: string };

export interface Repository {
  readonly files: string[];
  readonly held: ReadonlyMap<string, Held>;
}

export async function openRepository(
  uses: readonly Use[],
  finder: FileFinder,
  host: FileHost,
): Promise<Repository> {
  const files = new Set<string>();
  const held = new Map<string, Held>();
  for (const named of [...new Set(uses.map(({ layer }) => layer.making.params))].flatMap(
    (repo) => repo.files,
  )) {
    const file = await finder.find(named);
    const isNew = files.size < files.add(file ?? named.path).size;
    if (!file || !isNew) continue;
    for (const header of await listChunks(await host.open(file))) {
      const rival = held.get(header.id);
      if (rival)
        throw new RecipeFault(
          named.line,
          `${rival.file} and ${file} both hold "${header.id}". Name only one of them.`,
        );
      held.set(header.id, { ...header, file });
    }
  }
  return { files: [...files], held };
}

/** Checks the shapes, and gives the ids that no file holds. */
export function missingParametersOf(uses: readonly Use[], { held }: Repository): string[] {
  const missing = new Set<string>();
  for (const { layer } of uses) {
    for (const [key, id] of Object.entries(layer.parameterIds)) {
      const wanted = `${key === 'ltp' ? layer.dimIn[0] : 1} × ${layer.dimOut[0]}`;
      const header = held.get(id);
      const found = header?.shape ? `${header.shape.rows} × ${header.shape.cols}` : 'no matrix';
      if (!header) missing.add(id);
      else if (found !== wanted) {
        throw layer.fault(
          `its ${key} must be ${wanted}, but "${id}" in ${header.file} is ${found}. Correct the widths, or use another file.`,
        );
      }
    }
  }
  return [...missing];
}

/** After revision A, a parameter's type decides its decay. A project decays all weights or none, and no bias. */
export function decaysWeights(uses: readonly Use[], { held }: Repository, reading: Reading): boolean {
  const trained = uses.filter(isTrained).map(({ layer }) => layer);
  const exempt = trained.filter((layer) => {
    if (layer.making.params.isFirstRevision) return false;
    if (layer.skipsDecay) return true;
    const [weights, bias] = ['ltp', 'bp'].map((key) => held.get(layer.parameterIds[key])?.type);
    if (bias === DECAYING)
      throw layer.fault(
        `its bias is stored as ${DECAYING}, so NERV would decay it. Store it as nerv.BiasParam.`,
      );
    return (weights ?? DECAYING) !== DECAYING;
  });
  if (exempt.length === 0) return true;
  const cause = exempt[0].skipsDecay ? 'direct_update' : 'the type of its weights';
  if (exempt.length < trained.length) {
    throw exempt[0].fault(
      `${cause} spares it the weight decay that other layers get. Treat all layers alike, or set wcost = 0.`,
    );
  }
  reading.note(
    exempt[0].line,
    `${cause} keeps NERV from applying wcost, so the project has no weight decay.`,
  );
  return false;
}
