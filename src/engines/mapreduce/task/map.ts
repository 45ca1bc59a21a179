import { statSync } from 'node:fs';
import { parquetSql } from '../../../core/duckdb-paths.ts';
import { present } from '../../../core/errors.ts';
import type { Records, SampleRecord } from '../../../core/report.ts';
import type { Workspace } from '../../../embedded/workspace.ts';
import { type Block, WIDE_ROWS, writePartitions, writeWhole } from '../../duckdb/row-files.ts';
import { writeBlocks } from './blocks.ts';
import { allRecords, reportOf, rowsIn, type Task, taskNumber } from './context.ts';
import { type Head, sampleHead } from './head.ts';
import { inPieces, send, writeOutput } from './io.ts';
import { recordOf, sample } from './samples.ts';
import { deliver } from './sink.ts';
import { type FollowedKey, type MapSpec, type Read, SPLIT, type Split } from './spec.ts';
import { blocksSql, countingInput, findSplit, loadSplit } from './split.ts';

/** A block with no reducer is for all of them, or for the output of a job that has none. */
type Output = Block & Readonly<{ reducer?: number }>;
type Mapped = Readonly<{ input: Records; output: Records; blocks: readonly Output[] }>;

/** A mapper runs once over its split for each time that the job reads that file. */
export async function runMap(task: Task): Promise<void> {
  const { job } = task;
  const split = findSplit(job);
  const loaded = await loadSplit(split);
  const done: Mapped[] = [];
  for (const read of split.reads) done.push(await mapOne(task, split, read, loaded));
  const [input, output] = [allRecords(done.map((one) => one.input)), allRecords(done.map((one) => one.output))];
  const report = reportOf(task, { phase: 'map', bytes: 0, input, output });
  // Reducer 0 passes reports on. So it always has input, without which Hadoop would drop its output.
  if (job.reduce) return send(0, job.reducers, report);
  const blocks = done.flatMap((one) => one.blocks);
  writeOutput([report], await deliver(task, blocks));
}

async function mapOne(task: Task, split: Split, read: Read, loaded: readonly string[]): Promise<Mapped> {
  const { job, workspace } = task;
  const map = present(job.maps[read.map], 'the work of a mapper');
  await workspace.rows(`CREATE OR REPLACE VIEW ${SPLIT} AS ${loaded.length > 0 ? blocksSql(loaded, map) : read.sql}`);
  const sql = map.withRepeatsSql && (await hasFewRepeats(workspace, map)) ? map.withRepeatsSql : map.sql;
  const { records, result: blocks } = await countingInput(workspace, split.head !== undefined, () =>
    write(task, { ...map, sql }, `output-${read.map}`),
  );
  const copies = map.shuffle && !map.shuffle.reducerSql ? job.reducers : 1;
  const head: Head = job.trace && records > 0 ? await sampleHead(workspace, { map, split, read, records }) : NO_HEAD;
  const output = {
    records: rowsIn(blocks) * copies,
    sample: job.trace ? await sampleOutput(task, map, blocks, head) : [],
  };
  if (map.shuffle) sendAll(task, map.shuffle.index, `${taskNumber()}-${read.map}`, blocks, head);
  return { input: { records, sample: head.sample }, output, blocks };
}

const NO_HEAD: Head = { sample: [], followed: [] };

async function write({ job, workspace }: Task, map: MapSpec, folder: string): Promise<Output[]> {
  if (!map.shuffle) return writeBlocks(workspace, map, folder, WIDE_ROWS);
  const { reducerSql } = map.shuffle;
  if (reducerSql && job.reducers > 1) {
    const blocks = await writePartitions(workspace, map, folder, reducerSql);
    return blocks.map(({ partition, ...block }) => ({ ...block, reducer: partition }));
  }
  return (await writeWhole(workspace, map, folder)).map((block) => ({ ...block, reducer: reducerSql ? 0 : undefined }));
}

const PROBED_ROWS = 50_000;
const MOSTLY_DISTINCT = 0.98;

/** Looking for repeats among millions of rows that have none costs more than the shuffle does. */
async function hasFewRepeats(workspace: Workspace, { withRepeatsSql }: MapSpec): Promise<boolean> {
  const first = `FROM (${withRepeatsSql}) LIMIT ${PROBED_ROWS}`;
  const distinct = await workspace.count(`SELECT count(DISTINCT hash(*COLUMNS(*))) FROM (${first})`);
  return distinct > PROBED_ROWS * MOSTLY_DISTINCT;
}

const isFor = (reducer: number | undefined) => (item: Readonly<{ reducer?: number }>) =>
  item.reducer === undefined || reducer === undefined || item.reducer === reducer;

async function sampleOutput({ workspace }: Task, map: MapSpec, blocks: readonly Output[], { followed }: Head) {
  const { source, columns, shuffle } = map;
  const records: SampleRecord[] = [];
  const reducers = new Set((followed.length > 0 ? followed : blocks.slice(0, 1)).map(({ reducer }) => reducer));
  for (const reducer of reducers) {
    const paths = blocks.filter(isFor(reducer)).map(({ path }) => path);
    if (paths.length === 0) continue;
    const sampled = { relation: parquetSql(paths), columns, key: shuffle?.key };
    for (const row of await sample(workspace, sampled, followed.filter(isFor(reducer)))) {
      records.push({ source, ...recordOf(row, columns, shuffle?.key), follow: row.follow, reducer });
    }
  }
  return records;
}

function sendAll({ job }: Task, shuffle: number, name: string, blocks: readonly Output[], { followed }: Head): void {
  const everyone = Array.from({ length: job.reducers }, (_, reducer) => reducer);
  for (const [i, { path, reducer }] of blocks.entries()) {
    const { size } = statSync(path);
    inPieces(path, (piece, offset) => {
      const message = { kind: 'piece', shuffle, file: `${name}-${i}`, size, offset } as const;
      for (const to of reducer === undefined ? everyone : [reducer]) send(to, job.reducers, message, piece);
    });
  }
  for (const { hash, label, reducer = 0 } of followed) {
    const key: FollowedKey = { hash, label };
    send(reducer, job.reducers, { kind: 'follow', key });
  }
}
