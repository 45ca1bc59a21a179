import { createReadStream } from 'node:fs';
import { parquetSql } from '../../../core/duckdb-paths.ts';
import { InputError } from '../../../core/errors.ts';
import { callWebHdfs, type Operation, splitAddress } from '../../../services/webhdfs.ts';
import type { Block } from '../../duckdb/row-files.ts';
import { jobSetting, type Task, taskNumber } from './context.ts';
import { RESULT } from './spec.ts';

const FILE = 'result.part';

/** Gives the blocks that belong in the job's output: none, if the rows go to a sink as this task's part of a file. */
export async function deliver({ job, workspace }: Task, blocks: readonly Block[]): Promise<readonly Block[]> {
  if (!job.sink) return blocks;
  const { sql, options, noRowsSql, folder, user, properties } = job.sink;
  const rows = blocks.length > 0 ? `FROM ${parquetSql(blocks.map(({ path }) => path))}` : noRowsSql;
  await workspace.rows(`SET preserve_insertion_order = true; CREATE VIEW ${RESULT} AS ${rows}`);
  await workspace.rows(`COPY (${sql}) TO '${FILE}' (${options})`);

  // A container may run as the node manager's user.
  process.env.HADOOP_USER_NAME = user;
  const conf = { properties: new Map(properties), fileSystem: folder };
  const draft = `${folder}/${jobSetting('mapreduce.task.attempt.id')}`;
  const put = async (query: Operation['query'], body?: Operation['body']) =>
    (await callWebHdfs(draft, { method: 'PUT', query, body }, conf)).resume();
  // An attempt that outlives its run must not bring the folder back.
  await put({ op: 'CREATE', createparent: false }, () => createReadStream(FILE));
  const destination = `${splitAddress(folder, conf).path}/part-${taskNumber()}`;
  await put({ op: 'RENAME', destination, renameoptions: 'NONE' }).catch((error) => {
    const anotherAttemptWon = error instanceof InputError && error.code === 'hdfs-exists';
    if (!anotherAttemptWon) throw error;
  });
  return [];
}
