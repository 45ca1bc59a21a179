import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { EngineError } from '../core/errors.ts';
import { machineMemory } from '../core/memory.ts';
import { cachePath } from '../core/paths.ts';
import type { Settings } from '../core/settings.ts';
import { assetUrl, JAVA_VERSION, NATIVE_ACCESS, openPackages } from './java.ts';
import { LOOPBACK } from './processes.ts';
import type { Release } from './release.ts';
import type { Server } from './server.ts';

const CONNECT_PORT = 15002;
const SPARK_VERSION = '4.2.0';
const spark = (name: string) => `org.apache.spark:spark-${name}_2.13:${SPARK_VERSION}`;

const SPARK: Release = {
  name: 'spark',
  title: 'Spark',
  version: SPARK_VERSION,
  javaVersion: JAVA_VERSION,
  artifacts: [spark('connect'), spark('sql'), 'org.apache.commons:commons-pool2:2.13.1'],
  // The Connect server links against MLlib, but SQL needs none of its numeric libraries.
  alone: [
    spark('mllib'),
    spark('mllib-local'),
    spark('sql-kafka-0-10'),
    spark('token-provider-kafka-0-10'),
    'org.apache.kafka:kafka-clients:3.9.2',
  ],
};

/** The Spark Connect server that queries go to. */
export const sparkAddress = (settings: Settings) => settings.spark?.remote ?? `sc://${LOOPBACK}:${CONNECT_PORT}`;

/** The flags that every Spark JVM needs. */
export const sparkJavaArgs = (jars: string) => [
  ...['-cp', join(jars, '*')],
  ...openPackages(
    ...['lang', 'lang.invoke', 'lang.reflect', 'io', 'net', 'nio'].map((name) => `java.base/java.${name}`),
    ...['util', 'util.concurrent', 'util.concurrent.atomic'].map((name) => `java.base/java.${name}`),
    ...['nio.ch', 'nio.cs', 'security.action', 'util.calendar'].map((name) => `java.base/sun.${name}`),
    'java.base/jdk.internal.ref',
  ),
  ...NATIVE_ACCESS,
  '-Dio.netty.allocator.type=pooled',
  '-Dio.netty.tryReflectionSetAccessible=true',
  `-Dlog4j2.configurationFile=${assetUrl('log4j2-spark.properties')}`,
];

export type SparkOptions = Readonly<{
  home?: string;
  folder?: string;
  port?: number;
  /** Spark's own settings, over ours. */
  properties?: Readonly<Record<string, string>>;
}>;

/** A Spark Connect server that runs tasks on this machine's cores. */
export function sparkServer(options: SparkOptions = {}): Server {
  const { folder = cachePath('services', 'spark'), port = CONNECT_PORT } = options;
  const home = options.home && resolve(options.home);
  const heapMb = Math.ceil(Math.min(4096, machineMemory() / 4 / 2 ** 20));
  const properties = {
    'spark.master': 'local[*]',
    'spark.app.name': 'riffle',
    'spark.ui.enabled': 'false',
    'spark.driver.host': LOOPBACK,
    'spark.driver.bindAddress': LOOPBACK,
    'spark.connect.grpc.binding.address': LOOPBACK,
    'spark.connect.grpc.binding.port': port,
    'spark.driver.maxResultSize': `${Math.ceil(heapMb / 2)}m`,
    'spark.sql.codegen.cache.maxEntries': 2000,
    // Spark keeps these for a page that is turned off.
    'spark.sql.ui.retainedExecutions': 50,
    'spark.ui.retainedJobs': 100,
    'spark.ui.retainedStages': 100,
    ...options.properties,
  };
  return {
    release: SPARK,
    jars: home && join(home, 'jars'),
    folder,
    address: `sc://${LOOPBACK}:${port}`,
    ports: [port],
    async prepare({ jars }) {
      if (!existsSync(jars)) {
        const message = `spark.home (${home}) is not a Spark installation: it has no "jars" folder.`;
        throw new EngineError({
          code: 'spark-home',
          message,
          hint: 'Name the folder of Spark 4, or remove the setting.',
        });
      }
      const heap = process.env.SPARK_DRIVER_MEMORY || `${heapMb}m`;
      const args = [
        ...[`-Xmx${heap}`, '-Xss16m', '-XX:+UseParallelGC', '-XX:ReservedCodeCacheSize=512m', ...sparkJavaArgs(jars)],
        ...Object.entries(properties).map(([name, value]) => `-D${name}=${value}`),
        'org.apache.spark.sql.connect.service.SparkConnectServer',
      ];
      return [{ name: 'connect', args, env: { SPARK_LOCAL_IP: LOOPBACK, SPARK_SCALA_VERSION: '2.13' } }];
    },
  };
}
