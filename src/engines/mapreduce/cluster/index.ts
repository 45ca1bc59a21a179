import { EngineError } from '../../../core/errors.ts';
import type { Settings } from '../../../core/settings.ts';
import type { Workspace } from '../../../embedded/workspace.ts';
import { readHadoopConf } from '../../../services/hadoop-conf.ts';
import type { Site } from '../site.ts';

/** The cluster that the settings point at, if any. Its scratch folder goes when the workspace closes. */
export async function openClusterSite(settings: Settings, workspace: Workspace): Promise<Site | undefined> {
  const conf = await readHadoopConf(settings);
  if (conf.fileSystem) return (await import('./cluster-site.ts')).ClusterSite.open(conf, settings, workspace);
  if (conf.properties.get('mapreduce.framework.name') !== 'yarn') return undefined;
  throw new EngineError({
    code: 'hadoop-conf',
    message: 'Jobs on YARN need HDFS, but the default file system (fs.defaultFS) is not an hdfs:// address.',
    hint: 'Name the name node in pathconfig.host_ip_port.',
  });
}
