import { InputError } from '../../../core/errors.ts';

const USUAL_CONTAINER_MB = 2048;
const SMALLEST_CONTAINER_MB = 1024;
/** What the JVM takes beyond its heap, and Node beside DuckDB. */
const OVERHEAD_MB = 384;
/** DuckDB's limit covers its buffers only, so it gets this part of what is left. */
const DUCKDB_SHARE = 0.7;

/**
 * Divides a container between Hadoop's JVM, which only moves blocks, and the task's DuckDB, which does the work.
 * A cluster's usual settings give nearly all of it to the JVM. `own` holds the user's properties, which win.
 */
export function containerMemory(cluster: ReadonlyMap<string, string>, own: Readonly<Record<string, string>> = {}) {
  const phases = ['map', 'reduce'].map((phase) => {
    const [sizeKey, optionsKey] = [`mapreduce.${phase}.memory.mb`, `mapreduce.${phase}.java.opts`];
    const size = Number(own[sizeKey] ?? Math.max(USUAL_CONTAINER_MB, Number(cluster.get(sizeKey)) || 0));
    const options = own[optionsKey] ?? `-Xmx${Math.floor(size / 4)}m`;
    const left = size - (heapMb(options) ?? size * 0.8) - OVERHEAD_MB;
    if (!(size >= SMALLEST_CONTAINER_MB && left >= 128)) {
      throw new InputError({
        code: 'container-memory',
        message: `${sizeKey}=${own[sizeKey] ?? size} with ${optionsKey}=${options} leaves a task too little memory.`,
        hint: `Give containers at least ${SMALLEST_CONTAINER_MB} MB, and the JVM no more than half of it with -Xmx.`,
      });
    }
    return { size, left, properties: { [sizeKey]: String(size), [optionsKey]: options } };
  });
  return {
    containerMb: Math.max(...phases.map(({ size }) => size)),
    taskBytes: Math.floor(Math.min(...phases.map(({ left }) => left)) * DUCKDB_SHARE) * 2 ** 20,
    properties: Object.fromEntries([
      ['mapreduce.task.io.sort.mb', '64'],
      ...phases.flatMap(({ properties }) => Object.entries(properties)),
    ]) as Record<string, string>,
  };
}

function heapMb(javaOptions: string): number | undefined {
  const [, amount, unit = ''] = [...javaOptions.toLowerCase().matchAll(/-xmx(\d+)([kmg]?)/g)].at(-1) ?? [];
  return amount ? Number(amount) * 1024 ** (['', 'k', 'm', 'g'].indexOf(unit) - 2) : undefined;
}
