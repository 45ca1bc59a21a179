import { type Cell, type Field, isFloating, isNumeric, type Row, type SqlType } from '../../core/types.ts';

/** A longer cell is shown whole, but does not widen its column for every other row. */
const MAX_PADDED_WIDTH = 80;
const ESCAPES: Readonly<Record<string, string>> = { '\n': '\\n', '\r': '\\r', '\t': '\\t' };

/** Spells out the characters with which data could move the cursor, recolour or reorder a terminal's text. */
export const printable = (text: string) =>
  text.replace(
    /[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu,
    (char) => ESCAPES[char] ?? `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );

/** A cell for a terminal. Text that would look like NULL, or like nothing, is put in quotes. */
export function cellText(cell: Cell, type?: SqlType): string {
  if (cell === null) return 'NULL';
  if (typeof cell === 'string') return /^"*(NULL"*)?$/.test(cell) ? `"${cell}"` : printable(cell);
  if (typeof cell === 'number' && type && isFloating(type)) return floatingText(cell);
  return printable(JSON.stringify(cell));
}

/** As the other formats have it: `3.0`, `1e-07`, `1e+16`. */
function floatingText(value: number): string {
  const size = Math.abs(value);
  if (size >= 1e16 || (size > 0 && size < 1e-4)) return value.toExponential().replace(/(?<=e[-+])\d$/, '0$&');
  return Number.isInteger(value) ? `${Object.is(value, -0) ? '-' : ''}${value}.0` : String(value);
}

/** Draws rows as aligned text, batch by batch. Columns take their widths from the first batch. */
export async function* textTable(
  columns: readonly Field[],
  batches: AsyncIterable<readonly Row[]> | Iterable<readonly Row[]>,
  header = true,
): AsyncGenerator<string> {
  const names = columns.map(({ name }) => printable(name));
  const alignsRight = columns.map(({ type }) => isNumeric(type));
  let widths: number[] | undefined;

  async function draw(rows: readonly Row[]): Promise<string> {
    const lines = rows.map((row) => row.map((cell, i) => cellText(cell, columns[i]?.type)));
    const startsWithNames = header && !widths;
    if (startsWithNames) lines.unshift(names);
    const widthOf = await widthMeter(lines);
    widths ??= columns.map((_, i) =>
      lines.reduce((most, line) => Math.max(most, Math.min(widthOf(line[i] ?? ''), MAX_PADDED_WIDTH)), 0),
    );
    if (startsWithNames)
      lines.splice(
        1,
        0,
        widths.map((width) => '─'.repeat(width)),
      );
    const pad = (text: string, i: number) => {
      const gap = ' '.repeat(Math.max(0, (widths?.[i] ?? 0) - widthOf(text)));
      if (alignsRight[i]) return gap + text;
      return i === columns.length - 1 ? text : text + gap;
    };
    return lines.map((line) => `${line.map(pad).join('  ')}\n`).join('');
  }

  for await (const rows of batches) yield await draw(rows);
  if (!widths) yield await draw([]);
}

export async function formatTable(columns: readonly Field[], rows: readonly Row[]): Promise<string> {
  let text = '';
  for await (const part of textTable(columns, [rows])) text += part;
  return text;
}

const isAscii = (text: string) => !/[^ -~]/.test(text);

/** Unicode's width tables are slow to load and to consult, so ASCII does without them. */
async function widthMeter(lines: readonly (readonly string[])[]): Promise<(text: string) => number> {
  if (lines.every((line) => line.every(isAscii))) return (text) => text.length;
  const { default: stringWidth } = await import('string-width');
  return (text) => (isAscii(text) ? text.length : stringWidth(text));
}
