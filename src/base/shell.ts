/** As a POSIX shell takes it for one word, whatever it has in it. In zsh, a leading `=` would be expanded. */
export function shellWord(text: string): string {
  return /^[\w./-][\w./:=-]*$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}
