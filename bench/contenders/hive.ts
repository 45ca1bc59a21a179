import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { sparkName, sparkString } from '../../src/core/quote.ts';
import { siteXml } from '../../src/services/hadoop-conf.ts';
import { findJava, JAVA_VERSION, openPackages } from '../../src/services/java.ts';
import type { TableFile } from '../inputs/dataset.ts';
import type { Command } from '../processes.ts';
import { pythonTool } from '../python.ts';
import { type Contender, runWhole } from './contender.ts';

const LLAP = 'org.apache.hadoop.hive.llap';
/** Hive loads these three types, which PySpark's jars leave out, and hangs without them. */
const MISSING_TYPES = {
  LlapIo: `package ${LLAP}.io.api; public interface LlapIo<T> {}`,
  LlapProxy: `package ${LLAP}.io.api; public class LlapProxy {
    public static boolean isDaemon() { return false; }
    public static LlapIo<?> getIo() { return null; } }`,
  LlapSigner: `package ${LLAP}.security; public interface LlapSigner { interface Signable {} }`,
};

const hiveSite = (state: string) => ({
  'javax.jdo.option.ConnectionURL': `jdbc:derby:;databaseName=${join(state, 'metastore')};create=true`,
  'datanucleus.schema.autoCreateAll': true,
  'datanucleus.connectionPoolingType': 'HikariCP',
  'hive.metastore.schema.verification': false,
  'hive.metastore.warehouse.dir': join(state, 'warehouse'),
  'hive.exec.scratchdir': join(state, 'scratch'),
  'hive.exec.local.scratchdir': join(state, 'local'),
  'hadoop.tmp.dir': join(state, 'tmp'),
  'mapreduce.jobtracker.staging.root.dir': join(state, 'staging'),
  'fs.defaultFS': 'file:///',
  'mapreduce.framework.name': 'local',
  'hive.execution.engine': 'mr',
  'hive.cbo.enable': false,
  'hive.exec.submitviachild': false,
  'hive.exec.submit.local.task.via.child': false,
  'hive.strict.checks.cartesian.product': false,
  'hive.stats.autogather': false,
  'hive.async.log.enabled': false,
  'hive.exec.counters.pull.interval': 20,
  'io.file.buffer.size': 131072,
  'mapreduce.job.reduces': 1,
  'mapreduce.task.io.sort.mb': 400,
});

const BASE_PACKAGES = ['lang', 'lang.reflect', 'net', 'io', 'nio', 'util', 'util.concurrent', 'util.concurrent.atomic'];

async function pysparkHome(): Promise<string> {
  const python = join(await pythonTool('pyspark'), 'python');
  return (await execa(python, ['-c', 'import pyspark; print(pyspark.__path__[0])'])).stdout;
}

/** Sets Hive up in `state`, and returns how to run HiveQL there. */
async function install(state: string): Promise<(hiveQl: string) => Command> {
  const java = await findJava('Hive', JAVA_VERSION);
  const jars = join(process.env.SPARK_HOME ?? (await pysparkHome()), 'jars', '*');
  const classes = join(state, 'classes');
  await mkdir(classes, { recursive: true });
  for (const [name, source] of Object.entries(MISSING_TYPES)) await writeFile(join(state, `${name}.java`), source);
  const sources = Object.keys(MISSING_TYPES).map((name) => `${name}.java`);
  await execa(join(java.home, 'bin', 'javac'), ['-d', classes, ...sources], { cwd: state });
  await writeFile(join(classes, 'hive-site.xml'), await siteXml(hiveSite(state)));
  const launch = [
    ...[java.file, '-Xmx3g', '-Xverify:none', '-XX:+UseParallelGC', '-Djline.terminal=jline.UnsupportedTerminal'],
    ...openPackages('java.sql/java.sql', ...BASE_PACKAGES.map((name) => `java.base/java.${name}`)),
    ...['-cp', `${classes}:${jars}`, 'org.apache.hadoop.hive.cli.CliDriver'],
  ];
  return (hiveQl) => ({ argv: [...launch, '-e', hiveQl], cwd: state, env: { HADOOP_HOME: state } });
}

const createTable = ({ name, columns, delimiter = ',', path }: TableFile) =>
  `DROP TABLE IF EXISTS ${name};
  CREATE EXTERNAL TABLE ${name} (${columns.map((column) => `${sparkName(column.name)} ${column.type}`)})
  ROW FORMAT DELIMITED FIELDS TERMINATED BY ${JSON.stringify(delimiter)} LOCATION ${sparkString(dirname(path))};`;

/** Hive wants a query's common table expressions before the INSERT. */
function intoFolder(sql: string, folder: string): string {
  const insert = `INSERT OVERWRITE DIRECTORY ${sparkString(folder)} ROW FORMAT DELIMITED FIELDS TERMINATED BY '|'`;
  const [, tables = '', select = sql] = /^(\s*WITH .*?\))\s*(SELECT .*)$/is.exec(sql) ?? [];
  return `${tables} ${insert} ${select}`;
}

/** Hive 2.3 on Hadoop's local job runner, held to one core: its local tasks crash when they overlap. */
export function hive(state: string): Contender {
  let installed: ReturnType<typeof install> | undefined;
  let declared = '';
  return {
    name: 'Hive, one core',
    delimiter: '|',
    async start({ sql, data }) {
      installed ??= install(state);
      const command = await installed;
      const ddl = (await data()).text.map(createTable).join('\n');
      if (ddl !== declared) await runWhole(command(ddl), AbortSignal.timeout(600_000));
      declared = ddl;
      return {
        async run(output, signal) {
          const { peakBytes, errors } = await runWhole({ ...command(intoFolder(sql, output)), oneCore: true }, signal);
          const seconds = [...errors.matchAll(/^Time taken: ([\d.]+) seconds/gm)].at(-1)?.[1];
          return { peakBytes, queryMs: seconds ? Number(seconds) * 1000 : undefined };
        },
      };
    },
  };
}
