import { QueryError, spellingHint } from '../core/errors.ts';
import { unsupported } from './faults.ts';
import { functionNames } from './registry.ts';

/** Functions of Spark's that are left out on purpose, under the reason. */
export const REFUSED: Readonly<Record<string, string>> = {
  'It gives another value on every run, so engines could not agree.':
    'rand randn random randstr uniform uuid shuffle monotonically_increasing_id spark_partition_id input_file_name',
  'Its estimate depends on the engine. Use count(DISTINCT ...) or percentile.':
    'approx_count_distinct approx_percentile percentile_approx histogram_numeric',
  'Maps and structs are not among the types.':
    'map map_keys map_values map_from_arrays str_to_map struct named_struct arrays_zip from_json to_json from_csv inline',
  'Multiply an interval, as in (INTERVAL 1 MONTH) * n, or use date_add.':
    'make_interval make_dt_interval make_ym_interval',
  'Use explode, UNION ALL or get_json_object.': 'stack json_tuple',
  'Binary values are not among the types.': 'binary encode unhex unbase64 to_binary aes_encrypt aes_decrypt',
  'Lambda functions are not part of the language. Use explode.':
    'transform filter exists forall aggregate reduce zip_with',
};

/** The error for a name that `functionKind` does not know. */
export function unknownFunction(name: string): QueryError {
  const [reason] = Object.entries(REFUSED).find(([, names]) => names.split(' ').includes(name)) ?? [];
  if (reason) return unsupported(`The function ${name}`, reason);
  return new QueryError({
    code: 'unknown-function',
    message: `The function "${name}" is unknown or not supported.`,
    hint: spellingHint(name, functionNames(), 'Functions'),
  });
}
