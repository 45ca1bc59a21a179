import { readFileSync } from 'node:fs';
import { AGGREGATE_FAMILIES, SCALAR_FAMILIES } from '../../src/functions/registry.ts';
import { usageOf } from '../../src/functions/signature.ts';
import { REFUSED } from '../../src/functions/unknown.ts';
import { SAMPLE } from './examples.ts';

const code = (text: string) => `\`${text}\``;
const table = (header: string[], rows: unknown[][]) =>
  [header, header.map(() => '---'), ...rows]
    .map((row) => `| ${row.map((cell) => `${cell}`.replaceAll('|', '\\|')).join(' | ')} |`)
    .join('\n');

const shown = (gives) =>
  gives instanceof RegExp
    ? 'an error'
    : code(
        JSON.stringify(gives, (_, value) =>
          typeof value === 'number' && !Number.isInteger(value) ? Number(value.toPrecision(9)) : value,
        ).replace(/(?<=^|[[,])null/g, 'NULL'),
      );

function family([heading, definitions]): string {
  const rows = definitions
    .filter(({ summary }) => summary)
    .map((definition) => [
      code(usageOf(definition)) + (definition.aliases ? `<br>also ${definition.aliases.map(code).join(', ')}` : ''),
      definition.summary,
      Object.entries(definition.examples)
        .map(([sql, gives]) => `${code(sql)} → ${shown(gives)}`)
        .join('<br>'),
    ]);
  return `## ${heading}\n\n${table(['Call', 'Gives', 'Example'], rows)}`;
}

/** Fills the `{{slots}}` of `reference.template.md` from the definitions. */
export function referencePage(): string {
  const headings = Object.keys({ ...SCALAR_FAMILIES, ...AGGREGATE_FAMILIES });
  const slots = {
    contents: headings.map((heading) => `[${heading}](#${heading.toLowerCase().replaceAll(' ', '-')})`).join(' · '),
    scalars: Object.entries(SCALAR_FAMILIES).map(family).join('\n\n'),
    sample: table(
      ['id', 'x', 'name'],
      SAMPLE.map((row) => row.map((cell) => cell ?? 'NULL')),
    ),
    aggregates: Object.entries(AGGREGATE_FAMILIES).map(family).join('\n\n'),
    refused: table(
      ['Functions', 'Why'],
      Object.entries(REFUSED).map(([why, names]) => [names.split(' ').map(code).join(', '), why]),
    ),
  };
  return readFileSync(new URL('reference.template.md', import.meta.url), 'utf8').replace(
    /\{\{(\w+)\}\}/g,
    (_, slot) => slots[slot],
  );
}
