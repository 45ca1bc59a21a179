import { existsSync } from 'node:fs';
import { mkdir, readFile, rename, rm, symlink, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { classArchive, HADOOP, hadoopCommand, hadoopJava, shortDefaultsJar } from './hadoop.ts';
import { siteXml } from './hadoop-conf.ts';
import { install } from './install.ts';
import { findJava, type Java, runJava } from './java.ts';
import { exclusively, type Watch } from './waiting.ts';

/** Installs Hadoop's client and proves it with a job, whose classes are archived so that later jobs start sooner. */
export async function setUpHadoop(watch: Watch): Promise<void> {
  const java = await findJava(HADOOP.title, HADOOP.javaVersion);
  const jars = await install(HADOOP, java, watch);
  const folder = dirname(hadoopJava());
  const [stampFile, stamp] = [join(folder, 'made-with.json'), JSON.stringify({ version: 3, java, jars })];
  await exclusively(stampFile, watch, async () => {
    if (existsSync(stampFile) && (await readFile(stampFile, 'utf8')) === stamp) return;
    watch.onProgress?.({ message: 'Running a first Hadoop job' });
    const work = join(folder, 'first-job');
    await rm(work, { recursive: true, force: true });
    await mkdir(work);
    await symlink(java.file, join(work, 'java'));
    await rename(join(work, 'java'), hadoopJava());
    await writeFile(join(work, 'defaults.jar'), await shortDefaults());
    await rename(join(work, 'defaults.jar'), shortDefaultsJar());
    await archiveClasses(java, work);
    await rm(work, { recursive: true });
    await writeFile(stampFile, stamp);
  });
}

/** Hadoop's code has its own default for every other property that a local job reads. */
async function shortDefaults(): Promise<Uint8Array> {
  const { zipSync } = await import('fflate');
  const core = await siteXml({ 'fs.AbstractFileSystem.file.impl': 'org.apache.hadoop.fs.local.LocalFs' });
  const none = Buffer.from('<configuration/>');
  return zipSync({ 'core-default.xml': Buffer.from(core), 'mapred-default.xml': none, 'yarn-default.xml': none });
}

async function archiveClasses(java: Java, work: string): Promise<void> {
  await writeFile(join(work, 'input'), 'key\tvalue\n');
  const launch = hadoopCommand('streaming', {}, { isLocal: true, javaArgs: ['-XX:ArchiveClassesAtExit=classes.jsa'] });
  const properties = [
    'hadoop.tmp.dir=tmp',
    'mapreduce.cluster.local.dir=tmp/local',
    `mapreduce.jobtracker.staging.root.dir=${work}`,
    'mapreduce.client.completion.pollinterval=20',
    'mapreduce.task.io.sort.mb=1',
  ];
  const args = [
    ...launch.args.filter((arg) => !arg.startsWith('-XX:SharedArchiveFile')),
    ...properties.flatMap((property) => ['-D', property]),
    ...['-input', 'input', '-output', 'output', '-mapper', 'cat', '-reducer', 'cat'],
    ...['-inputformat', 'org.apache.hadoop.mapred.lib.NLineInputFormat'],
  ];
  await runJava(java, args, 'run a first Hadoop job', work);
  // A JVM that cannot share classes writes no archive, and its jobs only start a little later.
  if (existsSync(join(work, 'classes.jsa'))) await rename(join(work, 'classes.jsa'), classArchive());
}
