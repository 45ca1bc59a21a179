import { randomUUID } from 'node:crypto';
import { type DuckDBAppender, DuckDBDataChunk } from '@duckdb/node-api';
import duckdb from '@duckdb/node-bindings';
import { type Table, tableFromIPC } from '@uwdata/flechette';
import { present } from '../../core/errors.ts';
import type { SparkOperator } from '../../core/report.ts';
import type { Field } from '../../core/types.ts';
import type { Workspace } from '../../embedded/workspace.ts';
import { duckdbType } from '../../functions/index.ts';
import { copyRows, sqlTypeOf } from './arrow-vectors.ts';
import type { Frame } from './connect/frame.ts';
import type { Message } from './connect/protocol.ts';
import type { SparkSession } from './connect/session.ts';
import { physicalPlanOf } from './physical-plan.ts';

export type Collected = Readonly<{
  /** The names and types that Spark gave. */
  columns: readonly Field[];
  /** The workspace's temporary table that holds the rows, in order, as `c0`, `c1`, ... */
  table: string;
  physicalPlan: SparkOperator | undefined;
}>;

function append(appender: DuckDBAppender, arrow: Table): void {
  const chunk = DuckDBDataChunk.create(arrow.children.map((_, i) => appender.columnType(i)));
  const size = duckdb.vector_size();
  arrow.children[0]?.data.forEach(({ length }, part) => {
    for (let start = 0; start < length; start += size) {
      const count = Math.min(size, length - start);
      chunk.reset();
      chunk.rowCount = count;
      arrow.children.forEach(({ data }, i) => {
        copyRows(duckdb.data_chunk_get_vector(chunk.chunk, i), { batch: present(data[part], 'batch'), start, count });
      });
      appender.appendDataChunk(chunk);
    }
  });
}

async function createTable(workspace: Workspace, table: string, { schema }: Table) {
  const columns = schema.fields.map(({ name, type }) => ({ name, type: sqlTypeOf(type) }));
  await workspace.rows(`CREATE TEMP TABLE ${table} (${columns.map(({ type }, i) => `c${i} ${duckdbType(type)}`)})`);
  return { columns, appender: await workspace.connection.createAppender(table, 'main', 'temp') };
}

/** Runs a DataFrame and streams its rows into the workspace, one Arrow batch at a time. */
export async function collect(
  session: SparkSession,
  frame: Frame,
  workspace: Workspace,
  onProgress?: (progress: Message<'ExecutionProgress'>) => void,
): Promise<Collected> {
  const table = `spark_${randomUUID().replaceAll('-', '')}`;
  let target: Awaited<ReturnType<typeof createTable>> | undefined;
  let physicalPlan: SparkOperator | undefined;
  try {
    for await (const response of session.execute({ root: frame.relation }, workspace.signal)) {
      if (response.executionProgress) onProgress?.(response.executionProgress);
      if (response.metrics) physicalPlan = physicalPlanOf(response.metrics);
      if (!response.arrowBatch?.data) continue;
      // Typed arrays need an aligned start, which a copy has.
      const arrow = tableFromIPC(new Uint8Array(response.arrowBatch.data));
      target ??= await createTable(workspace, table, arrow);
      append(target.appender, arrow);
    }
  } finally {
    target?.appender.closeSync();
  }
  return { columns: present(target, 'result from Spark').columns, table, physicalPlan };
}
