import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readlink, realpath, rm, symlink, writeFile } from 'node:fs/promises';
import { availableParallelism, tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { EngineError } from '../core/errors.ts';
import { machineMemory } from '../core/memory.ts';
import { cachePath, packagePath } from '../core/paths.ts';
import { HADOOP_VERSION, hadoopArtifact, STREAMING } from './hadoop.ts';
import { localConfDir, siteXml } from './hadoop-conf.ts';
import { JAVA_VERSION, log4jFlag, runJava } from './java.ts';
import { type Daemon, LOOPBACK } from './processes.ts';
import type { Release } from './release.ts';
import type { Runtime, Server } from './server.ts';
import { BYTEMAN_VERSION, NODE_MANAGERS, nodeManagerSite, PORTS, sites, yarnJavaArgs } from './yarn-sites.ts';

const YARN: Release = {
  name: 'yarn',
  title: 'HDFS and YARN',
  version: HADOOP_VERSION,
  javaVersion: JAVA_VERSION,
  artifacts: [
    ...['common', 'hdfs', 'hdfs-client', 'yarn-server-resourcemanager', 'yarn-server-nodemanager'],
    ...['mapreduce-client-app', 'mapreduce-client-jobclient'],
  ].map(hadoopArtifact),
  alone: [STREAMING, hadoopArtifact('yarn-server-timelineservice'), `org.jboss.byteman:byteman:${BYTEMAN_VERSION}`],
};

const NAME_NODE = 'org.apache.hadoop.hdfs.server.namenode.NameNode';

/** A name node, a data node, a resource manager and two node managers, each its own process. */
export function yarnServer(): Server {
  const folder = cachePath('services', 'yarn');
  const workLink = join(folder, 'work');
  return {
    release: YARN,
    folder,
    confDir: localConfDir(),
    address: `hdfs://${LOOPBACK}:${PORTS.nameNode}`,
    ports: [...Object.values(PORTS), ...NODE_MANAGERS.flatMap((ports) => Object.values(ports))],
    async prepare(runtime) {
      await requireNoQuote(folder);
      const work = await mkdtemp(join(tmpdir(), 'riffle-yarn-'));
      await symlink(work, workLink);
      return prepareCluster(folder, work, runtime);
    },
    isReady,
    async cleanUp() {
      const work = await readlink(workLink).catch(() => undefined);
      if (work) await rm(work, { recursive: true, force: true });
      await rm(workLink, { force: true });
    },
  };
}

/** HDFS puts the real path of its storage between single quotes in a shell command. */
async function requireNoQuote(folder: string): Promise<void> {
  if (!(await realpath(folder)).includes("'")) return;
  const message = `HDFS cannot keep its data in ${folder}, because the path holds an apostrophe.`;
  throw new EngineError({ code: 'cache-path', message, hint: 'Set RIFFLE_CACHE_DIR to another folder.' });
}

/** YARN pastes paths into shell commands unquoted, so containers reach everything through links in `work`. */
async function prepareCluster(folder: string, work: string, { java, jars }: Runtime): Promise<Daemon[]> {
  const links = { home: folder, jars, java: java.home, assets: packagePath('assets') };
  for (const [name, target] of Object.entries(links)) await symlink(target, join(work, name));
  await mkdir(localConfDir(), { recursive: true });
  const capacity = { memoryMb: Math.max(3072, Math.floor(machineMemory() / 2 ** 22)), cores: availableParallelism() };
  for (const [name, properties] of Object.entries(sites(work, capacity))) {
    await writeFile(join(localConfDir(), name), await siteXml(properties));
  }
  // The jars of HDFS lack its web pages, but WebHDFS starts only if their folders are on the class path.
  const pages = join(work, 'pages');
  for (const name of ['hdfs', 'datanode', 'static']) await mkdir(join(pages, 'webapps', name), { recursive: true });
  const common = ['-Xmx1g', '-cp', [localConfDir(), pages, join(jars, '*')].join(delimiter), log4jFlag('server')];
  const daemon = (name: string, ...args: string[]): Daemon => ({
    name,
    args: [...common, ...yarnJavaArgs(work), ...args],
    env: { JAVA_HOME: join(work, 'java'), HADOOP_HOME: work, HADOOP_CONF_DIR: join(work, 'home', 'conf') },
  });
  if (!existsSync(join(folder, 'data', 'name', 'current', 'VERSION'))) {
    await runJava(java, daemon('format', NAME_NODE, '-format', '-nonInteractive').args, 'format HDFS', folder);
  }
  return [
    daemon('namenode', NAME_NODE),
    daemon('datanode', 'org.apache.hadoop.hdfs.server.datanode.DataNode'),
    daemon('resourcemanager', 'org.apache.hadoop.yarn.server.resourcemanager.ResourceManager'),
    ...NODE_MANAGERS.map((ports, index) => {
      const name = `nodemanager-${index + 1}`;
      const flags = Object.entries(nodeManagerSite(join(work, name), ports)).map(([key, value]) => `-D${key}=${value}`);
      return daemon(name, 'org.apache.hadoop.yarn.server.nodemanager.NodeManager', ...flags);
    }),
  ];
}

async function isReady(): Promise<boolean> {
  const get = (port: number, path: string) =>
    fetch(`http://${LOOPBACK}:${port}${path}`, { signal: AbortSignal.timeout(10_000) })
      .then((reply) => reply.text())
      .catch(() => '');
  const hdfs = await get(PORTS.nameNodeWeb, '/jmx?qry=Hadoop:service=NameNode,name=FSNamesystemState');
  if (!/"FSState" : "Operational"/.test(hdfs) || !/"NumLiveDataNodes" : 1/.test(hdfs)) return false;
  return (await get(PORTS.resourceManagerWeb, '/ws/v1/cluster/metrics')).includes(
    `"activeNodes":${NODE_MANAGERS.length}`,
  );
}
