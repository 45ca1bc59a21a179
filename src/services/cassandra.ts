import { readdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { present } from '../core/errors.ts';
import { cachePath } from '../core/paths.ts';
import { assetUrl, openPackages } from './java.ts';
import { LOOPBACK } from './processes.ts';
import type { Release } from './release.ts';
import type { Server } from './server.ts';

const CASSANDRA: Release = {
  name: 'cassandra',
  title: 'Cassandra',
  version: '5.0.9',
  // Cassandra 5.0 supports no later one.
  javaVersion: 17,
  artifacts: ['org.apache.cassandra:cassandra-all:5.0.9'],
};

const OPENED = openPackages(
  ...['io', 'lang', 'lang.module', 'lang.reflect', 'math', 'net', 'nio', 'util'].map(
    (name) => `java.base/java.${name}`,
  ),
  ...['util.concurrent', 'util.concurrent.atomic'].map((name) => `java.base/java.${name}`),
  ...['loader', 'math', 'misc', 'module', 'ref', 'reflect', 'util.jar'].map((name) => `java.base/jdk.internal.${name}`),
  'java.base/sun.nio.ch',
  'java.management/com.sun.jmx.remote.security',
  'java.management.rmi/com.sun.jmx.remote.internal.rmi',
  'java.rmi/sun.rmi.registry',
  'java.rmi/sun.rmi.server',
  'java.sql/java.sql',
  'jdk.management/com.sun.management.internal',
);

export type CassandraOptions = Readonly<{
  folder?: string;
  port?: number;
  /** The port on which nodes would talk to each other. */
  storagePort?: number;
  /** Entries of `cassandra.yaml`, over ours. */
  config?: Readonly<Record<string, unknown>>;
}>;

/** One node, in the data centre `datacenter1`, with no JMX port. */
export function cassandraServer(options: CassandraOptions = {}): Server {
  const { folder = cachePath('services', 'cassandra'), port = 9042, storagePort = 7000 } = options;
  const seeds = `${LOOPBACK}:${storagePort}`;
  const config = {
    cluster_name: 'Riffle',
    num_tokens: 1,
    auto_snapshot: false,
    partitioner: 'org.apache.cassandra.dht.Murmur3Partitioner',
    endpoint_snitch: 'SimpleSnitch',
    seed_provider: [{ class_name: 'org.apache.cassandra.locator.SimpleSeedProvider', parameters: [{ seeds }] }],
    listen_address: LOOPBACK,
    rpc_address: LOOPBACK,
    storage_port: storagePort,
    native_transport_port: port,
    commitlog_sync: 'periodic',
    commitlog_sync_period: '10000ms',
    // The provider that Cassandra prefers is not among its Maven dependencies.
    crypto_provider: { class_name: 'org.apache.cassandra.security.JREProvider' },
    ...options.config,
  };
  return {
    release: CASSANDRA,
    folder,
    address: `${LOOPBACK}:${port}`,
    ports: [port, storagePort],
    async prepare({ jars }) {
      const configFile = join(folder, 'cassandra.yaml');
      await writeFile(configFile, JSON.stringify(config, null, 2));
      const jamm = (await readdir(jars)).find((name) => name.startsWith('jamm-'));
      const args = [
        ...['-Xmx2g', '-cp', join(jars, '*'), `-javaagent:${join(jars, present(jamm, 'jamm'))}`, ...OPENED],
        '-Djdk.attach.allowAttachSelf=true',
        `-Dlogback.configurationFile=${assetUrl('logback-cassandra.xml')}`,
        `-Dcassandra.config=${pathToFileURL(configFile)}`,
        `-Dcassandra.storagedir=${join(folder, 'data')}`,
        '-Dcassandra-foreground=yes',
        // A lone node has no peers to wait for, or to say goodbye to.
        '-Dcassandra.skip_wait_for_gossip_to_settle=0',
        '-Dcassandra.ring_delay_ms=100',
        '-Dcassandra.shutdown_announce_in_ms=0',
        '-Dcassandra.superuser_setup_delay_ms=0',
        'org.apache.cassandra.service.CassandraDaemon',
      ];
      return [{ name: 'node', args }];
    },
  };
}
