import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect } from 'vitest';
import { AGGREGATE_FAMILIES, SCALAR_FAMILIES } from '../../src/functions/registry.ts';
import { type Outcome, sameCell } from '../differential/outcome.ts';

export const SAMPLE = [
  [1, 10, 'a'],
  [2, 20, 'B'],
  [3, 20, null],
  [4, null, 'c'],
];

/** The sample table `t`, as a file, so that jobs have something to read. */
export function writeSample() {
  const data = mkdtempSync(join(tmpdir(), 'riffle-sample-'));
  writeFileSync(join(data, 't.csv'), `id,x,name\n${SAMPLE.join('\n')}\n`);
  writeFileSync(join(data, 'schemas.yaml'), 't: { id: int, x: int, name: string }\n');
  return { data, remove: () => rmSync(data, { recursive: true }) };
}

const examplesOf = (families, kindOf) =>
  Object.values(families)
    .flat()
    .flatMap((definition) =>
      Object.entries(definition.examples ?? {}).map(([sql, gives]) => ({ sql, gives, kind: kindOf(definition) })),
    );

export const EXAMPLES = [
  ...examplesOf(SCALAR_FAMILIES, () => 'scalar'),
  ...examplesOf(AGGREGATE_FAMILIES, ({ windowOnly }) => (windowOnly ? 'window' : 'aggregate')),
];

const CLAUSES = { scalar: ' WHERE id = 1', aggregate: '', window: ' ORDER BY id' };

/** Runs examples of one kind as one query. One that should fail must come alone. */
export async function checkExamples(examples, run: (sql: string) => Promise<Outcome>) {
  const [{ kind, gives }] = examples;
  const outcome = await run(
    `SELECT ${examples.map(({ sql }, i) => `${sql} AS e${i}`).join(', ')} FROM t${CLAUSES[kind]}`,
  );
  if (gives instanceof RegExp) {
    expect(outcome).toEqual({ error: expect.stringMatching(gives), code: expect.not.stringMatching('crash') });
    return;
  }
  expect(outcome).toHaveProperty('rows');
  const wrong = examples
    .map(({ sql, gives }, i) => ({
      sql,
      gives,
      got: kind === 'window' ? outcome.rows.map((row) => row[i]) : outcome.rows[0][i],
      type: outcome.types[i],
    }))
    .filter(({ gives, got, type }) => !sameCell(gives, got, type, 1e-12));
  expect(wrong).toEqual([]);
  return outcome.types;
}
