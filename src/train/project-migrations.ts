// Brings stored projects up to today's format. A step writes down whatever an older release did by itself and
// today's does not, so that the project still means the same run. It leaves faults for the schema to report.
import { type Migration, changeGroup, type StoredDocument } from '../base/schema.ts';

/** The first takes format 1 to format 2, and so on. */
export const PROJECT_MIGRATIONS: readonly Migration[] = [fromFormat1];

function fromFormat1(project: StoredDocument): StoredDocument {
  return keepAveraging(keepSplit(project));
}

/** Format 1 drew the cv set with the run's seed, and by a simpler rule. A project without files had none to keep. */
function keepSplit(project: StoredDocument): StoredDocument {
  const data = changeGroup(project.data, (old) => {
    const format1 = Array.isArray(old.files) && old.files.length > 0;
    const validation = changeGroup(old.validation, (rule) => ({ ...rule, seed: project.seed ?? 1, format1 }));
    return { ...old, validation };
  });
  return { ...project, data };
}

/** Format 1 averaged the channels of every recording. A front end with a sample rate may have been trained with. */
function keepAveraging(document: StoredDocument): StoredDocument {
  const { audio } = Object(document.frontEnd);
  if (audio?.sampleRate === undefined) return document;
  return { ...document, frontEnd: { ...Object(document.frontEnd), audio: { channel: 'mean', ...audio } } };
}
