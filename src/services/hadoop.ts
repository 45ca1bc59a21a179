import { existsSync, readdirSync } from 'node:fs';
import { delimiter, dirname, join, resolve } from 'node:path';
import { EngineError } from '../core/errors.ts';
import { cachePath } from '../core/paths.ts';
import type { Settings } from '../core/settings.ts';
import { JAVA_VERSION, log4jFlag, NATIVE_ACCESS } from './java.ts';
import { type Release, releaseFolder } from './release.ts';

export const HADOOP_VERSION = '3.5.0';
export const hadoopArtifact = (name: string) => `org.apache.hadoop:hadoop-${name}:${HADOOP_VERSION}`;
/** Streaming is a thin layer over the public API, and is easier to come by at this release. */
const STREAMING_VERSION = '3.4.2';
export const STREAMING = `org.apache.hadoop:hadoop-streaming:${STREAMING_VERSION}`;

/** Hadoop's client, which runs jobs in its own JVM or submits them to a cluster. */
export const HADOOP: Release = {
  name: 'hadoop',
  title: 'Hadoop',
  version: HADOOP_VERSION,
  javaVersion: JAVA_VERSION,
  artifacts: [
    hadoopArtifact('client-api'),
    hadoopArtifact('client-runtime'),
    'commons-cli:commons-cli:1.11.0',
    'org.slf4j:slf4j-reload4j:1.7.36',
  ],
  alone: [STREAMING],
};

/** A link to the Java that `riffle services up hadoop` checked, so that no query spends time on that. */
export const hadoopJava = () => cachePath('services', 'hadoop', 'java');
/** Shadows Hadoop's files of defaults, whose thousand properties a job otherwise parses and copies many times. */
export const shortDefaultsJar = () => cachePath('services', 'hadoop', 'short-defaults.jar');
/** The classes of a local job, parsed ahead of time. A JVM that they do not fit ignores them. */
export const classArchive = () => cachePath('services', 'hadoop', 'local-job.jsa');

export const isHadoopInstalled = () => existsSync(releaseFolder(HADOOP)) && existsSync(hadoopJava());

/** A program to spawn with no shell. `env` adds to this process's environment. */
export type Command = Readonly<{ file: string; args: readonly string[]; env: Readonly<Record<string, string>> }>;

const TOOLS = {
  streaming: 'org.apache.hadoop.streaming.HadoopStreaming',
  yarn: 'org.apache.hadoop.yarn.client.cli.ApplicationCLI',
};
export type HadoopTool = keyof typeof TOOLS;

export type LaunchOptions = Readonly<{
  /** A cluster's configuration folder. */
  confDir?: string;
  /** Whether the job runs in the client's JVM, on local files. */
  isLocal?: boolean;
  /** Flags for the JVM of Riffle's own Hadoop, over the defaults. */
  javaArgs?: readonly string[];
}>;

/** The user's own installation: `hadoop.home`, or the one that their Streaming jar lies in. */
export function hadoopHome({ hadoop, pathconfig }: Settings): string | undefined {
  if (hadoop?.home) return resolve(hadoop.home);
  const jar = pathconfig?.hadoop_streaming_jar;
  const around = jar && resolve(dirname(jar), '../../../..');
  return around && existsSync(join(around, 'bin', 'hadoop')) ? around : undefined;
}

/** The Streaming jar that Riffle's own Hadoop runs. */
export const ownStreamingJar = ({ pathconfig }: Settings) =>
  resolve(pathconfig?.hadoop_streaming_jar || join(releaseFolder(HADOOP), `hadoop-streaming-${STREAMING_VERSION}.jar`));

/** How to run one of Hadoop's tools; its own arguments go last. Throws, with the fix, if Hadoop is missing. */
export function hadoopCommand(tool: HadoopTool, settings: Settings, options: LaunchOptions = {}): Command {
  const home = hadoopHome(settings);
  const given = settings.pathconfig?.hadoop_streaming_jar;
  const jar = given && resolve(given);
  if (jar && !existsSync(jar)) throw badSetting(`pathconfig.hadoop_streaming_jar (${jar}) does not exist.`);
  if (home) return commandIn(home, tool, jar, options);
  if (!isHadoopInstalled()) {
    const hint = 'Run: riffle services up hadoop';
    throw new EngineError({ code: 'engine-missing', message: 'Hadoop is not installed.', hint });
  }
  return ownCommand(tool, jar, options);
}

function ownCommand(tool: HadoopTool, jar: string | undefined, options: LaunchOptions): Command {
  const { confDir, isLocal, javaArgs = [] } = options;
  const classpath = [isLocal && shortDefaultsJar(), jar, join(releaseFolder(HADOOP), '*'), confDir]
    .filter(Boolean)
    .join(delimiter);
  const args = [
    // The JVM is short-lived and only moves blocks, so the optimising compiler never repays the cores it takes.
    ...['-XX:+UseSerialGC', '-XX:TieredStopAtLevel=1', '-XX:CompileThresholdScaling=4'],
    ...['-XX:-UsePerfData', '-Xms128m', '-Xmx1g', ...NATIVE_ACCESS],
    ...[`-XX:SharedArchiveFile=${classArchive()}`, '-Xlog:disable', log4jFlag('client')],
    ...[...javaArgs, '-cp', classpath, TOOLS[tool]],
  ];
  return { file: hadoopJava(), args, env: {} };
}

function commandIn(home: string, tool: HadoopTool, jar: string | undefined, { confDir }: LaunchOptions): Command {
  const file = join(home, 'bin', 'hadoop');
  if (!existsSync(file)) throw badSetting(`hadoop.home (${home}) is not a Hadoop installation: it has no bin/hadoop.`);
  const args = tool === 'streaming' ? ['jar', jar ?? streamingJarIn(home)] : [TOOLS[tool]];
  return {
    file,
    args,
    env: { HADOOP_HOME: home, HADOOP_ROOT_LOGGER: 'INFO,console', ...(confDir && { HADOOP_CONF_DIR: confDir }) },
  };
}

function streamingJarIn(home: string): string {
  const folder = join(home, 'share', 'hadoop', 'tools', 'lib');
  const name = existsSync(folder) && readdirSync(folder).find((file) => /^hadoop-streaming.*\.jar$/.test(file));
  if (!name) throw badSetting(`There is no Streaming jar in ${folder}, and no pathconfig.hadoop_streaming_jar.`);
  return join(folder, name);
}

function badSetting(message: string): EngineError {
  const hint = 'Correct the setting, or remove it and run: riffle services up hadoop';
  return new EngineError({ code: 'hadoop-home', message, hint });
}
