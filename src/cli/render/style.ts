import { styleText } from 'node:util';

export type Paint = (style: Parameters<typeof styleText>[0], text: string) => string;

/** Colours text for a terminal that wants colour, and leaves it plain for anything else. */
export const painterFor = (stream?: NodeJS.WriteStream): Paint =>
  stream?.isTTY && stream.hasColors()
    ? (style, text) => styleText(style, text, { validateStream: false })
    : (_, text) => text;

export const indent = (text: string, spaces = 2) => text.replace(/^(?=.)/gm, ' '.repeat(spaces));

/** `1234567` as `1,234,567`, without loading Intl. */
export const grouped = (count: number) => String(count).replace(/\B(?=(\d{3})+$)/g, ',');

export const counted = (count: number, noun: string) => `${grouped(count)} ${noun}${count === 1 ? '' : 's'}`;

export const duration = (ms: number) => (ms < 999.5 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(2)} s`);

export function byteSize(bytes: number): string {
  const power = Math.min(4, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  return power === 0 ? `${bytes} B` : `${(bytes / 1024 ** power).toFixed(1)} ${'KMGT'[power - 1]}iB`;
}

export function clip(text: string, width: number): string {
  const chars = [...text];
  return chars.length > width ? `${chars.slice(0, width - 1).join('')}…` : text;
}
