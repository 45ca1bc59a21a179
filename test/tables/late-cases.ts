import { ALL, type Case, LINE_READERS } from './support.ts';

const HALF = 1500;
const PADDING = 'x'.repeat(40);
/** The line of what `around` puts in the middle, under a header. */
const LINE = HALF + 2;

const around = (usual: string, late: string) => usual.repeat(HALF) + late + usual.repeat(HALF);
const csv = (usual: string, late: string) => `k,v,p\n${around(`a,${usual},${PADDING}\n`, late)}`;
const json = (usual: string, late: string) => ({
  't.jsonl': around(`{"k":"a","v":${usual},"p":"${PADDING}"}\n`, late),
});
const LATE = "SELECT v FROM t WHERE k = 'z'";

const value = (usual: string, late: string, types: string, cell: unknown): Case => ({
  files: csv(usual, `z,${late},p\n`),
  sql: LATE,
  types,
  rows: [[cell]],
});
const declared = (type: string, usual: string, late: string, cell: unknown): Case => ({
  ...value(usual, late, type, cell),
  columns: `k string; v ${type}; p string`,
});
const refused = (type: string, usual: string, late: string, options = {}): Case => ({
  ...declared(type, usual, late, null),
  options,
  error: new RegExp(`t\\.csv:${LINE}: "${late}" in column v`),
});
const counted = (late: string, extra: number, staged?: Case['staged']): Case => ({
  files: csv('1', late),
  sql: 'SELECT count(*) FROM t',
  rows: [[2 * HALF + extra]],
  staged,
});

/** Files that are only sampled when opened, with something in the middle that the sample does not show. */
// biome-ignore format: one case a line
export const LATE_CASES: Record<string, Case> = {
  'a fraction': value('1', '2.7', 'double', 2.7),
  'a negative': value('1', '-12', 'bigint', -12),
  'its first value in a column': value('', '5', 'bigint', 5),
  'a NULL': value('1', '', 'bigint', null),
  'a zip code': value('90210', '01002', 'string', '01002'),
  'a longer list': { ...value('1', '1', 'string', '1,2,3'), files: csv('1;2', 'z,1;2;3,p\n').replaceAll(',', '\t').replaceAll(';', ',') },
  'quoted spaces in its one column': { files: `k\n${around(`${PADDING.repeat(2)}\n`, '" "\n\n')}`, sql: "SELECT k FROM t WHERE k < 'x'", rows: [[' ']], staged: ['duckdb', 'pipes', 'hadoop'] },
  'a row of NULLs as Riffle writes it': counted(',"",\n', 1),
  'hexadecimal': value('1', '0x1F', 'string', '0x1F'),
  'long hexadecimal': value('1', '0xFFFFFFFF', 'string', '0xFFFFFFFF'),
  'a part number': value('1', '12E3', 'string', '12E3'),
  'a round number': value('1', '1200', 'bigint', 1200),
  'a tab after a fraction': value('1.5', '2.5\t', 'double', 2.5),
  'a tab before an integer': declared('int', '1', '\t7', 7),
  'a long id among doubles': value('1.5', '9007199254740993', 'decimal(38,1)', '9007199254740993.0'),
  'a suffix that Java takes': value('1.5', '2d', 'string', '2d'),
  'a time among dates': value('2020-01-31', '2020-01-31 10:00:00', 'timestamp', '2020-01-31 10:00:00'),
  'an offset': value('2020-01-31 10:00:00', '2020-01-31T10:00:00+01:00', 'timestamp', '2020-01-31 09:00:00'),
  'the day that settles the order': value('01/02/2020', '01/13/2020', 'date', '2020-01-13'),
  'quotes in a file of numbers': { files: `k,v,p\n${around(`1,2,${'3'.repeat(15)}.${'0'.repeat(25)}\n`, '"5","7",""\n')}`, sql: 'SELECT v FROM t WHERE k = 5', rows: [[7]] },
  'a quoted comma in a file of numbers': { files: `k,v,p\n${around(`1,2,${'3'.repeat(15)}.${'0'.repeat(25)}\n`, '5,7,"a,b"\n')}`, sql: 'SELECT v FROM t WHERE k = 5', rows: [[7]] },
  'a quoted comma': value('x', '"a,""b"""', 'string', 'a,"b"'),
  'an empty string': value('x', '""', 'string', ''),
  'an integer with a point': declared('int', '1', ' 3.0', 3),
  'an integer with an exponent': declared('int', '1', '1.5e3', 1500),
  'a short decimal': declared('decimal(6,2)', '1.25', '-.5', '-0.50'),
  'an infinity': declared('double', '1.25', '-inf', '-Infinity'),
  'a word for true': declared('boolean', 'true', 'Yes', true),
  'a fraction in an integer': refused('int', '1', '2.7'),
  'an underscore in an integer': refused('int', '1', '1_000'),
  'hexadecimal in an integer': refused('int', '1', '0xFFFFF'),
  'an overflow': refused('int', '1', '2147483648'),
  'too fine a decimal': refused('decimal(6,2)', '1.25', '1.255'),
  'a year for a date': refused('date', '2020-01-31', '2020'),
  'an impossible day': refused('date', '2020-01-31', '2021-02-29'),
  'a leap day in digits': { ...declared('timestamp', '201307051051', '202002292359', '2020-02-29 23:59:00'), options: { timestampFormat: 'yyyyMMddHHmm' }, sql: 'SELECT DISTINCT v FROM t', rows: [['2013-07-05 10:51:00'], ['2020-02-29 23:59:00']] },
  'seconds in digits': { ...declared('timestamp', '20130705105109', '19691231235958', '1969-12-31 23:59:58'), options: { timestampFormat: 'yyyyMMddHHmmss' } },
  'a NULL string': value('x', '', 'string', null),
  'an impossible month': refused('timestamp', '201307051051', '201313051051', { timestampFormat: 'yyyyMMddHHmm' }),
  'a missing digit': refused('timestamp', '201307051051', '20130705105', { timestampFormat: 'yyyyMMddHHmm' }),
  'a tab for a digit': { ...declared('date', '31/01/2020', '31/01/202\t', null), error: /t\.csv:1502: "31\/01\/202/ },
  'a missing required value': { files: csv('1', ',1,p\n'), columns: 'k string required; v int; p string', sql: 'SELECT max(k) FROM t', error: /t\.csv:1502: Column k has no value/ },
  'too many fields': { ...counted('z,1,p,q\n', 0), error: /t\.csv:1502: Expected 3 fields but found 4/ },
  'too few fields': { ...counted('z,1\n', 0), error: /t\.csv:1502: Expected 3 fields but found 2/ },
  'blank rows': counted('\n,,\n', 0),
  'a row that is nearly blank': counted(',,p\n', 1),
  'another line end': { ...counted('z,1,p\r\n', 1), staged: ['duckdb', 'pipes', 'hadoop'] },
  'a line break in quotes': { files: csv('1', 'z,1,"p\r\nz,2,q"\n'), sql: "SELECT p FROM t WHERE k = 'z'", rows: [['p\r\nz,2,q']], staged: LINE_READERS },
  'a repeated header': { files: csv('1', 'k,v,p\n'), sql: 'SELECT sum(v) FROM t', rows: [[2 * HALF]], staged: ALL },
  'a repeated header, when only counted': counted('\ufeffk,v,p\n', 0, ALL),
  'quotes between tabs that may join rows': { files: csv('1', 'z,1,"p\nz,2,q"\n').replaceAll(',', '\t'), sql: 'SELECT max(p) FROM t', error: /t\.csv:1502: .*several rows/ },
  'a quoted field between tabs': { ...value('x', '"a""b"', 'string', 'a"b'), files: csv('x', 'z,"a""b",p\n').replaceAll(',', '\t') },
  'Latin-1': { files: Buffer.from(csv('1', 'é,1,p\n'), 'latin1'), sql: 'SELECT max(k) FROM t', error: /t\.csv .*encoding/ },
  'a long line': { files: csv('1', `z,1,${'x'.repeat(3_000_000)}\n`), sql: 'SELECT max(length(p)) FROM t', rows: [[3_000_000]] },
  'totals at the end': { files: `${csv('1', '')}Total,3000,\n`, error: /t\.csv:3002: .*totals/ },
  'a JSON fraction': { files: json('1', '{"k":"z","v":2.7}\n'), sql: LATE, rows: [[2.7]] },
  'a JSON fraction in an integer': { files: json('1', '{"k":"z","v":2.7}\n'), columns: 'k string; v bigint', sql: LATE, error: /t\.jsonl:1501: "2.7"/ },
  'a new JSON key': { files: json('1', '{"k":"z","w" :2}\n'), sql: 'SELECT sum(w) FROM t', rows: [[2]] },
  'broken JSON': { files: json('1', '{"k":"z","v":\n'), sql: 'SELECT count(*) FROM t', error: /t\.jsonl:1501: .*not valid JSON/ },
};
