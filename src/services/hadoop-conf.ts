import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { InputError, messageOf } from '../core/errors.ts';
import { cachePath } from '../core/paths.ts';
import type { Settings } from '../core/settings.ts';
import { hadoopHome } from './hadoop.ts';

export const LOCAL_HDFS_PORT = 9000;
export const localConfDir = () => cachePath('services', 'yarn', 'conf');

/** What the settings say of a cluster. `fileSystem` is its default one, such as `hdfs://namenode:9000`. */
export type HadoopConf = Readonly<{ confDir?: string; fileSystem?: string; properties: ReadonlyMap<string, string> }>;

/** Merges the cluster's `*-site.xml` files, `pathconfig` and `hadoop.properties`, the last winning. */
export async function readHadoopConf(settings: Settings): Promise<HadoopConf> {
  const named = namedFileSystem(settings);
  const confDir = confDirOf(settings, named);
  const files = confDir ? ['core', 'hdfs', 'yarn', 'mapred'].map((name) => join(confDir, `${name}-site.xml`)) : [];
  const sites = await Promise.all(files.filter((file) => existsSync(file)).map(readSite));
  const raw = new Map([...sites.flat(), ...Object.entries(settings.hadoop?.properties ?? {})]);
  const expand = (value: string) => value.replace(/\$\{([^}]+)\}/g, (whole, name) => raw.get(name) ?? whole);
  const properties = new Map([...raw].map(([name, value]) => [name, expand(value)]));
  const fileSystem = named ?? properties.get('fs.defaultFS') ?? properties.get('fs.default.name');
  return {
    confDir,
    properties,
    fileSystem: fileSystem?.startsWith('hdfs://') ? fileSystem.replace(/\/+$/, '') : undefined,
  };
}

/** People write `host_ip_port` with any scheme, or none. */
function namedFileSystem({ pathconfig }: Settings): string | undefined {
  const address = pathconfig?.host_ip_port;
  return address && !address.startsWith('file:') ? address.replace(/^(\w+:\/\/)?([^/]*).*/, 'hdfs://$2') : undefined;
}

function confDirOf(settings: Settings, fileSystem: string | undefined): string | undefined {
  const given = settings.hadoop?.confDir || process.env.HADOOP_CONF_DIR;
  if (given && !existsSync(given)) {
    const message = `Hadoop's configuration folder ${given} does not exist.`;
    throw new InputError({ code: 'hadoop-conf', message, hint: 'Correct hadoop.confDir or HADOOP_CONF_DIR.' });
  }
  if (given) return resolve(given);
  const home = hadoopHome(settings);
  const isLocal = ['127.0.0.1', 'localhost'].some((host) => fileSystem === `hdfs://${host}:${LOCAL_HDFS_PORT}`);
  const usual = home ? join(home, 'etc', 'hadoop') : isLocal ? localConfDir() : undefined;
  return usual && existsSync(usual) ? usual : undefined;
}

async function readSite(file: string): Promise<[string, string][]> {
  const { XMLParser } = await import('fast-xml-parser');
  const parser = new XMLParser({ parseTagValue: false, isArray: (tag) => tag === 'property' });
  try {
    const entries: { name?: unknown; value?: unknown }[] =
      parser.parse(await readFile(file, 'utf8'), true).configuration?.property ?? [];
    return entries.map(({ name, value = '' }) => [String(name), String(value)]);
  } catch (cause) {
    throw new InputError({ code: 'hadoop-conf', message: `Cannot read ${file}: ${messageOf(cause)}`, cause });
  }
}

export async function siteXml(properties: Readonly<Record<string, string | number | boolean>>): Promise<string> {
  const { XMLBuilder } = await import('fast-xml-parser');
  const property = Object.entries(properties).map(([name, value]) => ({ name, value }));
  return new XMLBuilder({ format: true }).build({ configuration: { property } });
}
