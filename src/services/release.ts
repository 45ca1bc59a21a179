import { createHash } from 'node:crypto';
import { cachePath } from '../core/paths.ts';

/** A pinned set of jars. */
export type Release = Readonly<{
  name: string;
  title: string;
  version: string;
  javaVersion: number;
  /** Maven coordinates, as `group:artifact:version`, taken with all that they depend on. */
  artifacts: readonly string[];
  /** Coordinates taken without their dependencies. */
  alone?: readonly string[];
}>;

/** The folder of a release's jars. It exists only when complete, and other pins give another folder. */
export function releaseFolder({ name, version, artifacts, alone }: Release): string {
  const pins = createHash('sha256').update(JSON.stringify([artifacts, alone]));
  return cachePath('releases', `${name}-${version}-${pins.digest('hex').slice(0, 8)}`);
}
