import { duckdbString } from '../../core/quote.ts';
import { toText } from '../casts/to-text.ts';
import type { Rendering, Scalar } from '../definition.ts';
import { as, bind, each, joined, raise, type Sql } from '../duckdb.ts';
import { unsupported } from '../faults.ts';
import { constant } from '../literals.ts';

const PATH_STEP = /\.([^.[*"\\]+)|\['([^'?*"\\]+)'\]|\[(\d+)\]/g;
const STRING = String.raw`"(?:[^"\\]|\\.)*"`;
const FRACTION = String.raw`-?\d+[.eE][\d.eE+-]*`;

/** DuckDB also reads trailing commas and NaN, and Spark single quotes, raw control characters and trailing text. */
function whenValid(json: Sql, sql: string): string {
  const outsideStrings = `regexp_replace(${json}, '${STRING}', '""', 'g')`;
  const extension = String.raw`'(?i),\s*[}\]]|nan|inf'`;
  const onlyDuckDbReads = `CASE WHEN regexp_matches(${json}, ${extension}) THEN regexp_matches(${outsideStrings}, ${extension}) END`;
  const sparkMayRead = String.raw`regexp_matches(${json}, '(?s)^\s*[{\[](?:.*[''\x00-\x1f].*[}\]]\s*$|.*[}\]]\s*[^\s,}\]"][^"]*$)')`;
  const refusal = raise('JSON that is not standard is not supported: {}', json);
  return `CASE WHEN ${onlyDuckDbReads} THEN NULL WHEN json_valid(${json}) THEN ${sql} WHEN ${sparkMayRead} THEN ${refusal} END`;
}

/** Spark writes each fraction anew, as Java prints a double. */
function withJavaNumbers(text: string): string {
  const tokens = each(
    `regexp_extract_all(${text}, '${STRING}|${FRACTION}|[^"]')`,
    (token) =>
      `CASE WHEN regexp_full_match(${token}, '${FRACTION}') THEN ${bind(as(token, 'double'), (x) => toText(x, 'double'))} ELSE ${token} END`,
  );
  return `CASE WHEN regexp_matches(${text}, '\\d[.eE]') THEN ${joined(tokens)} ELSE ${text} END`;
}

const jsonValue: Rendering = ([json, path]) => {
  const text = constant(path, 'A JSON path');
  if (!text.startsWith('$') || text.replace(PATH_STEP, '') !== '$')
    throw unsupported(`The JSON path '${text}'`, "Paths look like $.a['b'][0].");
  const steps = text.replace(PATH_STEP, (step, name?: string, quoted?: string) =>
    (name ?? quoted) ? `."${name ?? quoted}"` : step,
  );
  // Spark gives NULL for a null only when a name led to it.
  const ofNull = steps.endsWith('"') ? 'NULL' : "'null'";
  const value = bind(
    as(`json_extract(${json}, ${duckdbString(steps)})`, 'string'),
    (found) =>
      `CASE WHEN ${found} = 'null' THEN ${ofNull} WHEN ${found} LIKE '"%' THEN (${found} ->> '$') ELSE ${withJavaNumbers(found)} END`,
  );
  return whenValid(json, value);
};

export const json: Scalar[] = [
  {
    name: 'get_json_object',
    summary: 'The value at a literal path of names and indexes, as text; NULL if there is none or the JSON is broken.',
    examples: {
      'get_json_object(\'{"a": [1, {"b": "x"}]}\', \'$.a[1].b\')': 'x',
      "get_json_object('{\"a\": [1, 2]}', '$.a')": '[1,2]',
    },
    takes: { json: 'string', path: 'string' },
    returns: 'string',
    fails: true,
    duckdb: jsonValue,
  },
  {
    name: 'json_array_length',
    summary: 'The number of elements of a JSON array; NULL for anything else.',
    examples: { "json_array_length('[1, [2, 3]]')": 2 },
    takes: { json: 'string' },
    returns: 'int',
    fails: true,
    duckdb: ([json]) =>
      whenValid(json, `CASE WHEN json_type(${json}) = 'ARRAY' THEN ${as(`json_array_length(${json})`, 'int')} END`),
  },
];
