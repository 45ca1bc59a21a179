import { existsSync } from 'node:fs';
import { mkdir, rename, rm, writeFile } from 'node:fs/promises';
import { delimiter, join } from 'node:path';
import { EngineError } from '../core/errors.ts';
import { cachePath } from '../core/paths.ts';
import { type Java, javaEnv } from './java.ts';
import { type Release, releaseFolder } from './release.ts';
import { exclusively, type Watch } from './waiting.ts';

const COPY_JARS = 'org.apache.maven.plugins:maven-dependency-plugin:3.11.0:copy-dependencies';

/** Gives the folder of a release's jars. Maven fetches them once, so the user's mirrors and proxies apply. */
export async function install(release: Release, java: Java, watch: Watch): Promise<string> {
  const folder = releaseFolder(release);
  if (folder.includes(delimiter)) {
    throw new EngineError({
      code: 'cache-path',
      message: `Java cannot load classes from ${cachePath()}, because the path holds "${delimiter}".`,
      hint: 'Set RIFFLE_CACHE_DIR to another folder.',
    });
  }
  if (existsSync(folder)) return folder;
  // One lock serves all releases, because Maven does not guard its own repository against a second Maven.
  const project = cachePath('releases', 'installing');
  await exclusively(project, watch, async () => {
    if (existsSync(folder)) return;
    const clear = () => rm(project, { recursive: true, force: true });
    await clear();
    await mkdir(project);
    try {
      await writeFile(join(project, 'pom.xml'), pomOf(release));
      await runMaven(release, project, java, watch);
      await rename(join(project, 'jars'), folder);
    } finally {
      await clear();
    }
  });
  return folder;
}

function pomOf({ artifacts, alone = [] }: Release): string {
  const coordinates = (text: string) => {
    const [group, artifact, version] = text.split(':');
    return `<groupId>${group}</groupId><artifactId>${artifact}</artifactId><version>${version}</version>`;
  };
  const nothingElse = '<exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions>';
  const dependencies = [...artifacts.map(coordinates), ...alone.map((text) => coordinates(text) + nothingElse)];
  return `<project><modelVersion>4.0.0</modelVersion>${coordinates('riffle:release:1')}<dependencies>
${dependencies.map((dependency) => `<dependency>${dependency}</dependency>`).join('\n')}
</dependencies></project>`;
}

async function runMaven({ title, version }: Release, project: string, java: Java, { signal, onProgress }: Watch) {
  const { execa } = await import('execa');
  const installing = `Installing ${title} ${version}`;
  onProgress?.({ message: installing });
  const maven = execa(
    'mvn',
    ['--batch-mode', '--strict-checksums', COPY_JARS, '-DoutputDirectory=jars', '-DincludeScope=runtime'],
    {
      cwd: project,
      env: { ...javaEnv(), JAVA_HOME: java.home },
      cancelSignal: signal,
      stdin: 'ignore',
      all: true,
      reject: false,
    },
  );
  let fetched = 0;
  maven.stdout?.on('data', (text: Buffer) => {
    for (const [, file] of String(text).matchAll(/Downloaded from \S+ \S+\/(\S+)/g)) {
      onProgress?.({ message: `${installing}: file ${++fetched}, ${file}` });
    }
  });
  const { failed, code, all = '' } = await maven;
  signal?.throwIfAborted();
  if (code === 'ENOENT') {
    throw new EngineError({
      code: 'maven-missing',
      message: `Installing ${title} needs Maven, but there is no "mvn" on the PATH.`,
      hint: 'Install Maven 3.10 or newer.',
    });
  }
  if (failed) {
    throw new EngineError({
      code: 'install-failed',
      message: `Maven could not fetch ${title} ${version}: ${/\[ERROR\] (.+)/.exec(all)?.[1] ?? all.slice(-500)}`,
      hint: 'Check the network, the free disk space and any mirror or proxy in ~/.m2/settings.xml, then try again.',
    });
  }
}
