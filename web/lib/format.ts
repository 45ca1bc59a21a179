import type { Cell, EngineName } from '../api/types.ts';

const numbers = new Intl.NumberFormat('en');
const shortNumbers = new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 });
const lists = new Intl.ListFormat('en-GB');

/** More of a cell than this would only slow the page; downloads hold all of it. */
const MAX_CELL_LENGTH = 2000;

export const ENGINE_LABELS: Readonly<Record<EngineName, string>> = {
  duckdb: 'DuckDB',
  pipes: 'Pipes',
  hadoop: 'Hadoop',
  spark: 'Spark',
};

export const number = (value: number) => numbers.format(value);
export const shortNumber = (value: number) => (value < 100_000 ? number(value) : shortNumbers.format(value));
export const counted = (count: number, noun: string) => `${number(count)} ${noun}${count === 1 ? '' : 's'}`;
export const percent = (part: number, whole: number) => `${whole > 0 ? Math.round((100 * part) / whole) : 0}%`;
export const listed = (items: readonly string[]) => lists.format(items);
export const sentence = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

export function duration(ms: number): string {
  if (ms < 1000) return `${ms < 10 ? ms.toFixed(1) : Math.round(ms)} ms`;
  if (ms < 60_000) return `${(ms / 1000).toFixed(ms < 10_000 ? 2 : 1)} s`;
  return `${Math.floor(ms / 60_000)} min ${Math.floor((ms % 60_000) / 1000)} s`;
}

export function byteSize(bytes: number): string {
  const power = Math.min(4, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  const value = bytes / 1024 ** power;
  return `${value.toFixed(power > 0 && value < 10 ? 1 : 0)} ${['B', 'KiB', 'MiB', 'GiB', 'TiB'][power]}`;
}

export function cellText(cell: Cell): string {
  const text = cell === null ? 'NULL' : typeof cell === 'object' ? JSON.stringify(cell) : String(cell);
  return text.length > MAX_CELL_LENGTH ? `${text.slice(0, MAX_CELL_LENGTH)}…` : text;
}
