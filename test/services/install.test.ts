import { existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { install } from '../../src/services/install.ts';
import { findJava } from '../../src/services/java.ts';
import { Services } from '../../src/services/manage.ts';
import { releaseFolder } from '../../src/services/release.ts';
import { yarnServer } from '../../src/services/yarn.ts';
import { isolate, useStandInJava, writeProgram } from './support.ts';

const release = { name: 'toy', title: 'Toy', version: '1', javaVersion: 25, artifacts: ['a:b:1'] };
const java = { home: '/jdk', file: '/jdk/bin/java', version: '25' };

function useStandInMaven(folder: string, ending: string) {
  const start = `const fs = require('fs'); fs.appendFileSync(${JSON.stringify(join(folder, 'calls'))}, 'x');
    fs.mkdirSync('jars'); fs.writeFileSync('jars/b.jar', '');
    console.log('[INFO] Downloaded from mirror: file:/repository/a/b.jar (1 kB at 2 kB/s)');`;
  writeProgram(join(folder, 'bin', 'mvn'), start + ending);
  vi.stubEnv('PATH', join(folder, 'bin'));
}

test.each([
  ['1.8.0_221', 25, /needs Java 25, but .* is Java 1\.8\.0_221/],
  ['21.0.4', 25, /is Java 21/],
  ['25', 17, /needs Java 17, but/],
])('refuses Java %s where %i is needed', async (version, major, message) => {
  useStandInJava(isolate(), version);
  await expect(findJava('Toy', major)).rejects.toMatchObject({
    code: 'java-version',
    message: expect.stringMatching(message),
    hint: expect.stringContaining(`JAVA${major}_HOME`),
  });
});

test('a variable for one version of Java comes before JAVA_HOME', async () => {
  const folder = isolate();
  useStandInJava(join(folder, 'old'), '17.0.9');
  vi.stubEnv('JAVA17_HOME', process.env.JAVA_HOME);
  useStandInJava(folder);
  expect([await findJava('Toy', 17), await findJava('Toy', 25)]).toMatchObject([
    { version: '17.0.9' },
    { version: '25.0.1' },
  ]);
});

test('says whether JAVA_HOME or the PATH lacks Java', async () => {
  const folder = isolate();
  vi.stubEnv('JAVA_HOME', folder);
  await expect(new Services().up(['spark'])).rejects.toThrow(`JAVA_HOME (${folder}) holds no Java`);
  vi.stubEnv('JAVA_HOME', '');
  vi.stubEnv('PATH', folder);
  await expect(new Services().up(['hadoop'])).rejects.toThrow('no Java that runs is on the PATH');
});

test('says that Maven is missing', async () => {
  vi.stubEnv('PATH', isolate());
  await expect(install(release, java, {})).rejects.toMatchObject({ name: 'EngineError', code: 'maven-missing' });
});

test('installs once when asked twice at the same time, and reports progress', async () => {
  const folder = isolate();
  useStandInMaven(folder, 'setTimeout(() => {}, 300);');
  const messages: string[] = [];
  const watch = { onProgress: ({ message }: { message: string }) => messages.push(message) };
  const folders = await Promise.all([install(release, java, watch), install(release, java, watch)]);
  expect(folders.map((installed) => readdirSync(installed))).toEqual([['b.jar'], ['b.jar']]);
  expect(readFileSync(join(folder, 'calls'), 'utf8')).toBe('x');
  expect(messages).toContain('Installing Toy 1: file 1, b.jar');
});

test("a failed install gives Maven's reason and leaves nothing", async () => {
  useStandInMaven(isolate(), "console.log('[ERROR] No route to the mirror'); process.exitCode = 1;");
  await expect(install(release, java, {})).rejects.toThrow('Maven could not fetch Toy 1: No route to the mirror');
  expect(readdirSync(dirname(releaseFolder(release)))).toEqual([]);
});

test('a cancelled install leaves nothing', async () => {
  useStandInMaven(isolate(), 'setTimeout(() => {}, 60000);');
  const stop = new AbortController();
  const onProgress = ({ message }: { message: string }) => message.includes('b.jar') && stop.abort(new Error('stop'));
  await expect(install(release, java, { signal: stop.signal, onProgress })).rejects.toThrow('stop');
  expect(readdirSync(dirname(releaseFolder(release)))).toEqual([]);
});

test('status and down write nothing where nothing is installed', async () => {
  const folder = isolate();
  const states = (await new Services().down()).map(({ state }) => state);
  expect(states).toEqual(Array(5).fill('not installed'));
  expect(existsSync(join(folder, 'cache'))).toBe(false);
});

test('a Connect address needs no installation, and its token is not shown', async () => {
  vi.stubEnv('PATH', isolate());
  const services = new Services({ spark: { remote: 'sc://spark.example:443/;use_ssl=true;token=secret' } });
  expect(await services.up(['spark'])).toEqual([
    { name: 'spark', state: 'external', address: 'sc://spark.example:443' },
  ]);
});

test('HDFS refuses a cache path that would break its shell commands', async () => {
  isolate();
  const server = yarnServer();
  mkdirSync(server.folder, { recursive: true });
  await expect(server.prepare({ java, jars: '' })).rejects.toThrow('the path holds an apostrophe');
});

test('a misspelt name stops the command before it starts anything', async () => {
  vi.stubEnv('PATH', isolate());
  await expect(new Services().up(['hadoop', 'kafak'])).rejects.toMatchObject({ hint: 'Did you mean "kafka"?' });
});
