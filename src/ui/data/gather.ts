// Turns what a drop or a file picker gives into items: a file, or a folder with all that lies below it.
import type { UserFiles } from '../../worker/host/files.ts';

export interface Item {
  readonly name: string;
  /** Of a file. A folder has none. */
  readonly size?: number;
  /** What reaches it again after a reload, where the browser gives one. */
  readonly handle?: FileSystemHandle;
  /** By their paths from the item's name on. */
  readonly files: UserFiles;
}

/** Call it during the drop event: the transfer is emptied when that ends. */
export function droppedItems(transfer: DataTransfer): Promise<Item[]> {
  const items = [...transfer.items].filter(({ kind }) => kind === 'file');
  return Promise.all(
    items.map(async (item) => {
      const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
      const handle = await item.getAsFileSystemHandle?.().catch(() => null);
      if (handle) return itemOfHandle(handle);
      if (entry?.isDirectory) return { name: entry.name, files: new Map(await filesOfEntry(entry)) };
      return itemOfFile(file!);
    }),
  );
}

export function pickedItems(picked: readonly File[]): Item[] {
  const folder = picked[0]?.webkitRelativePath.split('/')[0];
  if (!folder) return picked.map(itemOfFile);
  return [{ name: folder, files: new Map(picked.map((file) => [file.webkitRelativePath, file])) }];
}

export async function itemOfHandle(handle: FileSystemHandle): Promise<Item> {
  if (handle instanceof FileSystemFileHandle) return { ...itemOfFile(await handle.getFile()), handle };
  const files = new Map<string, FileSystemFileHandle>();
  const walk = async (folder: FileSystemDirectoryHandle, path: string): Promise<void> => {
    for await (const [name, child] of folder) {
      if (child instanceof FileSystemFileHandle) files.set(`${path}/${name}`, child);
      else await walk(child as FileSystemDirectoryHandle, `${path}/${name}`);
    }
  };
  await walk(handle as FileSystemDirectoryHandle, handle.name);
  return { name: handle.name, handle, files };
}

function itemOfFile(file: File): Item {
  return { name: file.name, size: file.size, files: new Map([[file.name, file]]) };
}

/** For browsers that give no handles. */
async function filesOfEntry(entry: FileSystemEntry): Promise<[string, File][]> {
  if (entry.isFile) {
    const file = await new Promise<File>((give, fail) => (entry as FileSystemFileEntry).file(give, fail));
    return [[entry.fullPath.slice(1), file]];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const children: FileSystemEntry[] = [];
  // A reader gives a folder's entries a hundred or so at a time.
  for (;;) {
    const more = await new Promise<FileSystemEntry[]>((give, fail) => reader.readEntries(give, fail));
    if (more.length === 0) return (await Promise.all(children.map(filesOfEntry))).flat();
    children.push(...more);
  }
}
