/** Every way to put one of the words in place of `@`. */
const over = (words: string, ...templates: string[]) =>
  templates.flatMap((template) => words.split(' ').map((word) => template.replaceAll('@', () => word)));
const quoted = (texts: string[], ...templates: string[]) =>
  templates.flatMap((template) =>
    texts.map((text) => template.replace('@', () => `'${text.replace(/['\\]/g, '\\$&')}'`)),
  );
const lines = (text: string) => text.trim().split(/\s*[;\n]\s*/);
const r = String.raw;

const NUMBERS = '{tiny} {int} {long} {float} {double} {money} {fraction} {d38} {wide}';
const TARGETS = 'BOOLEAN TINYINT INT BIGINT FLOAT DOUBLE DECIMAL(4,2) DECIMAL(20,0) DECIMAL(38,18) STRING TIMESTAMP';
const PAIRS = lines(`
  {tiny} @ {tiny}; {short} @ {int}; {int} @ {int}; {long} @ {long}; {float} @ {float}; {float} @ {int}; {double} @ {double}
  {money} @ {money}; {money} @ 3; 100 @ {money}; {money} @ {int}; {fraction} @ {long}; {d18} @ {d18}; {d20} @ {d20}; {d38} @ {d38}
  {wide} @ {wide}; {wide} @ {money}; {fine} @ {fine}; {d38} @ {fine}; {fine} @ {wide}; {money} @ {double}; {n} @ {number}; {int} @ NULL`);

const REGEXES = [
  ...[
    'a',
    '.',
    '^.',
    '.$',
    '[^a-c]+',
    r`\s+`,
    r`^\s+|\s+$`,
    r`\d+`,
    r`\W`,
    r`(\w)(\w)?`,
    r`\p{L}+`,
    r`\p{Punct}`,
    '(?i)É|H',
  ],
  ...[
    '(?iu)é',
    '(?s)o.l',
    r`\Q.\E`,
    r`[\d.,-]`,
    '[]a]',
    'a{2}',
    'a+?',
    '(a|b)(,|$)',
    r`\\`,
    r`\x{1F600}|\u00fc`,
    '',
    'a*',
    ',',
    '(',
  ],
];

/** Expressions to try on every combination of `edge-values.ts`, or on a sample of them. */
export const EDGE_EXPRESSIONS = [
  ...over('+ - * / % DIV', ...PAIRS),
  ...over(
    '= <',
    ...PAIRS,
    '{text} @ {text}',
    '{date} @ {time}',
    '{date} @ {when}',
    '{bool} @ {number}',
    '{bool} @ {int}',
    '{ints} @ {ints}',
  ),
  ...over(
    'pmod try_add try_subtract try_multiply try_divide try_mod',
    '@({int}, {int})',
    '@({long}, {tiny})',
    '@({double}, {double})',
    '@({money}, {fraction})',
    '@({wide}, {wide})',
    '@({d38}, {d38})',
  ),
  ...`${NUMBERS} {bool} {number} {time}`.split(' ').flatMap((value) => over(TARGETS, `TRY_CAST(${value} AS @)`)),
  ...over(TARGETS, 'CAST({double} AS @)', 'CAST({number} AS @)', 'CAST({wide} AS @)'),
  ...over('DATE TIMESTAMP', 'string(TRY_CAST({when} AS @))', 'CAST({date} AS @)', 'CAST({time} AS @)'),
  ...over('{date} {ints} {doubles} {texts} {fine}', 'string(@)'),
  ...over(
    NUMBERS,
    '-@',
    'abs(@)',
    'round(@)',
    'round(@, 2)',
    'round(@, -2)',
    'bround(@)',
    'bround(@, 1)',
    'bround(@, -2)',
    'floor(@)',
    'ceil(@)',
    'floor(@, 1)',
    'ceil(@, -1)',
    'format_number(@, 2)',
    'format_number(@, 0)',
  ),
  ...over(
    'sqrt cbrt exp expm1 ln log10 log2 log1p sign sin cos tan cot sec csc asin acos atan sinh cosh tanh acosh atanh degrees radians rint isnan',
    '@({double})',
  ),
  ...over('pow log atan2 hypot nanvl greatest least nullif', '@({double}, {double})'),
  ...over(
    'coalesce greatest nullif nanvl',
    '@({int}, {money})',
    '@({float}, {long})',
    '@({n}, {number})',
    '@({d38}, {wide})',
    '@({date}, {time})',
    '@(NULL, NULL)',
  ),
  ...over('& | ^', '{int} @ {long}', '{tiny} @ {tiny}'),
  ...over('shiftleft shiftright shiftrightunsigned bit_get', '@({int}, {n})', '@({long}, {n})', '@({tiny}, {n})'),
  ...over('bit_count hex bin chr factorial hash', '@({int})', '@({long})', '@({tiny})', '@({money})'),
  ...over(
    'length octet_length bit_length upper lower initcap reverse trim ltrim rtrim ascii hex base64 md5 sha1 crc32 hash soundex url_encode',
    '@({text})',
    '@({int})',
  ),
  ...over('contains startswith endswith instr replace btrim trim ltrim rtrim levenshtein concat', '@({text}, {part})'),
  ...over('substr left right lpad rpad repeat', '@({text}, {n})'),
  ...over('split_part substring_index', '@({text}, {part}, {n})'),
  ...quoted(
    REGEXES,
    '{text} RLIKE @',
    'regexp_extract({text}, @, 0)',
    'regexp_extract_all({text}, @, 0)',
    "regexp_replace({text}, @, '<$0>')",
    "regexp_replace({text}, @, '')",
    'split({text}, @)',
  ),
  ...over(
    'year quarter month day dayofyear dayofweek weekday weekofyear hour minute second dayname monthname last_day unix_date to_date to_timestamp unix_timestamp',
    '@({date})',
    '@({time})',
  ),
  ...over('YEAROFWEEK WEEK DOW DOW_ISO DOY SECOND', 'extract(@ FROM {time})'),
  ...over('year QUARTER mm week day hour second millisecond nonsense', "date_trunc('@', {time})", "trunc({date}, '@')"),
  ...over(
    'MILLISECOND HOUR DAY WEEK MONTH YEAR',
    'string(timestampadd(@, {n}, {time}))',
    'timestampdiff(@, {time}, {time})',
  ),
  ...over(
    'Europe/Paris America/New_York +05:30 UTC',
    "from_utc_timestamp({time}, '@')",
    "to_utc_timestamp({time}, '@')",
  ),
  ...quoted(
    [
      'yyyy-MM-dd HH:mm:ss.SSSSSS',
      'y/M/d H:m:s',
      'yy MMM MMMM E EEEE',
      'D DDD Q QQQ',
      'h hh K k a',
      "yyyy'T''%d' [S] XXX Z z G",
      'YYYY',
      'ww',
      '',
    ],
    'date_format({time}, @)',
  ),
  ...quoted(
    [
      'dd.MM.yyyy',
      'd.M.y',
      'dd.MM.yy',
      'yyyyMMdd',
      'yyyyMMddHHmm',
      'yyyy-MM-dd',
      'yyyy-MM',
      'yyyy-MM-dd HH:mm:ss',
      'yyyy-MM-dd HH:mm:ss.SSS',
      'yyyy-MM-dd[ HH:mm:ss]',
      "yyyy-MM-dd'T'HH:mm:ssXXX",
      'd MMM yyyy',
      'd MMMM yyyy',
      'M/d/yyyy h:mm a',
      'M/d/yyyy h:mm',
      'yyyy-DDD',
      'HH:mm',
    ],
    'string(try_to_timestamp({spelled}, @))',
  ),
  ...over(
    'size sort_array array_sort array_distinct array_min array_max array_compact reverse',
    '@({ints})',
    '@({texts})',
    '@({doubles})',
  ),
  ...over(
    'array_contains array_position array_remove array_append array_prepend element_at try_element_at get',
    '@({ints}, {n})',
  ),
  ...over('array_union array_intersect array_except arrays_overlap concat', '@({ints}, {ints})'),
  ...quoted(['$', '$.a', '$.a.b', '$.a.b[1]', '$.a[0]', '$[1].a', "$['a b']"], 'get_json_object({json}, @)'),
  ...over('PROTOCOL AUTHORITY USERINFO HOST PATH FILE QUERY REF host', "try_parse_url({url}, '@')"),
  ...lines(r`
    {money} * (1 - {money}) * (1 + {fraction}); {long} * {money} + {d20}; {d18} * {d18} - {int}; round({d20}, 2); ~{tiny}; {bool} AND {bool}; {bool} OR {bool}; NOT {bool}; {n} <> 0 AND 10 / a > 1; {n} = 0 OR 10 / a > 1; {double} <=> {double}
    {int} IN ({long}, {money}); {n} IN ('1', 2); {double} IN (0, double('NaN')); {n} BETWEEN {n} AND {money}; {money} * CAST(2 AS BIGINT)
    if({bool}, {int}, {money}); CASE {n} WHEN 1 THEN 'a' WHEN 2 THEN NULL END; nvl2({n}, {money}, 1); nullifzero({money}); zeroifnull({double})
    '1' + '2'; NULL + NULL; -{number}; {number} / 2; {number} * 1.5; {number} DIV 2; round({number}, 1); round({double}, 10); round({money}, 5)
    width_bucket({double}, {n}, {n}, 4); conv({number}, 10, 16); conv({text}, 36, 2); conv({long}, 10, 36); sha2({text}, 256)
    hash({date}, {time}, {bool}); hash(NULL); hash({double}, {float}); xxhash64({double}, {float}); xxhash64(repeat({text}, {n})); xxhash64({int}, {long}, {money}); mask({text}); space({n}); elt({n}, 'a', {int}); concat({double}, {date}, {bool}); concat_ws({part}, {text}, {n})
    concat_ws({part}, {texts}, {part}); concat_ws(',', {ints}); concat_ws(','); substr({text}, {n}, {n}); substr({text}, {int}, {int}); substr({text}, 2, 3)
    lpad({text}, {n}, {part}); rpad({text}, {n}, {part}); replace({text}, {part}, {part}); translate({text}, {part}, {part}); locate({part}, {text}, {n})
    locate({part}, {text}); find_in_set({part}, {text}); overlay({text} PLACING {part} FROM {n}); overlay({text} PLACING 'xy' FROM {n} FOR {n})
    levenshtein({text}, {text}); TRIM(BOTH {part} FROM {text}); {text} LIKE {like}; {text} ILIKE {like}; {text} LIKE '%!%!_%' ESCAPE '!'; {int} LIKE '1%'
    regexp_extract({text}, '(\\w)(\\d)?', 2); regexp_extract({text}, 'a'); regexp_extract_all({text}, '(a)|b'); regexp_replace({text}, '(a)(b)?', '$2\\$$10\\\\')
    regexp_replace({text}, 'a', {part}); regexp_replace({text}, '^.', 'x', 3); regexp_count({text}, 'a'); regexp_substr({text}, '\\d*'); regexp_instr({text}, 'r')
    split({text}, ',', 2); split({text}, '[ ,]+', 3); split({text}, '', 2); split({text}, '\\.', 1); split({text}, '|')
    format_string('%s|%5s|%-5s|%.2s', {text}, {int}, {bool}, a); format_string('%d %05d %,d', {long}, {int}, a); format_string('%s %s', {double}, {money})
    format_string('%f %.0f %,010.2f', {double}, a, a); url_decode({url}); json_array_length({json}); parse_url({url}, 'QUERY', 'x'); parse_url({url}, 'QUERY', 'y')
    string({date} + {n}); string({date} - {tiny}); {date} + {long}; string(date_add({date}, '2')); string(date_sub({time}, {n})); datediff({time}, {date})
    string(add_months({date}, {n})); months_between({time}, {time}); months_between({date}, {date}, false); string(next_day({date}, 'tue')); next_day({date}, {part})
    make_date(2020, {n}, {n}); string(make_date({n}, 2, 28)); make_timestamp(2020, 2, {n}, {n}, 59, {money}); make_timestamp(2020, 2, 1, 1, 59, 60)
    string({date} + INTERVAL 1 MONTH); string({date} - INTERVAL 1 YEAR); string({date} + INTERVAL 2 DAYS); string({date} + INTERVAL 36 HOURS)
    string({time} - INTERVAL 13 MONTHS); string({time} + INTERVAL '1.5' SECOND); string({date} + INTERVAL 1 DAY * {n}); string({date} + {n} * INTERVAL 1 MONTH)
    string({time} + INTERVAL 1 HOUR / {n}); '2020-01-31' + INTERVAL 1 DAY; string({date} - {date}); int({date} - {date}); bigint({time} - {time})
    {time} - {date} > INTERVAL 1 DAY; {date} - '2020-01-01' > INTERVAL 1 DAY; extract(DAY FROM {time} - {time}); extract(HOUR FROM {time} - {time}); {date} + NULL
    unix_seconds({time}); unix_millis({time}); unix_micros({time}); string(timestamp_seconds({int})); timestamp_seconds({money}); string(timestamp_seconds({double}))
    string(timestamp_millis({long})); timestamp_micros({int}); from_unixtime({int}); from_unixtime({int}, 'yyyyMMdd'); unix_timestamp({spelled}); unix_timestamp({spelled}, 'dd.MM.yyyy')
    to_date({spelled}, 'yyyyMMdd'); to_date(20200105, 'yyyyMMdd'); to_date({time}, 'yyyy'); to_timestamp({int}); year({when}); date_from_unix_date({n})
    {ints}[{n}]; slice({ints}, {n}, {n}); array_join({texts}, {part}); array_join({texts}, ',', {part}); array_join({ints}, ','); sort_array({ints}, false)
    array_repeat({part}, {n}); flatten(array({ints}, {ints})); array({int}, {money}); array({n}, '1'); sequence({n}, {n}); sequence({n}, {n}, {n}); sequence({tiny}, 3L)
    sequence(DATE '2020-01-30', DATE '2020-01-30' + {n}); sequence(DATE '2020-01-31', add_months('2020-01-30', {n}), INTERVAL 2 MONTHS)
    array_contains({texts}, {part}); array_contains({ints}, {money}); array_contains({ints}, '1'); array_contains({ints}, NULL); size(NULL); TRY_CAST({texts} AS ARRAY<INT>)`),
];

/** Aggregates to try on small groups of those values. */
export const EDGE_AGGREGATES = [
  ...over(
    'sum try_sum avg',
    ...over('tiny long float double money fraction d18 d38 wide number', '#({@})').map((call) =>
      call.replace('#', '@'),
    ),
  ),
  ...over('min max', '@({double})', '@({text})', '@({bool})', '@({time})'),
  ...over('var_samp var_pop stddev skewness kurtosis median', '@({n})', '@({money})', '@({float})'),
  ...over('corr covar_pop covar_samp regr_slope regr_intercept regr_count', '@({n}, {money})', '@({tiny}, {float})'),
  ...over('bit_and bit_or bit_xor', '@({tiny})', '@({long})'),
  ...lines(`
    count(DISTINCT {double}); count(DISTINCT {bool}, {n}); count({bool}, {n}); sum(DISTINCT {money}); avg(DISTINCT {money}); stddev(DISTINCT {n})
    count_if({bool}); every({bool}); percentile({money}, 0.3); percentile({n}, array(0, 0.5, 1)); sum(NULL); max(NULL); count(NULL); avg(NULL)
    sort_array(collect_list({text})); sort_array(collect_set({bool})); sort_array(collect_list(DISTINCT {n})); max_by({n} * 2, a); min_by(nullif({n}, -9), a)`),
];

/** The differences that the reference page lists under its limits. */
export const KNOWN_DIFFERENCES = [
  /^\{(d20|d38|wide|fine)\} DIV .*: QueryError: .*Overflow/s,
  /^(TRY_CAST\(\{(long|d38|wide)\} AS TIMESTAMP|CAST\(\{wide\} AS TIMESTAMP|string\(timestamp_seconds\(\{double\})/,
  /^(-|abs\()\{(d38|wide)\}.*only Spark fails/s,
  // Spark does not evaluate an operand that follows a NULL.
  /^.*\nCAST\(NULL AS \w+\),.*: QueryError: .*, but Spark gives null$/s,
];
