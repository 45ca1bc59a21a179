import { sparkString } from '../../src/core/quote.ts';

const words = (text: string) => text.trim().split(/\s+/);
const fields = (text: string) => text.split('|');
const cast = (type: string, values: string[]) => ({
  type,
  values: [...values.map((value) => `CAST(${sparkString(value)} AS ${type})`), `CAST(NULL AS ${type})`],
});
const arrays = (element: string, lists: string[]) => ({
  type: `array<${element}>`,
  values: [...lists.map((list) => `array(${list})`), 'NULL'].map((array) => `CAST(${array} AS ARRAY<${element}>)`),
});
const nines = (whole: number, scale: number) => `${'9'.repeat(whole) || 0}${scale ? '.' : ''}${'9'.repeat(scale)}`;
const decimals = (precision: number, scale: number, others: string) =>
  cast(`decimal(${precision},${scale})`, [
    '0',
    nines(precision - scale, scale),
    `-${nines(precision - scale, scale)}`,
    ...words(others),
  ]);

/** Awkward values, as SQL, under the names that the holes of `edge-expressions.ts` use. */
export const EDGE_VALUES = {
  bool: cast('boolean', ['true', 'false']),
  tiny: cast('tinyint', words('0 1 -1 7 127 -128 -55')),
  short: cast('smallint', words('0 1 -1 300 32767 -32768')),
  int: cast('int', words('0 1 -1 2 -7 15 25 1250 -1350 65536 2147483647 -2147483648')),
  n: cast('int', words('0 1 2 3 5 -1 -2 -4 -9 12 33')),
  long: cast(
    'bigint',
    words('0 1 -1 3 -250 1600000000 4294967296 9007199254740993 9223372036854775807 -9223372036854775808'),
  ),
  float: cast('float', words('0 -0.0 1.1 -2.5 0.001 0.0001 16777217 1e7 3.4028235e38 1.4e-45 0.3 NaN Infinity')),
  double: cast(
    'double',
    words(`0 -0.0 1 -1 0.5 2.5 -2.5 3.5 0.1 1.005 2.675 0.285 -0.004 0.001 0.00099 1e-5 5e-30 1234567.891 9999999.5 1e7 12345678.9
      0.49999999999999994 2147483647.5 -2147483648.9 1e15 123456789012345.67 9.223372036854775807e18 1e21 1.5e300 4.9e-324 1250 NaN Infinity -Infinity`),
  ),
  money: decimals(12, 2, '1 -1 0.05 2.5 -2.5 3.35 100.10 0.01 -0.04 1250'),
  fraction: decimals(3, 3, '0.5 -0.125 0.001'),
  d18: decimals(18, 0, '1 -3 7 1000000007'),
  d20: decimals(20, 4, '1 -3 0.0001 12345.6785 1234567890123456.7891'),
  d38: decimals(38, 0, '1 -3 10000000000000000000 12345678901234567890123456789'),
  wide: decimals(
    38,
    10,
    '1 -3 0.0000000005 -0.0000005 1234567.8901234567 123456789012345678.9012345678 -5000000000000000000000000000.5',
  ),
  fine: decimals(38, 37, '1 -3 0.5 -0.0000000000000000000000000000000000005 1.2345678901234567890123456789012345678'),
  text: cast(
    'string',
    fields(
      "|a|abc|Hello World| pad |a,b,,c,|aaa|a.b.c|ab12 cd345|Émile ü|e\u0301x|😀 grin|Straße ﬁn|ΟΔΟΣ Σ İx|ǆa ǅ|two\nlines|end\n|cr\r\n|\ttab\u00a0|O'Neil-jo|50%_off|a\\b|Tymczak|Pfister|$1",
    ),
  ),
  part: cast('string', fields('|a|aa|b|,|.| |l|é|😀|ab|xy')),
  like: cast('string', fields('|%|_|a%|%c|_b_|%\\%%|%\\_%|a\\\\b|a\\b|\\|_ grin|two_lines|é%|%É%')),
  number: cast(
    'string',
    fields(
      '| |0|-0|+5|007| 12 |\t3\n|1.|.5|1.5|-1.5|1.005|1e2|1E-2|5e-30|0.00012345e4|12345678e-6|1e400|1e|0x10|1_000|1,000|1d|2.5F|1L|128|2147483648|-9223372036854775808|9223372036854775808|NaN|nan|-NaN|+nan|inf|-Infinity|+INF|infinit|- 1|--1|.|+|t|TRUE| yes |n|No|on|1 2|99.995',
    ),
  ),
  when: cast(
    'string',
    fields(
      '|2020|2020-1|2020-1-5|2020-01-05|2020-02-30| 2020-01-05 |2020-01-05 |2020-01-05T|2020-01-05 junk|2020-01-05x|20200105|2020/01/05|20-01-05|0001-01-01|0000-01-01|+2020-01-05|12345-01-01|-0044-03-15|2020-13-01|2020-01-05 1|2020-01-05 01:02|2020-01-05 1:2:3|2020-01-05T01:02:03|2020-01-05 01:02:03.|2020-01-05 01:02:03.5|2020-01-05 01:02:03.1234567891|2020-01-05 24:00:00|2020-01-05 23:59:60|2020-01-05T01:02:03Z|2020-01-05 01:02:03+01|2020-01-05 01:02:03 -01:30|2020-01-05 01:02:03.5+0130|2020-01-05 01:02:03 UTC|2020-01-05 01:02:03 GMT+1|2020-01-05 01:02:03+19:00|2020-01-05 01:02Z|2020-01-05  01:02:03|2020-01-05 01:|infinity|epoch|today|2020-01-05 01:02:03 junk|2020-01-|1582-10-10',
    ),
  ),
  spelled: cast(
    'string',
    fields(
      '05.01.2020|5.1.2020|31.04.2020|05.01.20|05.01.2020 |20200105|2020015|202001051359|2020-01-05|2020-01-05 13:04:05|2020-01-05 24:00:00|2020-01-05 13:04:60|2020-01-05 13:04:05.5|2020-01-05 13:04:05.1234|2020-01-05T13:04:05Z|2020-01-05T13:04:05+01:30|5 Jan 2020|5 JANUARY 2020|1/5/2020 12:04 am|1/5/2020 1:04 PM|1/5/2020 13:04 PM|2020-366|2021-366|13:04|2020-02|0000-01-01|',
    ),
  ),
  date: cast(
    'date',
    words(
      '2020-01-31 2020-02-29 2021-01-03 2019-12-30 2021-02-28 1970-01-01 1969-12-31 1582-10-10 0001-01-01 9999-12-31 2024-03-31',
    ),
  ),
  time: cast(
    'timestamp',
    fields(
      '2020-01-31 23:59:59|2020-02-29 00:00:00|2020-03-31 12:30:45.123456|2021-01-03 00:00:00.5|1970-01-01 00:00:00|1969-12-31 23:59:59.25|1900-06-15 12:00:00|2020-10-25 02:30:00|2020-03-29 02:30:00|9999-12-31 23:59:59.999999',
    ),
  ),
  ints: arrays('int', ['', '1', '3, 1, 2', '1, NULL, 1', 'NULL', '2, 2, 5, NULL, NULL']),
  texts: arrays('string', ['', "''", "'b', 'a', 'É'", "'a', NULL, ''", 'NULL']),
  doubles: arrays('double', ['', "1.5D, double('NaN'), NULL, double('NaN')", '1e10, -1D']),
  json: cast('string', [
    ...fields(
      '|{|5|"x"|null|[1, {"a": 2}]|{"a": null}|{"a": "é\\n\\"x"}|{"a": 1.50}|{"a": 1e7}|{"a": true}|{"A": 1}|{"a": 1, "a": 2}',
    ),
    ...fields(
      '{"a": {"b": [1, null, "c"]}}|{"a": [null, 2.0]}|{"a": 123456789012345678901234567890}|{"a": 1,}|{"a": NaN}|{"a b": 1}',
    ),
  ]),
  url: cast('string', [
    ...words(`https://u:p@example.org:8080/a/b.html?x=1&y=%20z&x=3#top http://example.org http://example.org? http://a_b.org/p //h/p
      /just/path?x=1 example.org/p mailto:a@b.org file:///tmp/x http://[::1]:80/ http://10.0.0.1/é?y= http://h/a[1] http://h/?x=[1]
      http://h/%zz http:// :x http://h:x/ http://h/a#b#c a%20b+c %E2%82%AC %`),
    'http://h/a b',
    '',
  ]),
};
