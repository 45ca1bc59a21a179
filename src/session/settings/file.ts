import { homedir } from 'node:os';
import { dirname, isAbsolute, join, resolve } from 'node:path';
import { isNode, LineCounter, parseDocument } from 'yaml';
import { isAddress } from '../../core/addresses.ts';
import { InputError, messageOf } from '../../core/errors.ts';
import type { Settings, TableOptions } from '../../core/settings.ts';
import { isTooDeep, MAX_YAML_DEPTH } from '../../tables/yaml-depth.ts';
import { readTextFile } from '../text-file.ts';
import { parseSettings } from './schema.ts';

const refuse = (place: string, fault: string) => new InputError({ code: 'bad-yaml', message: `${place}: ${fault}.` });

/** A section with nothing under it, as when its lines are commented out, sets nothing. */
const withoutBlanks = (given: unknown) =>
  given?.constructor === Object ? Object.fromEntries(Object.entries(given).filter(([, value]) => value !== '')) : given;

export async function readSettingsFile(file: string): Promise<Settings> {
  const text = await readTextFile(file);
  if (isTooDeep(text)) throw refuse(file, `it is nested more than ${MAX_YAML_DEPTH} deep`);
  const lineCounter = new LineCounter();
  const document = parseDocument(text, {
    schema: 'failsafe',
    merge: true,
    lineCounter,
    prettyErrors: false,
    logLevel: 'error',
  });
  const at = (offset = 0) => `${file}:${lineCounter.linePos(offset).line}`;
  const [error] = document.errors;
  if (error) throw refuse(at(error.pos[0]), error.message);
  let given: unknown;
  try {
    given = document.toJS();
  } catch (cause) {
    throw refuse(file, messageOf(cause));
  }
  const settings = parseSettings(withoutBlanks(given || {}), (path) => {
    const node = document.getIn(path, true);
    return isNode(node) ? at(node.range?.[0]) : file;
  });
  return withPathsFrom(dirname(resolve(file)), settings);
}

/** A path in a settings file is relative to that file, not to the folder in which a command is run. */
function withPathsFrom(folder: string, settings: Settings): Settings {
  const place = (path: string) => {
    if (isAddress(path) || isAbsolute(path)) return path;
    return path.startsWith('~/') ? join(homedir(), path.slice(2)) : join(folder, path);
  };
  const placed = <T extends object>(section: T, ...keys: (keyof T)[]): T => ({
    ...section,
    ...Object.fromEntries(
      keys.flatMap((key) => {
        const value = section[key] as TableOptions['path'];
        return value === undefined ? [] : [[key, typeof value === 'string' ? place(value) : value.map(place)]];
      }),
    ),
  });
  const { tables, hadoop, spark } = settings;
  const pathconfig: Settings['pathconfig'] = Object.fromEntries(
    Object.entries(settings.pathconfig ?? {}).filter(([, value]) => value),
  );
  // With a cluster's file system named, the folders are on it.
  const folders = pathconfig.host_ip_port ? [] : (['input_dir', 'parent_output_dir'] as const);
  return {
    ...placed(settings, 'data'),
    ...(tables && {
      tables: Object.fromEntries(
        Object.entries(tables).map(([name, table]) => [name, placed(table, 'path', 'badRows')]),
      ),
    }),
    ...(settings.pathconfig && { pathconfig: placed(pathconfig, 'hadoop_streaming_jar', ...folders) }),
    ...(hadoop && { hadoop: placed(hadoop, 'home', 'confDir') }),
    ...(spark && { spark: placed(spark, 'home', 'caFile') }),
  };
}
