// The graph and the settings as the text of a link. It goes after the `#`, which browsers send to no server.
import { UserError } from '../../base/errors.ts';
import { parseProject, type Project } from '../../train/project.ts';
import { blankProject, taskOfNetwork } from './job.ts';
import { unpinned } from './training-settings.ts';

/** Unpacked. A graph of the most layers allowed takes a tenth of it. */
const MAX_BYTES = 4_000_000;

export async function writeLink(project: Project): Promise<string> {
  const json = new Blob([JSON.stringify(withFiles(unpinned(project), []))]);
  const packed = await new Response(
    json.stream().pipeThrough(new CompressionStream('deflate')),
  ).arrayBuffer();
  const text = btoa(Array.from(new Uint8Array(packed), (byte) => String.fromCharCode(byte)).join(''));
  return text.replaceAll('+', '-').replaceAll('/', '_').replaceAll('=', '');
}

/** The project gets the files of its job's demo, so that it can be tried at once. */
export async function readLink(text: string): Promise<Project> {
  const document = await unpack(text).catch(() => {
    throw new UserError(
      'The link is cut short, damaged, or holds over 4 MB. Copy all of it, or ask for a project file.',
    );
  });
  const project = parseProject(document, 'The link');
  return withFiles(project, blankProject(taskOfNetwork(project)).data.files);
}

function withFiles(project: Project, files: Project['data']['files']): Project {
  return { ...project, data: { ...project.data, files }, start: { ...project.start, files: [] } };
}

async function unpack(text: string): Promise<unknown> {
  const packed = Uint8Array.from(atob(text.replaceAll('-', '+').replaceAll('_', '/')), (char) =>
    char.charCodeAt(0),
  );
  let size = 0;
  const limit = new TransformStream<Uint8Array, Uint8Array>({
    transform(block, stream) {
      size += block.length;
      if (size > MAX_BYTES) throw new RangeError();
      stream.enqueue(block);
    },
  });
  const stream = new Blob([packed])
    .stream()
    .pipeThrough(new DecompressionStream('deflate'))
    .pipeThrough(limit);
  return new Response(stream).json();
}
