import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { cachePath } from '../core/paths.ts';
import { JAVA_VERSION, log4jFlag, runJava } from './java.ts';
import { LOOPBACK } from './processes.ts';
import { type Release, releaseFolder } from './release.ts';
import type { Server } from './server.ts';

const KAFKA: Release = {
  name: 'kafka',
  title: 'Kafka',
  version: '4.4.0',
  javaVersion: JAVA_VERSION,
  artifacts: [
    'org.apache.kafka:kafka_2.13:4.4.0',
    'org.apache.kafka:kafka-tools:4.4.0',
    'org.slf4j:slf4j-reload4j:1.7.36',
  ],
};

/** The class path of the broker and of Kafka's own tools, once it is installed. */
export const kafkaClasspath = () => join(releaseFolder(KAFKA), '*');

export type KafkaOptions = Readonly<{
  folder?: string;
  /** The controller takes the next port. */
  port?: number;
  /** Broker settings, over ours. */
  properties?: Readonly<Record<string, string>>;
}>;

/** One broker that is its own controller. */
export function kafkaServer(options: KafkaOptions = {}): Server {
  const { folder = cachePath('services', 'kafka'), port = 9092 } = options;
  const [address, controller] = [`${LOOPBACK}:${port}`, `${LOOPBACK}:${port + 1}`];
  const properties = {
    'process.roles': 'broker,controller',
    'node.id': 1,
    'controller.quorum.bootstrap.servers': controller,
    'controller.listener.names': 'CONTROLLER',
    listeners: `PLAINTEXT://${address},CONTROLLER://${controller}`,
    // Relative to the server's folder, whose path may hold the comma that separates this list.
    'log.dirs': 'data',
    'auto.create.topics.enable': true,
    'group.initial.rebalance.delay.ms': 0,
    'offsets.topic.num.partitions': 4,
    'offsets.topic.replication.factor': 1,
    'transaction.state.log.num.partitions': 4,
    'transaction.state.log.replication.factor': 1,
    'transaction.state.log.min.isr': 1,
    'share.coordinator.state.topic.replication.factor': 1,
    'share.coordinator.state.topic.min.isr': 1,
    ...options.properties,
  };
  return {
    release: KAFKA,
    folder,
    address,
    ports: [port, port + 1],
    async prepare({ java }) {
      const lines = Object.entries(properties).map(([name, value]) => `${name}=${value}\n`);
      await writeFile(join(folder, 'server.properties'), lines.join(''));
      const common = ['-cp', kafkaClasspath(), log4jFlag('server')];
      if (!existsSync(join(folder, 'data', 'meta.properties'))) {
        const format = ['format', '--standalone', '--config=server.properties', `--cluster-id=${clusterId()}`];
        const args = [...common, '-XX:TieredStopAtLevel=1', 'kafka.tools.StorageTool', ...format];
        await runJava(java, args, "format Kafka's storage", folder);
      }
      return [{ name: 'broker', args: [...common, '-Xmx1g', 'kafka.Kafka', 'server.properties'] }];
    },
  };
}

const clusterId = () => randomBytes(16).toString('base64url');
