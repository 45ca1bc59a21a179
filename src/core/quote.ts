/** A DuckDB string. NUL cannot stand in SQL text, so it is spliced in. */
export function duckdbString(text: string): string {
  const quoted = `'${text.replaceAll("'", "''")}'`;
  return text.includes('\0') ? `(${quoted.replaceAll('\0', "' || chr(0) || '")})` : quoted;
}

export const duckdbName = (name: string) => `"${name.replaceAll('"', '""')}"`;

/** A Spark SQL string. `${` is broken up because Spark would substitute a variable for it, even inside quotes. */
export const sparkString = (text: string) =>
  `'${text.replace(/['\\]/g, '\\$&').replace(/[\p{Cc}]|(?<=\$)\{/gu, (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, '0')}`)}'`;

export const sparkName = (name: string) => `\`${name.replaceAll('`', '``')}\``;

/** A select list. SQL has no rows without columns, so those get a constant one. */
export const listOrPlaceholder = (items: readonly string[]) => items.join(', ') || 'TRUE AS present';
