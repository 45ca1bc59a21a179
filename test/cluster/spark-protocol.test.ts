import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import protobuf from 'protobufjs';
import { beforeAll, expect, test } from 'vitest';
import { METHODS, schema } from '../../src/engines/spark/connect/protocol.ts';
import { sparkServer } from '../../src/services/index.ts';
import { install } from '../../src/services/install.ts';
import { findJava } from '../../src/services/java.ts';

const theirs = new protobuf.Root().loadSync('google/protobuf/any.proto');

beforeAll(async () => {
  const { release } = sparkServer();
  const folder = await install(release, await findJava(release.title, release.javaVersion), {});
  const jar = readdirSync(folder).find((name) => name.includes('spark-connect_'));
  const unzip = (option, ...names) =>
    execFileSync('unzip', [option, join(folder, jar), ...names], { encoding: 'utf8' });
  for (const file of unzip('-Z1', 'spark/connect/*.proto').trim().split('\n'))
    protobuf.parse(unzip('-p', file), theirs);
});

/** Every way in which our message, or one inside it, differs from Spark's. */
function differences(ours, real, seen = new Set()) {
  if (seen.has(`${ours.name} ${real.fullName}`)) return [];
  seen.add(`${ours.name} ${real.fullName}`);
  if (ours instanceof protobuf.Enum) {
    const names = Object.keys(ours.values);
    return names.filter((name) => !real.valuesById[ours.values[name]]?.endsWith(`_${name}`));
  }
  return ours.fieldsArray.flatMap((field) => {
    const other = real.fields[field.name]?.resolve();
    const shape = (f) => [f?.id, f?.repeated, f?.map, f?.resolvedType?.constructor.name ?? f?.type].join();
    if (shape(field.resolve()) !== shape(other)) return [`${real.fullName}.${field.name}`];
    return field.resolvedType ? differences(field.resolvedType, other.resolvedType, seen) : [];
  });
}

test.each(Object.entries(METHODS))("%s is declared as in the server's jar", (name, [request, response]) => {
  const method = theirs.lookupService('SparkConnectService').methods[name].resolve();
  expect(differences(schema.lookupType(request), method.resolvedRequestType)).toEqual([]);
  expect(differences(schema.lookupType(response), method.resolvedResponseType)).toEqual([]);
});
