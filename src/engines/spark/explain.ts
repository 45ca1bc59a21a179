import type { Explanation } from '../../core/report.ts';
import type { Settings } from '../../core/settings.ts';
import type { Query, Scan } from '../../plan/plan.ts';
import { scansOf } from '../../plan/walk.ts';
import { sparkAddress } from '../../services/spark.ts';
import { parseAddress } from './connect/address.ts';
import { python } from './connect/frame.ts';
import { MEANING } from './connect/properties.ts';
import { COLLECT, stepsOf } from './steps.ts';
import { selectOutputs, translate, translateScan } from './translate.ts';
import { propertiesFor } from './tuning.ts';

/** An address with secrets in it is left to the environment, where PySpark looks for one. */
function connectCode(settings: Settings): string {
  const { endpoint, tls, headers } = parseAddress(sparkAddress(settings), {});
  return Object.keys(headers).length > 0
    ? 'spark = SparkSession.builder.getOrCreate()  # Set SPARK_REMOTE to the address, with its token.'
    : `spark = SparkSession.builder.remote(${python(`sc://${endpoint}${tls ? '/;use_ssl=true' : ''}`)}).getOrCreate()`;
}

function conversionNote({ table }: Scan): string[] {
  const reason = table.source.files.find(({ irregular }) => irregular)?.irregular;
  return reason ? [`# Convert table ${python(table.name)} first, as a run does: it has ${python(reason)}.`] : [];
}

/** The steps that the engine would take, and a PySpark program that takes them. */
export function explainSpark(query: Query, settings: Settings): Explanation['spark'] {
  const scans = scansOf(query.plan);
  // A run converts a file with line breaks in its fields. The program must do without the copy.
  const multiLine = scans.filter(({ table }) => table.source.files.some(({ unsplittable }) => unsplittable));
  const reads = new Map(multiLine.map((scan) => [scan, translateScan(scan, { multiLine: 'true' })]));
  const steps = stepsOf(selectOutputs(translate(query, settings, { given: reads }), query), COLLECT);
  const tuning = propertiesFor(query, settings);
  // The user's other properties are not shown: they may be passwords.
  const tuned = Object.entries(tuning).map(
    ([name, value]) => [name, settings.spark?.properties?.[name] ?? value] as const,
  );
  const program = [
    'from pyspark.sql import SparkSession, functions as F',
    '',
    connectCode(settings),
    ...[...Object.entries(MEANING), ...tuned].map(
      ([name, value]) => `spark.conf.set(${python(name)}, ${python(value)})`,
    ),
    '',
    ...new Set(scans.flatMap(conversionNote)),
    ...steps.map(({ code }) => code),
    'for row in rows:',
    '    print(*row, sep="\\t")',
  ];
  return { steps, pyspark: `${program.join('\n')}\n` };
}
