import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished, vi } from 'vitest';

/** An empty folder with an awkward name, whose `cache` is the cache folder until the test ends. */
export function isolate(): string {
  const folder = mkdtempSync(join(tmpdir(), "riffle's test, "));
  vi.stubEnv('RIFFLE_CACHE_DIR', join(folder, 'cache'));
  for (const name of ['HADOOP_CONF_DIR', 'JAVA17_HOME', 'JAVA25_HOME']) vi.stubEnv(name, '');
  onTestFinished(() => {
    vi.unstubAllEnvs();
    rmSync(folder, { recursive: true, force: true });
  });
  return folder;
}

export function writeProgram(path: string, source: string): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, `#!${process.execPath}\n${source}`, { mode: 0o755 });
}

/** Makes `JAVA_HOME` a stand-in that tells its version, and otherwise runs its last argument as JavaScript. */
export function useStandInJava(folder: string, version = '25.0.1'): void {
  const home = join(folder, 'jdk');
  const properties = JSON.stringify(`    java.home = ${home}\n    java.version = ${version}\n`);
  const source = `if (process.argv.includes('-version')) console.error(${properties}); else eval(process.argv.at(-1));`;
  writeProgram(join(home, 'bin', 'java'), source);
  vi.stubEnv('JAVA_HOME', home);
}
