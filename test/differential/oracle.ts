import { createHash } from 'node:crypto';
import { appendFileSync, existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { QueryError } from '../../src/core/errors.ts';
import { makeScratchFolder, openDatabase, Workspace } from '../../src/embedded/workspace.ts';
import { collect, Frame, SparkSession } from '../../src/engines/spark/client.ts';
import { readRows } from '../../src/session/output/rows.ts';
import type { Outcome } from './outcome.ts';

/** On a few rows, Spark spends its time compiling code and starting tasks. None of these changes an answer. */
export const SMALL_DATA = {
  'spark.sql.shuffle.partitions': '1',
  'spark.sql.leafNodeDefaultParallelism': '1',
  'spark.sql.adaptive.enabled': 'false',
  'spark.sql.codegen.wholeStage': 'false',
  'spark.sql.codegen.factoryMode': 'NO_CODEGEN',
  'spark.sql.legacy.storeAnalyzedPlanForView': 'true',
};

export async function openWorkspace() {
  const folder = makeScratchFolder();
  const database = await openDatabase(folder, { threads: 1 });
  const workspace = await Workspace.open(database);
  workspace.onClose(() => rmSync(folder, { recursive: true, force: true }));
  return workspace;
}

/** Spark's own answers to SQL text. With a cache file, each question is asked only once. */
export async function openOracle(cacheFile?: string) {
  const lines = cacheFile && existsSync(cacheFile) ? readFileSync(cacheFile, 'utf8').split('\n').slice(0, -1) : [];
  const known = new Map<string, Outcome>(lines.map((line) => JSON.parse(line)));
  if (cacheFile) mkdirSync(dirname(cacheFile), { recursive: true });
  const workspace = await openWorkspace();
  let session: SparkSession | undefined;
  let registered: readonly string[] | undefined;

  async function run(sql: string, setup: readonly string[]): Promise<Outcome> {
    session ??= await SparkSession.open({}, { properties: SMALL_DATA });
    for (const statement of registered === setup ? [] : setup) {
      for await (const _ of session.execute({ root: Frame.sql(statement).relation }));
    }
    registered = setup;
    try {
      const { columns, table } = await collect(session, Frame.sql(sql), workspace);
      const rows = await readRows(workspace, columns, `FROM ${table}`);
      await workspace.rows(`DROP TABLE ${table}`);
      return { types: columns.map(({ type }) => type), rows };
    } catch (error) {
      // Spark reports some faults in a value as plain Java exceptions. Only a lost server must stop the run.
      if (!(error instanceof QueryError)) await session.version();
      return { error: error.message.slice(0, 300), code: error.code };
    }
  }

  return {
    /** `setup` holds the statements that make the views which the query reads. */
    async ask(sql: string, setup: readonly string[] = []): Promise<Outcome> {
      const key = createHash('sha256')
        .update(JSON.stringify([sql, setup]))
        .digest('base64');
      const outcome = known.get(key) ?? (await run(sql, setup));
      if (cacheFile && !known.has(key)) appendFileSync(cacheFile, `${JSON.stringify([key, outcome])}\n`);
      known.set(key, outcome);
      return outcome;
    },
    async close() {
      await session?.close();
      await workspace.close();
    },
  };
}

export type Oracle = Awaited<ReturnType<typeof openOracle>>;
