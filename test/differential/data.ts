import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { sparkString } from '../../src/core/quote.ts';
import { type Random, randomFrom } from './random.ts';

export type Kind = 'int' | 'decimal' | 'double' | 'string' | 'boolean' | 'date' | 'timestamp';

type ColumnSpec = { name: string; type: string; kind: Kind; values: string[]; extremes?: string[] };

/** Few distinct values, so that joins match and groups and ties are common. */
export const COLUMNS: ColumnSpec[] = [
  { name: 'k', type: 'int', kind: 'int', values: ['0', '1', '2', '3', '-1'] },
  {
    name: 'n',
    type: 'int',
    kind: 'int',
    values: ['0', '1', '2', '5', '-7', '10', '99'],
    extremes: ['2147483647', '-2147483648'],
  },
  {
    name: 'big',
    type: 'bigint',
    kind: 'int',
    values: ['0', '1', '3', '-2', '4294967296'],
    extremes: ['9007199254740993', '9007199254740992', '-9007199254740993'],
  },
  {
    name: 'price',
    type: 'decimal(12,2)',
    kind: 'decimal',
    values: ['0.00', '1.00', '2.50', '-0.05', '3.35', '100.10'],
    extremes: ['9999999999.99', '-9999999999.99'],
  },
  {
    name: 'rate',
    type: 'decimal(24,6)',
    kind: 'decimal',
    values: ['0.000001', '1.000000', '-2.500000', '0.333333'],
    extremes: ['123456789012345678.901234'],
  },
  // Sums of these are exact in any order.
  {
    name: 'x',
    type: 'double',
    kind: 'double',
    values: ['0.0', '1.0', '2.5', '-1.5', '0.25', '1.0E7'],
    extremes: ['NaN', 'Infinity', '-Infinity', '-0.0'],
  },
  {
    name: 's',
    type: 'string',
    kind: 'string',
    values: ['a', 'A', 'b', 'ab', '', ' a ', 'a b c', 'é', '10', '9'],
    extremes: ['😀', 'ｆ', 'Straße', 'two\nlines', 'a,"b"', 'tab\t', '\\N', "it's"],
  },
  { name: 'flag', type: 'boolean', kind: 'boolean', values: ['true', 'false'] },
  {
    name: 'born',
    type: 'date',
    kind: 'date',
    values: ['2020-01-31', '2020-02-29', '2021-01-03', '1969-12-31'],
    extremes: ['1582-10-10', '2999-12-31'],
  },
  {
    name: 'seen',
    type: 'timestamp',
    kind: 'timestamp',
    values: ['2020-01-31 00:00:00', '2020-01-31 23:59:59.5', '2021-01-03 12:00:00'],
    extremes: ['1969-12-31 23:59:59.999999'],
  },
];

const SIZES = { t1: [12, 30], t2: [5, 12], t3: [1, 4], nothing: [0, 0] };
export const TABLES = Object.keys(SIZES);

function makeRows(random: Random, [least, most]: number[]) {
  const styles = COLUMNS.map(() => ({
    nulls: random.pick([0, 10, 20, 20, 50]),
    skew: random.pick([0, 0, 70]),
    extremes: random.pick([0, 0, 20]),
  }));
  const cell = ({ values, extremes = values }: ColumnSpec, i: number) => {
    if (random.chance(styles[i].nulls)) return null;
    return random.chance(styles[i].skew)
      ? values[1]
      : random.pick(random.chance(styles[i].extremes) ? extremes : values);
  };
  return random.several(least, most, (id) => [`${id + 1}`, ...COLUMNS.map(cell)]);
}

const csvField = (value: string | null) =>
  value === null ? '' : /^[\w.:-]+$/.test(value) ? value : `"${value.replaceAll('"', '""')}"`;

/** Writes tables as CSV files, and returns statements that give Spark the same rows without reading those files. */
export function writeTables(folder: string, seed: string): string[] {
  const random = randomFrom('data', seed);
  const columns = [{ name: 'id', type: 'int' }, ...COLUMNS];
  mkdirSync(folder, { recursive: true });
  const schema = columns.map(({ name, type }) => `  ${name}: ${type}\n`).join('');
  writeFileSync(join(folder, 'schemas.yaml'), TABLES.map((table) => `${table}:\n${schema}`).join(''));
  return Object.entries(SIZES).map(([table, size]) => {
    const rows = makeRows(random, size);
    const names = columns.map(({ name }) => name);
    writeFileSync(join(folder, `${table}.csv`), [names, ...rows].map((row) => `${row.map(csvField)}\n`).join(''));
    const tuples = (rows.length > 0 ? rows : [names.map(() => null)]).map(
      (row) =>
        `(${row.map((value, i) => `CAST(${value === null ? 'NULL' : sparkString(value)} AS ${columns[i].type})`)})`,
    );
    return `CREATE OR REPLACE TEMP VIEW ${table} AS SELECT * FROM VALUES ${tuples} v(${names}) WHERE ${rows.length > 0}`;
  });
}
