import { gzipSync } from 'node:zlib';
import { ALL, type Case, LINE_READERS } from './support.ts';

const KN = 'k string; n int';
const AB = [
  ['a', 1],
  ['b', 2],
];
const ab = (files: Case['files'], rest: Partial<Case> = {}): Case => ({ files, rows: AB, ...rest });
const column = (values: string[], rest: Partial<Case>): Case => ({
  files: `i;v\n${values.map((value, i) => `${i};${value}\n`).join('')}`,
  sql: 'SELECT v FROM t',
  ...rest,
});
const inferred = (values: string[], types: string, cells: unknown[] = values, options = {}) =>
  column(values, { types, rows: cells.map((cell) => [cell]), options });
const declared = (type: string, values: string[], cells: unknown[], options = {}) =>
  column(values, { columns: `i int; v ${type}`, rows: cells.map((cell) => [cell]), options });
const refused = (type: string, value: string, hint = '') =>
  column([value], { columns: `i int; v ${type}`, error: new RegExp(`t\\.csv:2: "${value}" in column v .*${hint}`) });

/** Files small enough to be read whole when their table is opened. */
// biome-ignore format: one case a line
export const SMALL_CASES: Record<string, Case> = {
  'a byte order mark, CRLF and blank rows': ab('\ufeff"k",n\r\na,1\r\n\r\n,\r\nb,2\r\n,\r\n'),
  'no last line end': ab('k,n\na,1\nb,2'),
  'CR line ends': ab('k,n\ra,1\rb,2\r', { staged: LINE_READERS }),
  'mixed line ends': ab('k,n\r\na,1\nb,2\r\n', { staged: ALL }),
  'a line of spaces': ab('k,n\na,1\n  \nb,2\n', { staged: ALL }),
  'tabs': ab('k\tn\na\t1\n\t\nb\t2\n'),
  'pipes after every field': ab('a|1|\nb|2|\n', { columns: KN }),
  'a trailing delimiter in the header too': ab('k,n,\na,1,\nb,2,\n'),
  'a trailing delimiter in some rows': ab('k,n\na,1,\nb,2\n', { staged: ALL }),
  "Hive's own format": { files: { 't/000000_0': '"a\x011\n\\N\x01\\N\n' }, columns: KN, rows: [['"a', 1], [null, null]] },
  'a delimiter of two characters': ab('a::1\nb::2\n', { options: { delimiter: '::' } }),
  'spaces after delimiters': { files: 'n, k\n1, a\n2, "b, c"\n', rows: [[1, 'a'], [2, 'b, c']], staged: ALL },
  "Excel's sep line": ab('sep=;\nk;n\na;1\nb;2\n', { staged: ['spark'] }),
  'a title': ab('Sales, March\n\nk;n\na;1\nb;2\n', { staged: ['spark'] }),
  'a title padded with delimiters': ab('Sales,\n,\nk,n\na,1\nb,2\n', { staged: ['spark'] }),
  'a title over declared columns': ab('Report\n# by "me\nN,K\n1,a\n2,b\n', { columns: KN, options: { skip: 2 }, staged: ['spark'] }),
  'a blank line above rows without a header': ab('\na,1\nb,2\n', { columns: KN, staged: ['spark'] }),
  'one column with pipes in it': { files: 'tags\na|b\nc|d\n\n', rows: [['a|b'], ['c|d']] },
  'no header and no schema': ab('a,1\nb,2\n', { sql: 'SELECT _c0, _c1 FROM t' }),
  'years as column names': { files: 'k,2019,2020\na,1,2\n', sql: 'SELECT `2020` FROM t', rows: [[2]] },
  'repeated and missing names': { files: ',k,K\n1,a,b\n', sql: 'SELECT _c0, k, K_2 FROM t', rows: [[1, 'a', 'b']] },
  'a header in another order, case and spelling': ab('extra,Big N ,K\nx,1,a\ny,2,b\n', { columns: 'k string; big_n int' }),
  'a header under other names': { files: 'p,q\n1,2\n', columns: 'a int; b int', rows: [[1, 2]] },
  'a header that lacks a column': { files: 'k,m\na,1\n', columns: KN, error: /t\.csv:1: .*no column n.*t\.header=true/ },
  'files joined end to end': ab('k,n\na,1\n\ufeffk,n\nb,2\n', { staged: ALL }),
  'parts with and without a header': { files: { 't/1.csv': 'k,n\na,1\n', 't/2.csv': 'n;k\n2;b\n', 't/3.csv.gz': gzipSync('c,3\n'), 't/4.csv': '', 't/_SUCCESS': 'x', 't/README.md': 'x' }, rows: [...AB, ['c', 3]] },
  'a part of another table': { files: { 't/1.csv': 'k,n\na,1\n', 't/2.csv': 'x,y\nb,2\n' }, error: /2\.csv:1: The header/ },
  'gzip under another name': ab(gzipSync('k,n\na,1\nb,2\n'), { staged: ALL }),
  'gzip that is cut short': { files: { 't.csv.gz': gzipSync('k,n\na,1\nb,2\n').subarray(0, 20) }, error: /t\.csv\.gz.*end of file/ },
  'a workbook': { files: { 't.xlsx': 'PK\x03\x04' }, error: /t\.xlsx is .*Excel/ },
  'a path with glob characters': ab({ "a [1], {x}*'%20/t.csv": 'k,n\na,1\nb,2\n', "a 1, x'%20/t.csv": 'k,n\nz,9\n' }, { options: { path: "a [1], {x}*'%20/t.csv" } }),
  'a glob': ab({ 'x/1.csv': 'k,n\na,1\n', 'x/2.csv': 'k,n\nb,2\n', 'x/3.txt': 'no', 'x/_4.csv': 'no' }, { options: { path: 'x/*.csv' } }),
  'an empty file with a schema': { files: '', columns: KN, sql: 'SELECT count(*), max(n) FROM t', rows: [[0, null]] },
  'an empty file without one': { files: '\n', error: /empty.*t\.columns/ },

  'quotes': { files: 'k,n\n"a,""b""",1\n"",2\n,3\n"""",4\n12" pipe,"5"\n"C:\\",""\n#x,7\n y ,8\n', rows: [['a,"b"', 1], ['', 2], [null, 3], ['"', 4], ['12" pipe', 5], ['C:\\', null], ['#x', 7], [' y ', 8]] },
  'line breaks in quotes': { files: 'k,n\r\n"a\r\n\r\nb",1\r\n"c\nd,2",3\r\n', rows: [['a\r\n\r\nb', 1], ['c\nd,2', 3]], staged: LINE_READERS },
  'text after a quotation': { files: 'k\tn\n"Jaws" (1975)\t1\n', rows: [['"Jaws" (1975)', 1]], staged: ALL },
  'quotes as Spark writes them': { files: 'k,n\n"a \\"b\\", c",1\n', rows: [['a "b", c', 1]], staged: ALL },
  'a quote that is never closed': { files: 'k,n\na,1\n"b,2\nc,3\n', error: /t\.csv:3: .*not closed.*t\.quote=/ },
  'quotes as text': { files: 'k,n\n"a,1\n', options: { quote: '' }, rows: [['"a', 1]] },
  'a NUL': { files: 'k,n\na\0,1\n\0,2\n', rows: [['a\0', 1], ['\0', 2]], staged: LINE_READERS },
  'a NULL marker': { files: 'k,n\n\\N,\\N\n,1\n', options: { nullMarker: '\\N' }, types: 'string bigint', rows: [[null, null], [null, 1]] },
  'too many fields': { files: 'k,n\n"a\nb",1\nb,2,3\nc,4\n', error: /t\.csv:4: Expected 2 fields but found 3.*t\.badRows/ },
  'too few fields': { files: 'k,n\na,1\nb\n', sql: 'SELECT count(*) FROM t', error: /t\.csv:3: Expected 2 fields but found 1/ },
  'a row of totals': { files: 'k,n\na,1\nb,2\nTotal,3\n', error: /t\.csv:4: .*totals.*t\.skipFooter=1/ },
  'a footer': ab('k,n\na,1\nb,2\nTotal,3\n\n2 rows\n', { options: { skipFooter: 2 }, staged: ALL }),
  'a row of units': { files: 'k,n\n,kg\na,1\nb,2\n', error: /t\.csv:2: .*units/ },
  'Latin-1, unannounced': { files: Buffer.from('k,n\né,1\n', 'latin1'), error: /t\.csv .*encoding.*t\.encoding=latin1/ },
  'Latin-1': { files: Buffer.from('é\x80|1\n', 'latin1'), columns: KN, options: { encoding: 'latin1' }, rows: [['é€', 1]], staged: ALL },
  'UTF-16': ab(Buffer.from('\ufeffk\tn\r\na\t1\r\nb\t2\r\n', 'utf16le'), { options: { encoding: 'utf-16le' }, staged: ALL }),
  'bad rows, skipped whatever is read': { files: 'k,n\na,1\nx,oops\ny\nb,2\n', columns: KN, options: { badRows: 'bad.jsonl' }, sql: 'SELECT k FROM t', rows: [['a'], ['b']], staged: ALL },
  'a required value': { files: 'k,n\n,1\n', columns: 'k string required; n int', error: /t\.csv:2: Column k has no value/ },
  'prose': { files: { 't.txt': 'To be, or "not\n \nto be\n' }, sql: 'SELECT line FROM t', rows: [['To be, or "not'], ['to be']] },

  'zip codes': inferred(['01002', '1002'], 'string'),
  'phone numbers': inferred(['+4412', '+4413'], 'string'),
  'addresses': inferred(['192.168.100.200', '172.100.100.100'], 'string'),
  'long ids': inferred(['9007199254740993', '-9223372036854775808'], 'bigint'),
  'longer ids': inferred(['9223372036854775808', '1'], 'decimal(38,0)'),
  'a fraction among integers': inferred(['1', ' 2.5 ', '1e3', 'NaN', ''], 'double', [1, 2.5, 1000, 'NaN', null]),
  'more digits than a double has': inferred(['0.5', '9007199254740993'], 'decimal(38,1)', ['0.5', '9007199254740993.0']),
  'decimal commas': inferred(['1,5', '1.234,25', '3'], 'double', [1.5, 1234.25, 3]),
  'thousands commas': inferred(['1,234.5', '12'], 'double', [1234.5, 12]),
  'a comma that could be either': column(['1,234'], { error: /t\.csv:2: "1,234" in column v.*t\.decimalSeparator/ }),
  'a comma that is settled': inferred(['1,234'], 'bigint', [1234], { decimalSeparator: '.' }),
  'a negative in brackets': column(['1.50', '(2.25)'], { error: /t\.csv:3: "\(2\.25\)".*t\.types\.v=string/ }),
  'booleans': inferred(['TRUE', 'false'], 'boolean', [true, false]),
  'midnights': inferred(['2020-01-31 00:00:00'], 'timestamp'),
  'ISO timestamps': inferred(['2020-01-31T23:59:59.25Z', '2020-1-2 3:04', '2020-01-01T01:00:00+02:00', '2020-01-01'], 'timestamp', ['2020-01-31 23:59:59.25', '2020-01-02 03:04:00', '2019-12-31 23:00:00', '2020-01-01 00:00:00']),
  'a day that does not exist': inferred(['2020-02-29', '2021-02-29'], 'string'),
  'day first': inferred(['01/02/2020', '31/1/2020'], 'date', ['2020-02-01', '2020-01-31']),
  'month first, with a clock': inferred(['1/2/2020 12:05 AM', '1/31/2020 1:00:09 pm'], 'timestamp', ['2020-01-02 00:05:00', '2020-01-31 13:00:09']),
  'dotted timestamps': inferred(['01.02.2020 8:05', '02.02.2020 08:05:01.5', '03.02.2020'], 'timestamp', ['2020-02-01 08:05:00', '2020-02-02 08:05:01.5', '2020-02-03 00:00:00']),
  'month names': inferred(['01-Jan-1995', '4-FEB-1971'], 'date', ['1995-01-01', '1971-02-04']),
  'day or month first': column(['01/02/2020'], { error: /t\.csv:2: "01\/02\/2020" in column v.*dateFormat=d\/M\/yyyy/ }),
  'a doubt in a column that is not read': column(['01/02/2020'], { sql: 'SELECT i FROM t', rows: [[0]] }),
  'a date format': inferred(['01/02/99'], 'date', ['2099-01-02'], { dateFormat: 'MM/dd/yy' }),
  'a format with an offset': declared('timestamp', ['10/Oct/2000:13:55:36 -0700'], ['2000-10-10 20:55:36'], { timestampFormat: 'dd/MMM/yyyy:HH:mm:ss Z' }),
  'declared integers': declared('int', ['007', '+5', '3.0', '1.5e3', '-2147483648', '""'], [7, 5, 3, 1500, -2147483648, null]),
  'declared decimals': declared('decimal(5,2)', ['1,5', '-,250', '999'], ['1.50', '-0.25', '999.00']),
  'declared booleans': declared('boolean', ['Y', '0'], [true, false]),
  'a fraction in an integer': refused('int', '2.700'),
  'too large an integer': refused('tinyint', '128'),
  'too fine a decimal': refused('decimal(5,2)', '1.255'),
  'a word in a number': refused('double', 'NA', 't.nullMarker=NA'),
  'a time in a date': refused('date', '2020-01-31 10:00:00'),

  'partitions': { files: { 't/day=2020-01-01/at=a%2Fb/1.csv': 'n\n1\n', 't/day=2020-01-02/at=__HIVE_DEFAULT_PARTITION__/1.csv': 'n\n2\n' }, types: 'bigint date string', rows: [[1, '2020-01-01', 'a/b'], [2, '2020-01-02', null]] },
  'a damaged partition that is pruned': { files: { 't/y=1/1.csv': 'a,1\n', 't/y=2/1.csv': 'b,x,y\n' }, columns: `${KN}; y int`, sql: 'SELECT * FROM t WHERE y + 1 < 3', rows: [['a', 1, 1]] },
  'every partition pruned': { files: { 't/y=1/1.csv': 'k,n\na,1\n' }, sql: 'SELECT count(*) FROM t WHERE y = 2', rows: [[0]] },

  'JSON Lines': { files: { 't.jsonl': '{"k":"007","n":9007199254740993,"a.b":1.0}\r\n \n{"n":1,"k":null,"x":true}\n{}' }, types: 'string bigint double boolean', rows: [['007', '9007199254740993', 1, null], [null, 1, null, true], [null, null, null, null]] },
  'JSON keys in another case': ab({ 't.jsonl': '{"K":"a","n":"1"}\n{"k":"b","n":2}\n' }, { columns: KN, staged: ALL }),
  'nested JSON': { files: { 't.jsonl': '{"k": {"a": [1, 2.5]}}\n' }, rows: [['{"a":[1,2.5]}']], staged: ['spark'] },
  'long JSON fractions': { files: { 't.jsonl': '{"n":0.12345678901234567891}\n' }, rows: [['0.12345678901234567891']], staged: ALL },
  'a JSON array': ab({ 't.json': '\ufeff[\n {"k":"a","n":1},\n {"k":"b","n":2}\n]\n' }, { staged: ALL }),
  'broken JSON': { files: { 't.jsonl': '{"k":"a"}\n{"k":\n' }, error: /t\.jsonl:2: .*not valid JSON/ },
  'a JSON fraction in an integer': { files: { 't.jsonl': '{"n":2.7}\n' }, columns: KN, error: /t\.jsonl:1: "2.7" in column n/ },
};
