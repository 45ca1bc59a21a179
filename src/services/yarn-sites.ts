import { join } from 'node:path';
import { LOCAL_HDFS_PORT } from './hadoop-conf.ts';
import { openPackages } from './java.ts';
import { LOOPBACK } from './processes.ts';

export const PORTS = {
  nameNode: LOCAL_HDFS_PORT,
  nameNodeWeb: 9870,
  dataNode: 9866,
  dataNodeIpc: 9867,
  dataNodeWeb: 9864,
  scheduler: 8030,
  tracker: 8031,
  resourceManager: 8032,
  admin: 8033,
  resourceManagerWeb: 8088,
};

export const NODE_MANAGERS = [
  { localizer: 8040, containers: 8041, web: 8042, shuffle: 13562 },
  { localizer: 8050, containers: 8051, web: 8052, shuffle: 13563 },
] as const;

export const BYTEMAN_VERSION = '4.0.27';

const at = (port: number) => `${LOOPBACK}:${port}`;
const QUICK_START = ['-XX:+UseSerialGC', '-XX:TieredStopAtLevel=1', '-Djava.net.preferIPv4Stack=true'];

/** Flags for every JVM that listens: the daemons and each job's application master. */
export function yarnJavaArgs(work: string): string[] {
  const agent = join(work, 'jars', `byteman-${BYTEMAN_VERSION}.jar`);
  return [
    ...QUICK_START,
    ...openPackages('java.base/java.lang'),
    `-javaagent:${agent}=script:${join(work, 'assets', 'loopback.btm')},boot:${agent}`,
  ];
}

/** The cluster's configuration files. `capacity` is what each node manager offers. */
export function sites(work: string, capacity: Readonly<{ memoryMb: number; cores: number }>) {
  const data = join(work, 'home', 'data');
  const classpath = [join(work, 'home', 'conf'), join(work, 'jars', '*')].join(',');
  return {
    'core-site.xml': {
      'fs.defaultFS': `hdfs://${at(PORTS.nameNode)}`,
      'ipc.client.connect.retry.interval': 300,
    },
    'hdfs-site.xml': {
      'dfs.replication': 1,
      // Else a web page that the user opens could read files through the browser.
      'dfs.webhdfs.rest-csrf.enabled': true,
      'dfs.webhdfs.rest-csrf.methods-to-ignore': 'TRACE',
      'dfs.namenode.name.dir': `file://${data}/name`,
      'dfs.namenode.http-address': at(PORTS.nameNodeWeb),
      'dfs.namenode.safemode.extension': 0,
      'dfs.datanode.data.dir': `file://${data}/blocks`,
      'dfs.datanode.hostname': LOOPBACK,
      'dfs.datanode.address': at(PORTS.dataNode),
      'dfs.datanode.ipc.address': at(PORTS.dataNodeIpc),
      'dfs.datanode.http.address': at(PORTS.dataNodeWeb),
      'dfs.client.block.write.locateFollowingBlock.initial.delay.ms': 50,
      'dfs.client.block.write.locateFollowingBlock.retries': 10,
    },
    'yarn-site.xml': {
      'yarn.resourcemanager.hostname': LOOPBACK,
      'yarn.resourcemanager.nodemanagers.heartbeat-interval-ms': 100,
      'yarn.resourcemanager.connect.retry-interval.ms': 500,
      'yarn.resourcemanager.connect.max-wait.ms': 60_000,
      // Else any web page that the user opens could try to start programs through the REST interface.
      'yarn.webapp.enable-rest-app-submissions': false,
      'yarn.scheduler.minimum-allocation-mb': 256,
      'yarn.scheduler.maximum-allocation-mb': capacity.memoryMb,
      'yarn.application.classpath': classpath,
      'yarn.nodemanager.hostname': LOOPBACK,
      'yarn.nodemanager.aux-services': 'mapreduce_shuffle',
      'yarn.nodemanager.env-whitelist': 'JAVA_HOME,HADOOP_HOME,HADOOP_CONF_DIR,PATH,LC_ALL',
      'yarn.nodemanager.resource.memory-mb': capacity.memoryMb,
      'yarn.nodemanager.resource.cpu-vcores': capacity.cores,
      // The JVM and Node both reserve far more address space than they use. Real memory is still checked.
      'yarn.nodemanager.vmem-check-enabled': false,
      'yarn.nodemanager.disk-health-checker.max-disk-utilization-per-disk-percentage': 100,
    },
    'mapred-site.xml': {
      'mapreduce.framework.name': 'yarn',
      'mapreduce.application.classpath': classpath,
      'mapreduce.client.submit.file.replication': 1,
      'mapreduce.admin.map.child.java.opts': QUICK_START.join(' '),
      'mapreduce.admin.reduce.child.java.opts': QUICK_START.join(' '),
      'yarn.app.mapreduce.am.admin-command-opts': yarnJavaArgs(work).join(' '),
      'yarn.app.mapreduce.am.command-opts': '-Xmx512m',
      'yarn.app.mapreduce.am.resource.mb': 1024,
      'yarn.app.mapreduce.am.scheduler.heartbeat.interval-ms': 100,
    },
    'capacity-scheduler.xml': {
      'yarn.scheduler.capacity.root.queues': 'default',
      'yarn.scheduler.capacity.root.default.capacity': 100,
      'yarn.scheduler.capacity.maximum-am-resource-percent': 0.4,
      'yarn.scheduler.capacity.node-locality-delay': 0,
    },
  };
}

/** What sets one node manager apart from the other. */
export const nodeManagerSite = (folder: string, ports: (typeof NODE_MANAGERS)[number]) => ({
  'yarn.nodemanager.address': at(ports.containers),
  'yarn.nodemanager.localizer.address': at(ports.localizer),
  'yarn.nodemanager.webapp.address': at(ports.web),
  'mapreduce.shuffle.port': ports.shuffle,
  'yarn.nodemanager.local-dirs': join(folder, 'local'),
  'yarn.nodemanager.log-dirs': join(folder, 'logs'),
});
