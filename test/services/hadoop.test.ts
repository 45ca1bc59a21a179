import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { containerMemory } from '../../src/engines/mapreduce/cluster/memory.ts';
import { applicationIn } from '../../src/engines/mapreduce/cluster/resource-manager.ts';
import { hadoopCommand } from '../../src/services/hadoop.ts';
import { readHadoopConf, siteXml } from '../../src/services/hadoop-conf.ts';
import { nameNodeUrls } from '../../src/services/webhdfs.ts';
import { isolate, writeProgram } from './support.ts';

describe('launching Hadoop', () => {
  test('a missing Hadoop gives the command that installs it', () => {
    isolate();
    expect(() => hadoopCommand('streaming', {})).toThrow(
      expect.objectContaining({ name: 'EngineError', hint: 'Run: riffle services up hadoop' }),
    );
  });

  test('an installation is found from its home or from its Streaming jar', () => {
    const home = isolate();
    const [file, jar] = [join(home, 'bin/hadoop'), join(home, 'share/hadoop/tools/lib/hadoop-streaming-3.1.2.jar')];
    for (const path of [file, jar]) writeProgram(path, '');
    for (const settings of [{ hadoop: { home } }, { pathconfig: { hadoop_streaming_jar: jar } }]) {
      const command = hadoopCommand('streaming', settings, { confDir: '/conf' });
      expect(command).toMatchObject({ file, args: ['jar', jar], env: { HADOOP_CONF_DIR: '/conf' } });
    }
  });

  test('a wrong home or jar is named', () => {
    const home = isolate();
    expect(() => hadoopCommand('streaming', { hadoop: { home } })).toThrow('it has no bin/hadoop');
    const pathconfig = { hadoop_streaming_jar: join(home, 'x.jar') };
    expect(() => hadoopCommand('streaming', { pathconfig })).toThrow('x.jar) does not exist');
  });
});

describe("a cluster's configuration", () => {
  async function confWith(properties: Record<string, string>) {
    const folder = isolate();
    writeFileSync(join(folder, 'core-site.xml'), await siteXml(properties));
    vi.stubEnv('HADOOP_CONF_DIR', folder);
    return readHadoopConf({});
  }

  test.each(['hdfs://nn:8020', 'hdfs://nn:8020/', 'https://nn:8020', 'nn:8020'])('host_ip_port %s', async (address) => {
    isolate();
    expect((await readHadoopConf({ pathconfig: { host_ip_port: address } })).fileSystem).toBe('hdfs://nn:8020');
  });

  test('expands variables and keeps values as text', async () => {
    const conf = await confWith({ host: 'nn', 'fs.defaultFS': `hdfs://$\{host}:8020`, mask: '022', odd: 'a&<b' });
    expect(conf.fileSystem).toBe('hdfs://nn:8020');
    expect([conf.properties.get('mask'), conf.properties.get('odd')]).toEqual(['022', 'a&<b']);
  });

  test('a local file system is no cluster', async () => {
    expect((await confWith({ 'fs.defaultFS': 'file:///' })).fileSystem).toBeUndefined();
  });

  test('a missing folder or a damaged file is named', async () => {
    const confDir = isolate();
    await expect(readHadoopConf({ hadoop: { confDir: join(confDir, 'no') } })).rejects.toThrow('no does not exist');
    writeFileSync(join(confDir, 'yarn-site.xml'), '<configuration><property></configuration>');
    await expect(readHadoopConf({ hadoop: { confDir } })).rejects.toThrow(/Cannot read .*yarn-site\.xml/);
  });

  test.each([
    [{}, 'hdfs://nn:8020', ['http://nn:9870']],
    [{ 'dfs.namenode.http-address': '0.0.0.0:50070' }, 'hdfs://nn:8020', ['http://nn:50070']],
    [{ 'dfs.http.policy': 'HTTPS_ONLY' }, 'hdfs://nn', ['https://nn:9871']],
    [
      {
        'dfs.ha.namenodes.Main': 'a, b',
        'dfs.namenode.http-address.Main.a': 'one:1',
        'dfs.namenode.http-address.Main.b': 'two:2',
      },
      'hdfs://Main',
      ['http://one:1', 'http://two:2'],
    ],
  ])('finds WebHDFS from %j', async (properties, root, urls) => {
    expect(nameNodeUrls(root, await confWith(properties))).toEqual(urls);
  });
});

describe("a container's memory", () => {
  test("most goes to DuckDB, whatever heap the cluster's own jobs use", () => {
    const cluster = new Map([
      ['mapreduce.reduce.memory.mb', '8192'],
      ['mapreduce.reduce.java.opts', '-Xmx7g'],
    ]);
    expect(containerMemory(cluster)).toMatchObject({
      containerMb: 8192,
      taskBytes: 806 * 2 ** 20,
      properties: { 'mapreduce.map.memory.mb': '2048', 'mapreduce.reduce.java.opts': '-Xmx2048m' },
    });
  });

  test("follows the user's size and heap", () => {
    const own = { 'mapreduce.map.memory.mb': '1024', 'mapreduce.map.java.opts': '-Xmx1g -Xmx307200K' };
    expect(containerMemory(new Map(), own).taskBytes).toBe(237 * 2 ** 20);
  });

  test.each([
    ['memory.mb', '512'],
    ['memory.mb', '2g'],
    ['java.opts', '-Xmx2g'],
  ])('refuses %s=%s', (name, value) => {
    expect(() => containerMemory(new Map(), { [`mapreduce.map.${name}`]: value })).toThrow('too little memory');
  });
});

test("only the submitted job's application is killed, not one that a path mentions", () => {
  const mention = 'Input path does not exist: /logs/job_1_0001\n';
  expect(applicationIn(mention)).toBeUndefined();
  expect(applicationIn(`${mention}INFO Submitting tokens for job: job_17_0042\n`)).toBe('application_17_0042');
});
