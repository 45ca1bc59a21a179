import { duckdbString } from '../../core/quote.ts';
import type { Rendering, Scalar } from '../definition.ts';
import { as, bind, raise, type Sql } from '../duckdb.ts';
import { constant } from '../literals.ts';
import { translateRegex } from '../patterns/regex.ts';

const URL_CHARACTER = String.raw`(?:[\w.!~*'();/?:@&=+$,\[\]-]|%[0-9a-fA-F]{2}|[^\x00-\x{9f}\p{Z}])`;
const HOST = String.raw`(?:[a-zA-Z\d](?:[a-zA-Z\d-]*[a-zA-Z\d])?\.)*[a-zA-Z](?:[a-zA-Z\d-]*[a-zA-Z\d])?\.?|[a-zA-Z\d](?:[a-zA-Z\d-]*[a-zA-Z\d])?\.?|\d{1,3}(?:\.\d{1,3}){3}|\[[\da-fA-F:.]+\]`;
const SCHEME = String.raw`[a-zA-Z][a-zA-Z\d+.-]*`;
const START = `^(?:${SCHEME}:)?`;

/** Each has one group. An opaque URL, such as `mailto:a@b`, has only a protocol and a fragment. */
const URL_PARTS: Readonly<Record<string, string>> = {
  PROTOCOL: `^(${SCHEME}):`,
  AUTHORITY: `${START}//([^/?#]+)`,
  USERINFO: `${START}//([^/?#@]*)@(?:${HOST})(?::\\d*)?(?:[/?#]|$)`,
  HOST: `${START}//(?:[^/?#@]*@)?(${HOST})(?::\\d*)?(?:[/?#]|$)`,
  PATH: `${START}(?://[^/?#]*)?([^?#]*)`,
  FILE: `${START}(?://[^/?#]*)?([^#]*)`,
  QUERY: '^[^?#]*\\?([^#]*)',
  REF: '#(.*)',
};

const firstGroup = (text: Sql, regex: string) =>
  `CASE WHEN regexp_matches(${text}, ${duckdbString(regex)}) THEN regexp_extract(${text}, ${duckdbString(regex)}, 1) END`;

const urlPart =
  (orNull: boolean): Rendering =>
  (args) => {
    const [url] = args;
    const name = constant(args[1], 'A part of a URL');
    const regex = Object.hasOwn(URL_PARTS, name) && (args.length < 3 || name === 'QUERY') ? URL_PARTS[name] : undefined;
    if (!regex) return as('NULL', 'string');
    const isOpaque = name === 'PROTOCOL' || name === 'REF' ? 'FALSE' : `regexp_matches(${url}, '^${SCHEME}:[^/]')`;
    const key = args.length > 2 && translateRegex(constant(args[2], 'A key')).source();
    const part =
      key === false
        ? firstGroup(url, regex)
        : bind(firstGroup(url, regex), (query) => firstGroup(query, `(?:&|^)${key}=([^&]*)`));
    const isValid = `regexp_full_match(${url}, ${duckdbString(`${URL_CHARACTER}*(?:#${URL_CHARACTER}*)?`)})`;
    const isMalformed = `regexp_matches(${url}, '^${SCHEME}:(?://)?$|^(?:[^a-zA-Z/?#:][^/?#]*)?:|${START}(?://[^/?#]*/|/?[^/?#:]+/|/)(?:[^/?#][^?#]*)?[\\[\\]][^@]*(?:[/?#]|$)') AND NOT regexp_matches(${url}, '${START}//\\[')`;
    const invalid = orNull ? 'NULL' : raise("The URL '{}' is invalid.", url);
    return `CASE WHEN NOT ${isValid} OR ${isMalformed} THEN ${invalid} WHEN NOT ${isOpaque} THEN ${part} END`;
  };

const urlParser = (name: string, summary: string, examples: Scalar['examples']): Scalar => ({
  name,
  summary,
  examples,
  takes: { url: 'string', part: 'string', 'key?': 'string' },
  returns: 'string',
  fails: () => name === 'parse_url',
  duckdb: urlPart(name !== 'parse_url'),
});

export const url: Scalar[] = [
  urlParser(
    'parse_url',
    "A URL's PROTOCOL, AUTHORITY, USERINFO, HOST, PATH, FILE, QUERY or REF, or one key of its query.",
    {
      "parse_url('https://example.org:8080/a?x=1&y=2', 'HOST')": 'example.org',
      "parse_url('https://example.org/a?x=1&y=2', 'QUERY', 'y')": '2',
    },
  ),
  urlParser('try_parse_url', 'The same, with NULL for an invalid URL.', { "try_parse_url('a b', 'PATH')": null }),
  {
    name: 'url_encode',
    summary: 'Encodes text as a web form does.',
    examples: { "url_encode('a b/é~')": 'a+b%2F%C3%A9%7E' },
    takes: { text: 'string' },
    returns: 'string',
    duckdb: ([text]) => `replace(replace(replace(url_encode(${text}), '%20', '+'), '%2A', '*'), '~', '%7E')`,
  },
  {
    name: 'url_decode',
    summary: 'Decodes that. A stray `%`, or bytes that are not UTF-8, are an error.',
    examples: { "url_decode('a+b%2F')": 'a b/' },
    takes: { text: 'string' },
    returns: 'string',
    fails: true,
    duckdb: ([text]) =>
      `CASE WHEN regexp_full_match(${text}, '(?:[^%]|%[0-9a-fA-F]{2})*') THEN url_decode(replace(${text}, '+', ' ')) ELSE ${raise("The text '{}' cannot be decoded as a URL.", text)} END`,
  },
];
