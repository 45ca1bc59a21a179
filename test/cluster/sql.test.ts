import { readFile, writeFile } from 'node:fs/promises';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { sparkString } from '../../src/core/quote.ts';
import { openDatabase, Workspace } from '../../src/embedded/workspace.ts';
import { collect, Frame, SparkSession } from '../../src/engines/spark/client.ts';
import { Riffle } from '../../src/index.ts';
import { readRows } from '../../src/session/output/rows.ts';
import { answers, DATA, runner, SUITES } from '../sql/cases.ts';

const riffle = new Riffle({ data: DATA, cache: false });
let session;
let workspace;

beforeAll(async () => {
  workspace = await Workspace.open(await openDatabase(''));
  session = await SparkSession.open({}, { properties: { 'spark.sql.shuffle.partitions': '1' } });
  for (const { name, columns } of await riffle.tables()) {
    const schema = columns.map((column) => `${column.name} ${column.type}`).join(', ');
    const options = `path ${sparkString(`${DATA}/${name}.csv`)}, header true, multiLine true, escape '"'`;
    const root = Frame.sql(`CREATE TEMP VIEW ${name} (${schema}) USING csv OPTIONS (${options})`).relation;
    for await (const _ of session.execute({ root }));
  }
});

afterAll(() => Promise.all([riffle.close(), session?.close(), workspace?.close()]));

async function sparkSql(sql) {
  const { columns, table } = await collect(session, Frame.sql(sql), workspace);
  return { columns, rows: await readRows(workspace, columns, `FROM ${table}`) };
}

describe.each(SUITES)('$name', ({ stem, queries }) => {
  // Only `spark.sql` on the original text may write the expected rows: run this with WRITE_ROWS=1.
  test("the expected rows are Spark's own", async () => {
    const text = await answers(queries, sparkSql);
    if (process.env.WRITE_ROWS) await writeFile(`${stem}.rows`, text);
    expect(text).toBe(await readFile(`${stem}.rows`, 'utf8'));
  });

  test.each(['spark', 'pipes'])('%s gives them', async (engine) => {
    expect(await answers(queries, runner(riffle, engine))).toBe(await readFile(`${stem}.rows`, 'utf8'));
  });
});
