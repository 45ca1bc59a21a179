/** A word as it could be typed in a POSIX shell. It is for showing commands: Riffle itself never runs a shell. */
export const shellWord = (word: string) =>
  /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
