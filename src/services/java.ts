import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { EngineError } from '../core/errors.ts';
import { packagePath } from '../core/paths.ts';

/** Riffle's servers run on this Java, unless their makers do not support it. */
export const JAVA_VERSION = 25;

export type Java = Readonly<{ home: string; file: string; version: string }>;

/** Java takes file names in the locale's character set, and the cache folder's may not be ASCII. */
export const javaEnv = () => ({ ...process.env, LC_ALL: 'C.UTF-8' });

/** Java `major`, for `user`: the one that a variable such as `JAVA17_HOME` names, or else `JAVA_HOME` or the `PATH`. */
export async function findJava(user: string, major: number): Promise<Java> {
  const own = `JAVA${major}_HOME`;
  const variable = process.env[own] ? own : 'JAVA_HOME';
  const folder = process.env[variable];
  const command = folder ? join(folder, 'bin', 'java') : 'java';
  const needs = `${user} needs Java ${major}`;
  const hint = `Install Java ${major}, and set ${own} to its folder.`;
  const { stderr } = await promisify(execFile)(command, ['-XshowSettings:properties', '-version'], {
    env: javaEnv(),
  }).catch((cause) => {
    const fault = folder ? `${variable} (${folder}) holds no Java that runs` : 'no Java that runs is on the PATH';
    throw new EngineError({ code: 'java-missing', message: `${needs}, but ${fault}.`, hint, cause });
  });
  const property = (name: string) => new RegExp(`^\\s*java\\.${name} = (.*)$`, 'm').exec(stderr)?.[1] ?? 'unknown';
  const [home, version] = [property('home'), property('version')];
  if (Number.parseInt(version, 10) !== major) {
    throw new EngineError({ code: 'java-version', message: `${needs}, but ${command} is Java ${version}.`, hint });
  }
  return { home, file: join(home, 'bin', 'java'), version };
}

/** Flags that let a server's own code reach into the JDK's packages, each given as `module/package`. */
export const openPackages = (...packages: string[]) => packages.map((name) => `--add-opens=${name}=ALL-UNNAMED`);

/** Without these, Java warns of Hadoop's use of native memory, and Netty will not give Spark's Arrow any. */
export const NATIVE_ACCESS = ['--sun-misc-unsafe-memory-access=allow', '--enable-native-access=ALL-UNNAMED'];

/** Runs a Java tool to its end, as a step of setting something up. */
export async function runJava(java: Java, args: readonly string[], purpose: string, cwd: string): Promise<void> {
  await promisify(execFile)(java.file, args, { cwd, env: javaEnv() }).catch((cause) => {
    const output = `${cause.stdout}${cause.stderr}`.trim().slice(-1000);
    throw new EngineError({ code: 'start-failed', message: `Could not ${purpose}: ${output}`, cause });
  });
}

export const assetUrl = (name: string) => pathToFileURL(packagePath('assets', name));

/** Sends a JVM's log to its standard error. */
export const log4jFlag = (kind: 'server' | 'client') => `-Dlog4j.configuration=${assetUrl(`log4j-${kind}.properties`)}`;
