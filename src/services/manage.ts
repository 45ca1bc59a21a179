import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { InputError, spellingHint } from '../core/errors.ts';
import type { Settings } from '../core/settings.ts';
import { cassandraServer } from './cassandra.ts';
import { HADOOP, hadoopCommand, hadoopHome, isHadoopInstalled } from './hadoop.ts';
import { setUpHadoop } from './hadoop-setup.ts';
import { kafkaServer } from './kafka.ts';
import { releaseFolder } from './release.ts';
import { type Server, serverState, startServer, stopServer } from './server.ts';
import { sparkServer } from './spark.ts';
import type { Watch } from './waiting.ts';
import { yarnServer } from './yarn.ts';

const SERVICE_NAMES = ['hadoop', 'spark', 'kafka', 'cassandra', 'yarn'] as const;
export type ServiceName = (typeof SERVICE_NAMES)[number];

export type ServiceStatus = Readonly<{
  name: ServiceName;
  /** Hadoop has nothing to keep running, so it is `ready`. `external` is one that the settings name instead of ours. */
  state: 'not installed' | 'ready' | 'stopped' | 'incomplete' | 'running' | 'external';
  version?: string;
  /** Where clients reach it, or the folder of an installation. */
  address?: string;
  pids?: readonly number[];
  logs?: string;
  /** For `yarn`: the folder that `HADOOP_CONF_DIR` should name. */
  confDir?: string;
}>;

function serviceName(name: string): ServiceName {
  const known = SERVICE_NAMES.find((candidate) => candidate === name.toLowerCase());
  if (known) return known;
  const hint = spellingHint(name, SERVICE_NAMES, 'Services');
  throw new InputError({ code: 'unknown-service', message: `There is no service "${name}".`, hint });
}

function serverOf(name: Exclude<ServiceName, 'hadoop'>, settings: Settings): Server {
  const spark = () => sparkServer({ home: settings.spark?.home });
  return { spark, kafka: kafkaServer, cassandra: cassandraServer, yarn: yarnServer }[name]();
}

/** Installs, starts and stops the engines and servers that run on this machine. */
export class Services {
  readonly #settings: Settings;

  constructor(settings: Settings = {}) {
    this.#settings = settings;
  }

  /** Installs and starts whatever is missing, and returns once all can work. */
  async up(names: readonly string[] = ['hadoop', 'spark'], watch: Watch = {}): Promise<ServiceStatus[]> {
    for (const name of names.map(serviceName)) {
      // Jobs reach YARN through Hadoop's client.
      if (name === 'hadoop' || name === 'yarn') {
        if (!hadoopHome(this.#settings)) await setUpHadoop(watch);
        hadoopCommand('streaming', this.#settings);
      }
      if (name === 'hadoop' || (name === 'spark' && this.#settings.spark?.remote)) continue;
      await startServer(serverOf(name, this.#settings), watch);
    }
    return this.status(names);
  }

  /** Stops only processes that `up` started. Installations and data stay. */
  async down(names: readonly string[] = SERVICE_NAMES, watch: Watch = {}): Promise<ServiceStatus[]> {
    const servers = names.map(serviceName).flatMap((name) => (name === 'hadoop' ? [] : serverOf(name, this.#settings)));
    const used = servers.filter(({ folder }) => existsSync(folder));
    await Promise.all(used.map((server) => stopServer(server, 'SIGTERM', watch)));
    return this.status(names);
  }

  async status(names: readonly string[] = SERVICE_NAMES): Promise<ServiceStatus[]> {
    return Promise.all([...new Set(names.map(serviceName))].map((name) => statusOf(name, this.#settings)));
  }
}

async function statusOf(name: ServiceName, settings: Settings): Promise<ServiceStatus> {
  if (name === 'hadoop') {
    const home = hadoopHome(settings);
    if (home) return { name, state: 'external', address: home };
    return { name, state: isHadoopInstalled() ? 'ready' : 'not installed', version: HADOOP.version };
  }
  const server = serverOf(name, settings);
  const { state, pids } = await serverState(server);
  const version = server.jars ? undefined : server.release.version;
  if (state !== 'stopped') {
    const { address, folder, confDir } = server;
    return { name, state, version, address, pids, logs: join(folder, 'logs'), confDir };
  }
  const remote = name === 'spark' && settings.spark?.remote;
  // What follows the host may hold a token.
  if (remote) return { name, state: 'external', address: remote.replace(/\/?;.*/s, '') };
  return { name, state: existsSync(server.jars ?? releaseFolder(server.release)) ? state : 'not installed', version };
}
