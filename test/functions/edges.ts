const decimal = (digits: string, type: string) => `CAST('${digits}' AS DECIMAL(${type}))`;
const long = `length(repeat(lower(upper(name)), x))`;

/** Expressions over the sample's first row where plain DuckDB differs, with Spark's value and type. */
export const EDGES = [
  [`${decimal('5e-30', '4,2')}`, '0.00', 'decimal(4,2)'],
  [`${decimal('0.00012345e4', '4,2')}`, '1.23', 'decimal(4,2)'],
  [`${decimal('999999999999999999', '18,0')} + id`, '1000000000000000000', 'decimal(19,0)'],
  [
    `${decimal('9999999999.99', '12,2')} * ${decimal('9999999999.99', '12,2')}`,
    '99999999999800000000.0001',
    'decimal(25,4)',
  ],
  [`${decimal('2', '38,10')} / ${decimal('3', '38,10')}`, '0.666667', 'decimal(38,6)'],
  [`${decimal('2e27', '38,10')} / ${decimal('-3', '38,10')}`, '-666666666666666666666666666.666667', 'decimal(38,6)'],
  [
    `${decimal('1e30', '38,0')} - ${decimal('0.0000005', '38,37')}`,
    '1000000000000000000000000000000.000000',
    'decimal(38,6)',
  ],
  [`${decimal('1e30', '38,0')} % ${decimal('0.7', '38,37')}`, `0.3${'0'.repeat(36)}`, 'decimal(38,37)'],
  ['1.5 * 2', '3.0', 'decimal(4,1)'],
  ['1.5 * CAST(2 AS BIGINT)', '3.0', 'decimal(23,1)'],
  ['-2147483648 % -id', 0, 'int'],
  ['round(2.675D, 2)', 2.68, 'double'],
  ["floor(double('NaN'))", 0, 'bigint'],
  ['string(0.0001D)', '1.0E-4', 'string'],
  [`string(${decimal('-0.5', '2,2')})`, '-0.50', 'string'],
  ["string(date_add('9999-12-31', id))", '+10000-01-01', 'string'],
  ["TRY_CAST('infinity' AS DATE)", null, 'date'],
  ["TRY_CAST('1_000' AS INT)", null, 'int'],
  ["substr('abc', -5, 3)", 'a', 'string'],
  ["regexp_replace('ab\\n', 'b$', '$0!')", 'ab!\n', 'string'],
  ["'a\\rb' RLIKE 'a.b'", false, 'boolean'],
  ["substring_index('aaa', 'aa', 2)", 'a', 'string'],
  ["to_utc_timestamp('2020-10-25 02:30:00', 'Europe/Paris')", '2020-10-25 00:30:00', 'timestamp'],
  ["get_json_object('{\"a\": [1e7]}', '$.a')", '[1.0E7]', 'string'],
  ["get_json_object('{\"a\": 1,}', '$.a')", null, 'string'],
  ["split(substr(name, 99), '')", [''], 'array<string>'],
  ...[
    ['6e27', null],
    ['-1.5', '-3.0000000000'],
  ].map(([digits, sum]) => [
    `(SELECT try_sum(${decimal(digits, '38,10')}) FROM t WHERE id < 3)`,
    sum,
    'decimal(38,10)',
  ]),
  // Long operands are shared through a lambda, which must not make these evaluate a branch too early.
  [`${long} < 0 AND ${long} / (id - 1) > 0`, false, 'boolean'],
  [`CASE WHEN ${long} > 0 THEN levenshtein(name, name) ELSE ${long} DIV (id - 1) END`, 0, 'bigint'],
  [`coalesce(${long}, ${long} % (id - 1))`, 10, 'int'],
];
