import { duckdbString, sparkName, sparkString } from '../../src/core/quote.ts';
import { openDatabase, Workspace } from '../../src/embedded/workspace.ts';
import { collect, Frame, SparkSession } from '../../src/engines/spark/client.ts';
import type { Message } from '../../src/engines/spark/connect/protocol.ts';
import { Riffle } from '../../src/index.ts';
import type { TableFile } from '../inputs/dataset.ts';
import type { Contender } from './contender.ts';
import { settingsFor } from './riffle.ts';

function createView({ name, path, format, delimiter = ',', columns }: TableFile): string {
  const schema = columns.map((column) => `${sparkName(column.name)} ${column.type}`).join(', ');
  const options = `path ${sparkString(`file:${path}`)}, sep ${sparkString(delimiter)}`;
  return `CREATE TEMPORARY VIEW ${name} (${schema}) USING ${format === 'jsonl' ? 'json' : format} OPTIONS (${options})`;
}

/** The session settings that Riffle itself chooses for this query, as its PySpark listing shows them. */
async function tunedProperties(sql: string, tables: readonly TableFile[]): Promise<Record<string, string>> {
  const riffle = new Riffle(settingsFor(tables));
  const { spark } = await riffle.explain(sql).finally(() => riffle.close());
  const pairs = [...spark.pyspark.matchAll(/^spark\.conf\.set\((.*)\)$/gm)].map(([, pair]) => JSON.parse(`[${pair}]`));
  return Object.fromEntries(pairs);
}

const UNTRIMMED = { ignoreLeadingWhiteSpace: 'false', ignoreTrailingWhiteSpace: 'false' };

/** `spark.sql` of the plain query in one long-lived session. Spark writes a bulky result itself, which is quicker. */
export const sparkSql: Contender = {
  name: 'spark.sql, warm',
  async start({ sql, data, bulky }, scratch) {
    const tables = (await data()).text;
    const session = await SparkSession.open({}, { properties: await tunedProperties(sql, tables) });
    const database = await openDatabase(scratch);
    const execute = async (plan: Message<'Plan'>, signal?: AbortSignal) => {
      for await (const _ of session.execute(plan, signal));
    };
    const write = (path: string, signal: AbortSignal) => {
      // A file cannot hold the two `userid` columns of the join under one name.
      const input = Frame.sql(
        sql.replace('SELECT *', 'SELECT rating.*, users.userid AS id, users.* EXCEPT (userid)'),
      ).relation;
      const writeOperation = { input, source: 'csv', path: `file:${path}`, options: UNTRIMMED };
      return execute({ command: { writeOperation } }, signal);
    };
    const fetch = async (path: string, signal: AbortSignal) => {
      const workspace = await Workspace.open(database, signal);
      const { table } = await collect(session, Frame.sql(sql), workspace);
      await workspace.rows(`COPY ${table} TO ${duckdbString(path)} (FORMAT csv, HEADER false)`);
      await workspace.close();
    };
    for (const table of tables) await execute({ root: Frame.sql(createView(table)).relation });
    return {
      run: (output, signal) => (bulky ? write : fetch)(output, signal).then(() => ({})),
      settle: async () => {},
      async stop() {
        await session.close();
        database.closeSync();
      },
    };
  },
};
