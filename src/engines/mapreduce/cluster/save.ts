// Writes a result to HDFS without bringing its rows to this machine.
import { randomUUID } from 'node:crypto';
import { Readable } from 'node:stream';
import type { EngineTrace } from '../../../core/report.ts';
import type { Settings } from '../../../core/settings.ts';
import type { Plan, Query, Sort } from '../../../plan/plan.ts';
import { outputOf } from '../../../plan/walk.ts';
import { Hdfs } from '../../../services/hdfs.ts';
import { hadoopUser, nameNodeUrls, splitAddress } from '../../../services/webhdfs.ts';
import { printQuery } from '../../duckdb/print.ts';
import { byNumber, selectList } from '../../duckdb/row-files.ts';
import type { Destination } from '../../engine.ts';
import { runChain } from '../run/chain.ts';
import type { Run } from '../run/run.ts';
import { runOnHadoop } from '../runners/hadoop.ts';
import { cutIntoJobs } from '../stages/cut.ts';
import { noRowsSql } from '../stages/print.ts';
import { RESULT, type Sink } from '../task/spec.ts';

/** Whether jobs run on the cluster that holds the address. HDFS cannot join parts whose paths hold a comma. */
export async function canSaveByTasks(address: string, settings: Settings): Promise<boolean> {
  const hdfs = await Hdfs.open(settings);
  const { conf } = hdfs;
  if (!conf.fileSystem || hdfs.resolve(address, '..').includes(',')) return false;
  const nameNodes = (root: string) => nameNodeUrls(root, conf).join().replace('//localhost:', '//127.0.0.1:');
  return nameNodes(splitAddress(address, conf).root) === nameNodes(conf.fileSystem);
}

/** The last job's tasks each write a part beside the destination. The name node then joins them, moving no data. */
export async function saveByTasks(query: Query, destination: Destination, run: Run): Promise<EngineTrace> {
  const { settings, workspace } = run;
  const hdfs = await Hdfs.open(settings, workspace.signal);
  await hdfs.requireNoFolder(destination.address);
  const folder = hdfs.resolve(destination.address, '..', `.riffle-${randomUUID()}`);
  workspace.onClose(() => new Hdfs(hdfs.conf).delete(folder));
  const file = `${folder}/result`;
  await hdfs.writeOnce(file, () => Readable.from([destination.encoding.heading]));

  const plan = finishedByTasks(query.plan, destination.format === 'parquet');
  const { jobs, finish } = cutIntoJobs({ ...query, plan }, settings, run.site.slots);
  const sink = { ...formatting({ ...query, plan: finish }, destination), ...access(hdfs), folder };
  const sinking = jobs.map((job) => (job === jobs.at(-1) ? { ...job, sink } : job));
  const trace = await runChain({ jobs: sinking, finish }, runOnHadoop, run);

  const parts = (await hdfs.list(folder)).filter(({ name, bytes }) => name.startsWith('part-') && bytes > 0);
  await hdfs.concatenate(file, parts.map(({ path }) => path).sort(byNumber));
  await hdfs.replace(file, destination.address);
  return trace;
}

/**
 * A limit at the root is otherwise applied by the client, and Parquet files cannot be joined. A limit below the root
 * has one reducer take all the rows, and that reducer then also sorts them.
 */
function finishedByTasks(plan: Plan, needsOneWriter: boolean): Plan {
  const sort: Sort = plan.kind === 'sort' ? plan : { kind: 'sort', input: plan, keys: [], offset: 0 };
  const isLimited = sort.limit !== undefined || sort.offset > 0;
  if (!isLimited && !needsOneWriter) return plan;
  const gathered = isLimited ? sort : { ...sort, keys: [], limit: Number.MAX_SAFE_INTEGER };
  return { kind: 'sort', input: gathered, keys: sort.keys, offset: 0 };
}

function formatting(finish: Query, { encoding }: Destination): Pick<Sink, 'sql' | 'options' | 'noRowsSql'> {
  const columns = outputOf(finish.plan);
  const stored = `SELECT ${selectList(columns)} FROM ${RESULT}`;
  const rows = printQuery(finish, (node) => (node.kind === 'scan' ? stored : undefined));
  return {
    sql: `SELECT ${encoding.selectList} FROM (${rows})`,
    options: encoding.options,
    noRowsSql: noRowsSql(columns),
  };
}

/** Only what finds the name nodes goes into the job file, as other settings can hold secrets. */
function access({ conf }: Hdfs): Pick<Sink, 'user' | 'properties'> {
  const findsNameNode = /^dfs\.(http\.policy|ha\.namenodes|namenode\.https?-address)/;
  return { user: hadoopUser(), properties: [...conf.properties].filter(([name]) => findsNameNode.test(name)) };
}
