import { createReadStream, readFileSync } from 'node:fs';
import { parquetSql } from '../../../core/duckdb-paths.ts';
import { EngineError } from '../../../core/errors.ts';
import type { Workspace } from '../../../embedded/workspace.ts';
import { selectList } from '../../duckdb/row-files.ts';
import { unpackBlocks } from './blocks.ts';
import { jobSetting } from './context.ts';
import { aligned, copyInput, copyRange, STDIN, withFile } from './io.ts';
import { linesOf } from './lines.ts';
import { BLOCK_FOLDER, fileKey, type JobSpec, type MapSpec, SPLIT, SPLIT_FILE, type Split } from './spec.ts';

const READ_BYTES = 2 ** 20;

/** On a shared disk, the one line that Hadoop feeds a mapper says what to read. Otherwise it feeds the data. */
export function findSplit({ fed }: JobSpec): Split {
  if (!fed) return JSON.parse(readFileSync(STDIN, 'utf8'));
  const file = jobSetting('mapreduce.map.input.file');
  const splits = fed[fileKey(file)];
  if (!splits) throw new EngineError({ code: 'unknown-input', message: `Hadoop fed a mapper ${file}, unasked.` });
  return jobSetting('mapreduce.map.input.start') === '0' ? splits.first : splits.later;
}

/** Puts the split's data in the task's folder. Returns the paths of any blocks. */
export async function loadSplit({ fills, ranges }: Split): Promise<string[]> {
  if (fills === BLOCK_FOLDER) return unpackBlocks(linesIn(ranges), BLOCK_FOLDER);
  if (fills !== SPLIT_FILE) copyInput();
  else
    withFile(SPLIT_FILE, 'w', (to) => (ranges ? ranges.map((range) => copyRange(aligned(range), to)) : copyInput(to)));
  return [];
}

async function* linesIn(ranges: Split['ranges']): AsyncGenerator<Buffer> {
  if (!ranges) yield* linesOf(createReadStream('', { fd: STDIN, autoClose: false, highWaterMark: READ_BYTES }));
  for (const { path, start, end } of ranges?.map(aligned) ?? []) {
    if (start < end) yield* linesOf(createReadStream(path, { start, end: end - 1, highWaterMark: READ_BYTES }));
  }
}

/** Blocks may have more columns than the mapper reads: those that only the trace needed. */
export const blocksSql = (paths: readonly string[], { input }: MapSpec) =>
  `SELECT ${selectList(input)} FROM ${parquetSql(paths)}`;

type Operator = Readonly<{ name?: string; intermediate_rows?: number; children?: readonly Operator[] }>;

const PROFILE_FILE = 'profile.json';

/** Does `work`, which is one statement over `split`, and counts the split's rows without parsing text again. */
export async function countingInput<T>(workspace: Workspace, isText: boolean, work: () => Promise<T>) {
  if (!isText) return { result: await work(), records: await workspace.count(`SELECT count(*) FROM ${SPLIT}`) };
  const { connection } = workspace;
  await connection.run(`SET enable_profiling = 'json'; SET profiling_output = '${PROFILE_FILE}'`);
  await connection.run("SET tracked_metrics = ['operator.name', 'operator.intermediate_rows']");
  const result = await work();
  await connection.run('PRAGMA disable_profiling');
  return { result, records: textRows({ children: JSON.parse(readFileSync(PROFILE_FILE, 'utf8')).operator }) };
}

function textRows({ name = '', intermediate_rows = 0, children = [] }: Operator): number {
  const own = /^READ_(CSV|JSON|NDJSON)/.test(name) ? intermediate_rows : 0;
  return children.reduce((sum, child) => sum + textRows(child), own);
}
