import { parse } from 'yaml';
import { InputError, messageOf, spellingHint } from '../core/errors.ts';
import type { TableOptions } from '../core/settings.ts';
import { parseType } from '../core/types.ts';
import { isTooDeep, MAX_YAML_DEPTH } from './yaml-depth.ts';

const TYPE_NAMES = 'string, boolean, tinyint, smallint, int, bigint, float, double, decimal(p,s), date, timestamp';

/** The tables of a `schemas.yaml` by lower-case name. Each is checked only when asked for. */
export type Schemas = ReadonlyMap<string, () => TableOptions['columns']>;

export function parseSchemas(text: string, path: string): Schemas {
  const refusal = (message: string, hint?: string) =>
    new InputError({ code: 'bad-schema', message: `${path}: ${message}`, hint });
  const entriesOf = (value: unknown, what: string): [string, unknown][] => {
    if (value instanceof Map && value.size > 0) return [...value].map(([key, inner]) => [String(key), inner]);
    throw refusal(
      `Expected ${what}.`,
      'Write each table as "users:", with lines such as "  age: IntegerType" under it.',
    );
  };

  const columnsOf = (table: string, value: unknown) =>
    entriesOf(value, `the columns of table ${table}`).map(([name, spelling]) => {
      const [, typeName = '', notNull] = /^(.*?)(\s+not null)?$/is.exec(String(spelling)) ?? [];
      const type = parseType(typeName);
      if (type) return { name, type, ...(notNull && { required: true }) };
      const hint = spellingHint(typeName.replace(/type$/i, ''), TYPE_NAMES.split(', '), 'Types');
      throw refusal(`Column ${name} of table ${table} has the unknown type "${typeName}".`, hint);
    });

  if (isTooDeep(text)) throw refusal(`It is nested more than ${MAX_YAML_DEPTH} deep.`);
  let document: unknown;
  try {
    // Maps keep the order of columns named by numbers, and this schema keeps a column named `null` or `01` as written.
    document = parse(text, { mapAsMap: true, schema: 'failsafe', logLevel: 'error' });
  } catch (error) {
    throw refusal(messageOf(error));
  }
  const tables = document ? entriesOf(document, 'tables by name') : [];
  return new Map(tables.map(([table, value]) => [table.toLowerCase(), () => columnsOf(table, value)]));
}
