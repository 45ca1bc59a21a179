import { mkdir, symlink, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type Server, sparkJavaArgs, sparkServer } from '../../src/services/index.ts';

/**
 * A standalone Spark master, two workers with one core each, and a Connect server in front, for `startServer` and
 * `stopServer`. `folder` must be new. It takes `port` for Connect and the six ports after it.
 */
export function sparkCluster(folder: string, port = 15100, properties: Record<string, string> = {}): Server {
  const master = `spark://127.0.0.1:${port + 1}`;
  const connect = sparkServer({
    folder,
    port,
    properties: {
      'spark.master': master,
      'spark.executor.memory': '1g',
      'spark.executor.extraJavaOptions': '-XX:+UseSerialGC -XX:TieredStopAtLevel=1 -Djava.net.preferIPv4Stack=true',
      'spark.scheduler.minRegisteredResourcesRatio': '1',
      'spark.cores.max': '2',
      ...properties,
    },
  });
  return {
    ...connect,
    ports: [port, port + 1, port + 3, port + 5],
    async prepare(runtime) {
      // A worker starts executors from what looks like an unpacked release.
      const home = join(folder, 'home');
      await mkdir(home);
      await symlink(runtime.jars, join(home, 'jars'));
      await writeFile(join(home, 'RELEASE'), '');
      const env = {
        SPARK_HOME: home,
        SPARK_LOCAL_IP: '127.0.0.1',
        SPARK_SCALA_VERSION: '2.13',
        JAVA_HOME: runtime.java.home,
      };
      const daemon = (name: string, main: string, at: number, ...args: string[]) => ({
        name,
        env,
        args: [
          ...['-Xmx256m', '-XX:+UseSerialGC', '-XX:TieredStopAtLevel=1', '-Dspark.master.rest.enabled=false'],
          ...[...sparkJavaArgs(runtime.jars), `org.apache.spark.deploy.${main}`],
          ...['--host', '127.0.0.1', '--port', `${at}`, '--webui-port', `${at + 1}`, ...args],
        ],
      });
      const worker = (name: string, at: number) =>
        daemon(name, 'worker.Worker', at, '--cores', '1', '--memory', '2g', '--work-dir', join(folder, name), master);
      return [
        daemon('master', 'master.Master', port + 1),
        worker('worker-1', port + 3),
        worker('worker-2', port + 5),
        ...(await connect.prepare(runtime)),
      ];
    },
  };
}
