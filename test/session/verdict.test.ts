import { afterAll, describe, expect, test, vi } from 'vitest';
import { duckdbEngine } from '../../src/engines/duckdb/index.ts';
import { DEMO, EngineError, QueryError, Riffle } from '../../src/index.ts';

/** The fault to inject: it gets the right result as `r`, with `n` numbering its rows, and gives the engine's answer. */
const faults = vi.hoisted(() => new Map());

vi.mock('../../src/engines/registry.ts', async (original) => ({
  ...(await original()),
  loadEngine: async (name) => ({
    check: async () => {},
    async run(query, context) {
      const fault = faults.get(name) ?? 'FROM r';
      if (fault instanceof Error) throw fault;
      const { relation, trace } = await duckdbEngine.run(query, context);
      const columns = query.outputs.map((_, i) => `c${i}`).join(', ');
      const numbered = `SELECT *, row_number() OVER () AS n FROM (${relation})`;
      return { trace, relation: `WITH r AS (${numbered}) SELECT ${columns} FROM (${fault}) AS wrong(${columns})` };
    },
  }),
}));

const riffle = new Riffle({ data: DEMO.data, cache: false });
afterAll(() => riffle.close());

async function reportWith(sql, fault, engines = ['duckdb', 'pipes']) {
  faults.clear();
  faults.set('pipes', fault);
  const { report, result } = await riffle.compare(sql, { engines });
  await result.close();
  return report;
}
const verdictWith = async (sql, fault) => (await reportWith(sql, fault)).verdict;

const AGES = 'SELECT userid, age FROM users';
const SCORES = "(VALUES ('a', 1), ('b', 2), ('c', 2), ('d', 3)) AS t(name, score)";
const CLOSE = '(VALUES (1, 0.1D), (1, 0.2D), (2, 0.3D)) AS t(k, x)';
const SUMS =
  "SELECT k, sum(x) FROM (VALUES (1, 0.1D), (1, 0.2D), (2, 1e9D), (3, CAST('NaN' AS DOUBLE))) AS t(k, x) GROUP BY k";

describe('a wrong engine is caught', () => {
  test.each([
    ['a lost row', AGES, 'FROM r WHERE n <> 7'],
    ['a repeated row', AGES, 'FROM r UNION ALL FROM r WHERE n = 7'],
    ['one duplicate for another', 'SELECT * FROM VALUES (1), (1), (2) AS t(x)', 'VALUES (1), (2), (2)'],
    ['no rows', AGES, 'FROM r WHERE FALSE'],
    ['empty text for NULL', 'SELECT CAST(NULL AS STRING)', "SELECT ''"],
    ['the word for NULL', 'SELECT CAST(NULL AS STRING), 1.5D', "SELECT 'NULL', 1.5::DOUBLE"],
    ['the last digit of a bigint', 'SELECT 9007199254740993', 'SELECT c0 - 1 FROM r'],
    ['a sum wrong in its eighth digit', SUMS, 'SELECT c0, c1 * (1 + 1e-8) FROM r'],
    ['a plain double wrong in its eleventh digit', 'SELECT 1.5D', 'SELECT c0 + 1e-10 FROM r'],
    ['infinity for a number', 'SELECT 1.5D', "SELECT 'inf'::DOUBLE"],
    ['a tiny number for zero', 'SELECT 0D', 'SELECT 1e-300::DOUBLE'],
    ['the wrong order', `${AGES} ORDER BY age`, 'FROM r ORDER BY n DESC'],
    ['NULL at the wrong end', 'SELECT * FROM VALUES (1), (NULL) AS t(x) ORDER BY x', 'VALUES (1), (NULL)'],
    [
      'the wrong order by a hidden key',
      `SELECT name FROM ${SCORES} ORDER BY score`,
      "VALUES ('b'), ('a'), ('c'), ('d')",
    ],
    [
      'a wrong row under a LIMIT with no tie',
      `SELECT * FROM ${SCORES} ORDER BY score LIMIT 3`,
      "VALUES ('a', 1), ('b', 2), ('d', 2)",
    ],
    ['a wrong key under a tied LIMIT', `SELECT * FROM ${SCORES} ORDER BY score LIMIT 2`, "VALUES ('b', 2), ('c', 2)"],
    [
      'an invented row under a tied LIMIT',
      `SELECT * FROM ${SCORES} ORDER BY score LIMIT 2`,
      "VALUES ('a', 1), ('z', 2)",
    ],
    ['an invented row under a bare LIMIT', `SELECT * FROM ${SCORES} LIMIT 1`, "VALUES ('a', 3)"],
    ['too few rows under a bare LIMIT', `${AGES} LIMIT 5`, 'FROM r LIMIT 4'],
    [
      'a wrong count beside any_value',
      'SELECT gender, any_value(age), count(*) FROM users GROUP BY 1',
      'SELECT c0, 30, c2 + 1 FROM r',
    ],
    ['any_value of a constant', 'SELECT gender, any_value(gender) FROM users GROUP BY 1', "SELECT c0, 'x' FROM r"],
    ['max_by with one best row', `SELECT max_by(name, score) FROM ${SCORES}`, "SELECT 'c'"],
    [
      'a wrong name beside a tied row_number',
      `SELECT name, row_number() OVER (ORDER BY score) FROM ${SCORES}`,
      "SELECT replace(c0, 'b', 'z'), c1 FROM r",
    ],
    [
      'a wrong first row when ties are further down',
      `SELECT name FROM (SELECT *, row_number() OVER (ORDER BY score) AS n FROM ${SCORES}) WHERE n = 1`,
      "SELECT 'b'",
    ],
    [
      'a wrong rank of sums that are far apart',
      `SELECT k, rank() OVER (ORDER BY sum(x * k)) FROM ${CLOSE} GROUP BY k`,
      'SELECT c0, 1 FROM r',
    ],
    ['a wrong rank', `SELECT name, rank() OVER (ORDER BY score) FROM ${SCORES}`, 'SELECT c0, n::INT FROM r'],
  ])('%s', async (_, sql, fault) => {
    const verdict = await verdictWith(sql, fault);
    expect(verdict.status).toBe('differ');
    expect(verdict.cause).toContain('pipes');
  });

  test('the difference has counts, samples and the column at fault, and names the odd one out', async () => {
    const { verdict } = await reportWith(AGES, 'SELECT c0, CASE WHEN c0 <= 8 THEN -1 ELSE c1 END FROM r', [
      'duckdb',
      'pipes',
      'spark',
    ]);
    expect(verdict.cause).toBe('The results differ: duckdb and spark against pipes.');
    const [{ between, rowCounts, only, columns }] = verdict.differences;
    expect({ between, rowCounts, columns }).toEqual({
      between: ['duckdb', 'pipes'],
      rowCounts: [200, 200],
      columns: ['age'],
    });
    expect(only[0].count).toBe(8);
    expect(only[1]).toEqual({ count: 8, sample: [1, 2, 3, 4, 5].map((id) => [id, -1]) });
  });

  test('values that only changed rows are traced to their column', async () => {
    const sql = "SELECT * FROM VALUES (1, 'a', 10), (2, 'b', 20) AS t(id, name, amount)";
    expect((await verdictWith(sql, 'SELECT c0, c1, 30 - c2 FROM r')).differences[0].columns).toEqual(['amount']);
  });

  test('noise in other rows is not counted', async () => {
    const sql = 'SELECT sum(CAST(timestamp AS DOUBLE)) FROM rating GROUP BY movieid';
    const { differences } = await verdictWith(sql, 'SELECT c0 * (1 + 1e-14) FROM r WHERE n > 1');
    expect(differences[0].only.map(({ count }) => count)).toEqual([1, 0]);
  });
});

describe('equal results agree', () => {
  test.each([
    ['in another order', AGES, 'FROM r ORDER BY n DESC'],
    ['with ties in another order', `${AGES} ORDER BY age`, 'FROM r ORDER BY c1, n DESC'],
    [
      'with ties on a hidden key in another order',
      `SELECT name FROM ${SCORES} ORDER BY score`,
      "FROM r ORDER BY c0 = 'd', c0 <> 'a', n DESC",
    ],
    ['with NULL, NaN and arrays', "SELECT NULL, CAST('NaN' AS DOUBLE), split('a b', ' ')", 'FROM r'],
    ['with no rows', `${AGES} WHERE age < 0 ORDER BY age`, 'FROM r'],
  ])('%s', async (_, sql, fault) => {
    expect(await verdictWith(sql, fault)).toEqual({ status: 'agree' });
  });

  test('floating-point noise is said to be noise', async () => {
    const verdict = await verdictWith(SUMS, 'SELECT c0, c1 * (1 + 1e-13) FROM r');
    expect(verdict).toEqual({ status: 'agree', cause: expect.stringContaining('noise') });
  });
});

describe('several right answers are undetermined', () => {
  test.each([
    [
      /tie in ORDER BY/,
      `SELECT * FROM ${SCORES} ORDER BY score LIMIT 2`,
      "SELECT translate(c0, 'bc', 'cb'), c1 FROM r",
    ],
    [
      /tie in ORDER BY/,
      `SELECT name FROM ${SCORES} ORDER BY score LIMIT 9 OFFSET 2`,
      "SELECT translate(c0, 'bc', 'cb') FROM r",
    ],
    [/without ORDER BY/, `SELECT * FROM ${SCORES} LIMIT 1`, "VALUES ('d', 3)"],
    [/without ORDER BY/, `SELECT sum(score) FROM (SELECT * FROM ${SCORES} LIMIT 1)`, 'SELECT 3::BIGINT'],
    [
      /row_number/,
      `SELECT name, row_number() OVER (ORDER BY score) FROM ${SCORES}`,
      "SELECT translate(c0, 'bc', 'cb'), c1 FROM r",
    ],
    [
      /row_number/,
      `SELECT name FROM (SELECT *, row_number() OVER (ORDER BY score) AS n FROM ${SCORES}) WHERE n = 2`,
      "SELECT translate(c0, 'bc', 'cb') FROM r",
    ],
    [
      /lag/,
      `SELECT score, lag(name) OVER (ORDER BY score) FROM ${SCORES} `,
      "SELECT c0, CASE WHEN c0 > 1 THEN translate(c1, 'bc', 'cb') END FROM r WHERE c0 < 3 UNION ALL SELECT 3, 'x'",
    ],
    [/last digits/, `SELECT DISTINCT sum(x) FROM ${CLOSE} GROUP BY k`, 'FROM r LIMIT 1'],
    [/last digits/, `SELECT k, rank() OVER (ORDER BY sum(x)) FROM ${CLOSE} GROUP BY k`, 'SELECT c0, 1 FROM r'],
    [
      /last digits/,
      `WITH s AS (SELECT k, sum(x) v FROM ${CLOSE} GROUP BY k) SELECT k FROM s WHERE v = (SELECT max(v) FROM s)`,
      'FROM r WHERE FALSE',
    ],
    [/first/, `SELECT first(name), count(*) FROM ${SCORES}`, "SELECT 'd', c1 FROM r"],
    [
      /floating-point sum/,
      'SELECT sum(x) FROM VALUES (0.1D), (0.2D), (-0.3D) AS t(x)',
      'SELECT 2.7755575615628914e-17::DOUBLE',
    ],
    [
      /floating-point sum/,
      'SELECT 1 FROM VALUES (0.1D), (0.2D), (0.3D) AS t(x) HAVING sum(x) > 0.6D',
      'FROM r WHERE FALSE',
    ],
  ])('%s: %s', async (reason, sql, fault) => {
    const verdict = await verdictWith(sql, fault);
    expect(verdict.status).toBe('undetermined');
    expect(verdict.cause).toMatch(reason);
  });
});

describe('failures', () => {
  const overflow = new QueryError({ code: 'overflow', message: 'Overflow.' });

  test("one engine's failure hides no other", async () => {
    const down = new EngineError({ code: 'down', message: 'It is down.' });
    const { result, runs, verdict } = await reportWith(AGES, down, ['pipes', 'duckdb', 'spark']);
    expect(result.rowCount).toBe(200);
    expect(runs.pipes.error.message).toBe('It is down.');
    expect(verdict).toEqual({
      status: 'undetermined',
      cause: 'pipes failed, so it was not compared. The other engines agree.',
    });
  });

  test('an error on one engine alone is a difference, unless the row may be dropped', async () => {
    expect((await verdictWith('SELECT age + 1 FROM users', overflow)).status).toBe('differ');
    expect((await verdictWith('SELECT age FROM users WHERE age + 1 > 0', overflow)).status).toBe('undetermined');
  });

  test("when every engine fails, the query's own fault is thrown", async () => {
    await expect(
      reportWith('SELECT 1 / (age - age) FROM users', new EngineError({ code: 'down', message: '' }), [
        'pipes',
        'duckdb',
      ]),
    ).rejects.toThrow(/by zero/);
  });
});
