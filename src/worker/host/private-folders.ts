// The origin's private file system.

export async function namesIn(folder: FileSystemDirectoryHandle): Promise<string[]> {
  const names: string[] = [];
  for await (const name of folder.keys()) names.push(name);
  return names;
}

export async function removeEntries(
  folder: FileSystemDirectoryHandle,
  unwanted: (name: string) => boolean,
): Promise<void> {
  for (const name of (await namesIn(folder)).filter(unwanted))
    await folder.removeEntry(name, { recursive: true });
}
