import type { Job } from '../api/types.ts';
import type { Draft } from './link.ts';

/** Strings, quoted names, comments and `::` casts are matched too, so that a colon inside them is passed over. */
const TOKENS = /'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|`[^`]*`|--.*|\/\*[\s\S]*?\*\/|::|:([A-Za-z_]\w*)/g;

export const parameterNames = (sql: string) => [
  ...new Set([...sql.matchAll(TOKENS)].flatMap(([, name]) => name ?? [])),
];

export const typedFor = (parameters: Draft['parameters'], name: string) =>
  Object.hasOwn(parameters, name) ? parameters[name] : undefined;

/** Text is a number only if nothing is lost by it, so that `00501` and long ids stay text. Quotes force text. */
export function parameterValue(text: string): string | number | boolean | null {
  if (/^(true|false|null)$/i.test(text)) return JSON.parse(text.toLowerCase());
  const isPlainNumber = /^-?(0|[1-9]\d*)(\.\d+)?$/.test(text) && text.replace(/\D/g, '').length <= 15;
  return isPlainNumber ? Number(text) : text.replace(/^'(.*)'$/s, '$1');
}

export function jobOf({ sql, parameters }: Draft): Job {
  const given = parameterNames(sql).flatMap((name) => {
    const text = typedFor(parameters, name);
    return text ? [[name, parameterValue(text)]] : [];
  });
  return { query: sql, parameters: Object.fromEntries(given) };
}
