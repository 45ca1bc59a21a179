import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { EngineError } from '../../../core/errors.ts';
import type { Settings } from '../../../core/settings.ts';
import { hadoopCommand } from '../../../services/hadoop.ts';
import type { HadoopConf } from '../../../services/hadoop-conf.ts';
import { javaEnv } from '../../../services/java.ts';

type Properties = Readonly<Record<string, string>>;
type Metrics = Readonly<{ clusterMetrics: Readonly<{ totalMB: number; totalVirtualCores: number }> }>;

const ASSUMED_SLOTS = 8;

/** How a client finds the cluster. With no configuration folder, YARN is taken to run on the name node's host. */
export function connectionProperties({ confDir, properties }: HadoopConf, fileSystem: string): Properties {
  const mapredHome = 'HADOOP_MAPRED_HOME=$HADOOP_COMMON_HOME';
  const assumed = {
    'mapreduce.framework.name': 'yarn',
    'yarn.resourcemanager.hostname': new URL(fileSystem).hostname,
    'yarn.app.mapreduce.am.env': mapredHome,
    'mapreduce.map.env': mapredHome,
    'mapreduce.reduce.env': mapredHome,
  };
  const defaults = {
    ...(!confDir && assumed),
    // Hadoop's own patience with a resource manager that is down is a quarter of an hour.
    'yarn.resourcemanager.connect.max-wait.ms': '30000',
    'yarn.resourcemanager.connect.retry-interval.ms': '3000',
    'ipc.client.connect.max.retries': '2',
  };
  const unset = Object.entries(defaults).filter(([name]) => !properties.has(name));
  return { 'fs.defaultFS': fileSystem, ...Object.fromEntries(unset) };
}

/** How many containers of this size the cluster holds. It only sizes jobs, so a closed web port is no fault. */
export async function countSlots(properties: ReadonlyMap<string, string>, containerMb: number): Promise<number> {
  const ids = properties.get('yarn.resourcemanager.ha.rm-ids')?.split(',');
  const ask = async (suffix: string) => {
    const setting = (name: string) => properties.get(`yarn.resourcemanager.${name}${suffix}`);
    const address = setting('webapp.address') ?? `${setting('hostname') ?? 'localhost'}:8088`;
    const reply = await fetch(`http://${address}/ws/v1/cluster/metrics`, { signal: AbortSignal.timeout(3000) });
    const { totalMB, totalVirtualCores } = ((await reply.json()) as Metrics).clusterMetrics;
    return Math.max(1, Math.min(totalVirtualCores, Math.floor(totalMB / containerMb)));
  };
  return Promise.any((ids?.map((id) => `.${id.trim()}`) ?? ['']).map(ask)).catch(() => ASSUMED_SLOTS);
}

/** The application of the job that a client's log names. The id is logged before the job is submitted. */
export function applicationIn(log: string): string | undefined {
  const id = /Submitting tokens for job: job_(\d+_\d+)/.exec(log)?.[1];
  return id && `application_${id}`;
}

/** Returns once the resource manager has ended the application. */
export async function killApplication(id: string, settings: Settings, connection: Properties, confDir?: string) {
  const { file, args, env } = hadoopCommand('yarn', settings, { confDir });
  const flags = Object.entries({ ...connection, ...settings.hadoop?.properties }).map(([k, v]) => `-D${k}=${v}`);
  try {
    await promisify(execFile)(file, [...args, 'application', ...flags, '-kill', id], {
      env: { ...javaEnv(), ...env },
    });
  } catch (cause) {
    // The client was stopped before it submitted the job.
    if (String((cause as { stdout?: string }).stdout).includes("doesn't exist")) return;
    const hint = `Run: yarn application -kill ${id}`;
    throw new EngineError({ code: 'kill-failed', message: `Could not stop ${id} on YARN.`, hint, cause });
  }
}
