import { randomUUID } from 'node:crypto';
import { extname, join } from 'node:path';
import type { Readable } from 'node:stream';
import { setTimeout } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import pLimit from 'p-limit';
import { isHdfs } from '../../../core/addresses.ts';
import type { Settings } from '../../../core/settings.ts';
import type { Workspace } from '../../../embedded/workspace.ts';
import { hadoopHome, ownStreamingJar } from '../../../services/hadoop.ts';
import type { HadoopConf } from '../../../services/hadoop-conf.ts';
import { Hdfs } from '../../../services/hdfs.ts';
import { hadoopUser } from '../../../services/webhdfs.ts';
import type { Launch, Site, SiteFile } from '../site.ts';
import { containerMemory } from './memory.ts';
import { applicationIn, connectionProperties, countSlots, killApplication } from './resource-manager.ts';
import { RUNTIME_LINK, shipRuntime, TASK_COMMAND } from './runtime.ts';

/** Node managers learn of a kill at their next heartbeat, and until then a task can still make files. */
const CONTAINERS_LINGER_MS = 2000;

/** HDFS for a run's files and YARN for its tasks. */
export class ClusterSite implements Site {
  readonly sharesDisk = false;
  readonly confDir: string | undefined;
  readonly taskMemoryBytes: number;
  slots = 1;
  readonly #settings: Settings;
  readonly #hdfs: Hdfs;
  readonly #scratch: string;
  readonly #connection: Readonly<Record<string, string>>;
  readonly #memory: ReturnType<typeof containerMemory>;
  readonly #uploads = new Map<string, Promise<string>>();
  readonly #fewAtOnce = pLimit(4);
  #runtime = '';
  #killed = false;

  private constructor(hdfs: Hdfs, settings: Settings) {
    const { parent_output_dir = `/user/${hadoopUser()}/.riffle`, child_output_dir = '' } = settings.pathconfig ?? {};
    const parent = isHdfs(parent_output_dir) ? parent_output_dir : `hdfs:///${parent_output_dir}`;
    this.#settings = settings;
    this.#hdfs = hdfs;
    this.#scratch = hdfs.resolve(parent, child_output_dir, `run-${randomUUID()}`);
    this.#connection = connectionProperties(hdfs.conf, hdfs.resolve('hdfs:///'));
    this.#memory = containerMemory(hdfs.conf.properties, settings.hadoop?.properties);
    this.taskMemoryBytes = this.#memory.taskBytes;
    this.confDir = hdfs.conf.confDir;
  }

  static async open(conf: HadoopConf, settings: Settings, workspace: Workspace): Promise<ClusterSite> {
    const hdfs = new Hdfs(conf, workspace.signal);
    const site = new ClusterSite(hdfs, settings);
    const folder = hdfs.resolve(site.#scratch, '..');
    site.#runtime = await shipRuntime(hdfs, folder, workspace.scratchPath(`runtime-${randomUUID()}`));
    workspace.onClose(() => site.#removeScratch());
    await hdfs.makeFolder(site.#scratch, '700');
    const properties = new Map([...conf.properties, ...Object.entries(site.#connection)]);
    site.slots = await countSlots(properties, site.#memory.containerMb);
    return site;
  }

  outputFolder(name: string): string {
    return this.#hdfs.resolve(this.#scratch, name);
  }

  async upload(path: string): Promise<string> {
    if (isHdfs(path)) return path;
    const address = this.#hdfs.resolve(this.#scratch, 'uploads', `${this.#uploads.size}${extname(path)}`);
    const send = () => this.#hdfs.upload(path, address).then(() => address);
    const upload = this.#uploads.get(path) ?? this.#fewAtOnce(send);
    this.#uploads.set(path, upload);
    return upload;
  }

  async list(folder: string): Promise<readonly SiteFile[]> {
    const entries = await this.#hdfs.list(folder);
    return entries.filter(({ isFolder }) => !isFolder).map(({ path, bytes }) => ({ address: path, bytes }));
  }

  read(address: string, start: number): Promise<Readable> {
    return this.#hdfs.read(address, { offset: start });
  }

  async launch(folder: string, files: readonly string[]): Promise<Launch> {
    const archive = this.#runtime.replace(/(?<=^hdfs:\/\/[^/]*\/).*/s, (path) =>
      path.split('/').map(encodeURIComponent).join('/'),
    );
    const properties = {
      ...this.#connection,
      ...this.#memory.properties,
      ...this.#stagingProperties(),
      ...this.#clientProperties(folder),
      // What `-files` and `-archives` would set, but those fail on a path that holds a space or a comma.
      tmpfiles: files.map((name) => pathToFileURL(join(folder, name)).href.replaceAll(',', '%2C')).join(','),
      'mapreduce.job.cache.archives': `${archive}#${RUNTIME_LINK}`,
      'mapreduce.client.completion.pollinterval': '200',
      'mapreduce.client.progressmonitor.pollinterval': '200',
    };
    return { properties, options: [], task: TASK_COMMAND };
  }

  async kill(log: string): Promise<void> {
    const application = applicationIn(log);
    if (!application) return;
    this.#killed = true;
    await killApplication(application, this.#settings, this.#connection, this.confDir);
  }

  /** Keeps the client's own files in the job's folder, which is removed even if the client is killed. */
  #clientProperties(folder: string): Record<string, string> {
    const framework = 'mapreduce.framework.name';
    const isOnYarn = (this.#hdfs.conf.properties.get(framework) ?? this.#connection[framework]) === 'yarn';
    return {
      'stream.tmpdir': folder,
      // Streaming would look for its jar at a path that is still percent-encoded.
      ...(!hadoopHome(this.#settings) && { 'stream.shipped.hadoopstreaming': ownStreamingJar(this.#settings) }),
      // A cluster of HDFS alone runs tasks in the client.
      ...(!isOnYarn && { 'mapreduce.cluster.local.dir': 'tmp/local', 'mapreduce.jobtracker.staging.root.dir': folder }),
    };
  }

  /** A killed job leaves its staging files behind, so they go where we remove them. Its history stays findable. */
  #stagingProperties(): Record<string, string> {
    const { properties } = this.#hdfs.conf;
    const [staging, history] = ['yarn.app.mapreduce.am.staging-dir', 'mapreduce.jobhistory.intermediate-done-dir'];
    const usualStaging = properties.get(staging) ?? '/tmp/hadoop-yarn/staging';
    return {
      [staging]: this.#hdfs.resolve(this.#scratch, 'staging'),
      ...(properties.has('mapreduce.jobhistory.address')
        ? { [history]: properties.get(history) ?? `${usualStaging}/history/done_intermediate` }
        : { 'mapreduce.jobhistory.address': '' }),
    };
  }

  async #removeScratch(): Promise<void> {
    await Promise.allSettled(this.#uploads.values());
    if (this.#killed) await setTimeout(CONTAINERS_LINGER_MS);
    await new Hdfs(this.#hdfs.conf).delete(this.#scratch);
  }
}
