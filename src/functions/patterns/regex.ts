import { badArgument, unsupported } from '../faults.ts';
import {
  CLASS_ESCAPES,
  CONTROL_ESCAPES,
  characterRange,
  LINE_BREAKS,
  plainCharacter,
  propertyClass,
} from './regex-characters.ts';

export const FINAL_BREAK = String.raw`(?:\r\n|[${LINE_BREAKS}])`;
/** RE2's own limit on counted repetition, which multiplies when nested. */
const MAX_REPEAT = 1000;
const MAX_LENGTH = 20_000;
const MAX_DEPTH = 100;

/** RE2 text, a group's opening bracket by its number, or Java's `$`. */
type Piece = string | number | { dollar: true };

type Fragment = Readonly<{
  pieces: readonly Piece[];
  canBeEmpty: boolean;
  consumes: boolean;
  /** Whether every match is at the start of the text. */
  anchored: boolean;
  repeats: number;
}>;

/** A Java regular expression, in RE2's terms. */
export type Regex = Readonly<{
  /** Group names by number; group 0 is the whole match. */
  groups: readonly (string | undefined)[];
  canBeEmpty: boolean;
  /** Whether an empty match can directly follow another match, which Java reports and RE2 skips. */
  hasAdjacentEmptyMatch: boolean;
  hasAssertion: boolean;
  hasDollar: boolean;
  /**
   * RE2 text in which only the groups `captured` capture, in ascending order. Java's `$` also matches before a final
   * line break, which RE2 cannot look ahead to: here it takes that break in if `loose`, and else ignores the case.
   */
  source(options?: { captured?: readonly number[]; loose?: boolean }): string;
}>;

const consuming = (text: string): Fragment => ({
  pieces: [text],
  canBeEmpty: false,
  consumes: true,
  anchored: false,
  repeats: 1,
});
const NOTHING: Fragment = { pieces: [], canBeEmpty: true, consumes: false, anchored: false, repeats: 1 };
const hasDollar = ({ pieces }: Fragment) => pieces.some((piece) => typeof piece === 'object');

export function translateRegex(pattern: string): Regex {
  if (pattern.length > MAX_LENGTH) throw unsupported(`A regular expression of over ${MAX_LENGTH} characters`);
  const parser = new Parser(pattern);
  const whole = parser.parse();
  return {
    groups: parser.groups,
    canBeEmpty: whole.canBeEmpty,
    hasAdjacentEmptyMatch: whole.canBeEmpty && whole.consumes && !whole.anchored,
    hasAssertion: parser.hasAssertion,
    hasDollar: hasDollar(whole),
    source: ({ captured = [], loose = false } = {}) =>
      whole.pieces
        .map((piece) => {
          if (typeof piece === 'object') return loose ? `${FINAL_BREAK}?\\z` : '\\z';
          return typeof piece === 'string' ? piece : captured.includes(piece) ? '(' : '(?:';
        })
        .join(''),
  };
}

class Parser {
  readonly groups: (string | undefined)[] = [undefined];
  hasAssertion = false;
  readonly #pattern: string;
  #rest: string;
  #flags = new Set<string>();

  constructor(pattern: string) {
    this.#pattern = pattern;
    this.#rest = pattern.replace(
      /\\Q(.*?)(?:\\E|$)|\\./gs,
      (all, quoted?: string) => quoted?.replace(/[^\w\x80-\uffff]/g, '\\$&') ?? all,
    );
  }

  parse(): Fragment {
    const whole = this.#alternatives(0);
    if (this.#rest) throw this.#invalid('a ")" has no "("');
    return whole;
  }

  #invalid = (why: string) => badArgument(`The regular expression '${this.#pattern}' is invalid: ${why}.`);
  #refused = (what: string) => unsupported(`${what}, in the regular expression '${this.#pattern}',`);

  #take(token: RegExp): RegExpExecArray | null {
    const match = token.exec(this.#rest);
    this.#rest = this.#rest.slice(match?.[0].length ?? 0);
    return match;
  }

  #alternatives(depth: number): Fragment {
    if (depth > MAX_DEPTH) throw this.#refused(`Nesting over ${MAX_DEPTH} deep`);
    const options = [this.#sequence(depth)];
    while (this.#take(/^\|/)) options.push(this.#sequence(depth));
    return {
      pieces: options.flatMap(({ pieces }, i) => (i > 0 ? ['|', ...pieces] : pieces)),
      canBeEmpty: options.some((option) => option.canBeEmpty),
      consumes: options.some((option) => option.consumes),
      anchored: options.every((option) => option.anchored),
      repeats: Math.max(...options.map((option) => option.repeats)),
    };
  }

  #sequence(depth: number): Fragment {
    const items: Fragment[] = [];
    while (/^[^|)]/.test(this.#rest)) items.push(this.#repeated(this.#atom(depth)));
    const dollarAt = items.findIndex(hasDollar);
    if (dollarAt >= 0 && items.slice(dollarAt + 1).some((item) => item.consumes)) throw this.#refused('Text after "$"');
    return {
      pieces: items.flatMap(({ pieces }) => pieces),
      canBeEmpty: items.every((item) => item.canBeEmpty),
      consumes: items.some((item) => item.consumes),
      anchored: items.find(({ pieces }) => pieces.length > 0)?.anchored ?? false,
      repeats: Math.max(1, ...items.map((item) => item.repeats)),
    };
  }

  #repeated(atom: Fragment): Fragment {
    const match = this.#take(/^(?:[*+?]|\{(\d+)(?:,(\d*))?\})(\??)(\+?)/);
    if (!match) return atom;
    const [quantifier, least, most, , possessive] = match;
    if (possessive) throw this.#refused('A possessive quantifier');
    if (atom.pieces.length === 0 || (most && Number(most) < Number(least)))
      throw this.#invalid(`"${quantifier}" is misplaced`);
    if (hasDollar(atom) && !quantifier.startsWith('?')) throw this.#refused('Repeating "$"');
    const repeats = atom.repeats * Math.max(1, Number(most || least || 1));
    if (repeats > MAX_REPEAT) throw this.#refused(`Repeating over ${MAX_REPEAT} times`);
    const isOptional = /^[*?]/.test(quantifier) || Number(least) === 0;
    const pieces = atom.consumes ? atom.pieces : ['(?:', ...atom.pieces, ')'];
    return {
      ...atom,
      pieces: [...pieces, quantifier.replace(/\b0+(?=\d)/g, '')],
      canBeEmpty: atom.canBeEmpty || isOptional,
      anchored: false,
      repeats,
    };
  }

  #atom(depth: number): Fragment {
    if (this.#take(/^\(/)) return this.#group(depth);
    if (this.#take(/^\[/)) return this.#folded(this.#brackets());
    if (this.#take(/^\./)) return consuming(this.#flags.has('s') ? '(?s:.)' : `[^${LINE_BREAKS}]`);
    if (this.#take(/^\\R/)) return consuming(String.raw`(?:\r\n|[${CLASS_ESCAPES.v}])`);
    if (/^[*+?{]/.test(this.#rest)) throw this.#invalid(`"${this.#rest[0]}" follows nothing that can repeat`);
    const assertion = this.#take(/^(?:[$^]|\\[AzZbB])/)?.[0];
    if (assertion) return this.#assertion(assertion);
    const member = this.#member();
    if (typeof member === 'string') return consuming(`[${member}]`);
    return this.#folded(this.#flags.has('i') ? `[${characterRange(member, member, true)}]` : plainCharacter(member));
  }

  #folded = (text: string) => consuming(this.#flags.has('i') && this.#flags.has('u') ? `(?i:${text})` : text);

  #assertion(text: string): Fragment {
    if (this.#flags.has('m') && text.length === 1) throw this.#refused(`"${text}" under (?m)`);
    this.hasAssertion = true;
    return {
      ...NOTHING,
      pieces: [text === '$' || text === '\\Z' ? { dollar: true } : text],
      anchored: text === '^' || text === '\\A',
    };
  }

  #group(depth: number): Fragment {
    if (this.#take(/^\?<?[=!]/)) throw this.#refused('Lookahead or lookbehind');
    if (this.#take(/^\?>/)) throw this.#refused('An atomic group');
    const outer = this.#flags;
    const [, on, off = '', end] = this.#take(/^\?([a-zA-Z]*)(?:-([a-zA-Z]*))?([:)])/) ?? [];
    if (on !== undefined) {
      if (/[^isum]/.test(on)) throw this.#refused(`The flag (?${on})`);
      this.#flags = new Set([...outer, ...on].filter((flag) => !off.includes(flag)));
      if (end === ')') return NOTHING;
    }
    const opening = on === undefined ? this.groups.push(this.#take(/^\?<([a-zA-Z][a-zA-Z\d]*)>/)?.[1]) - 1 : '(?:';
    const inner = this.#alternatives(depth + 1);
    if (!this.#take(/^\)/)) throw this.#invalid('a "(" is not closed');
    this.#flags = outer;
    return { ...inner, pieces: [opening, ...inner.pieces, ')'] };
  }

  #brackets(): string {
    const negation = this.#take(/^\^/)?.[0] ?? '';
    let members = '';
    do {
      if (!this.#rest) throw this.#invalid('a "[" is not closed');
      if (/^(\[|&&)/.test(this.#rest)) throw this.#refused('A union or intersection of character classes');
      const from = this.#member();
      if (typeof from === 'string') members += from;
      else {
        const to = this.#take(/^-(?![[\]]|$)/) ? this.#member() : from;
        if (typeof to === 'string' || to < from) throw this.#invalid('a range is out of order');
        members += characterRange(from, to, this.#flags.has('i'));
      }
    } while (!this.#take(/^\]/));
    return `[${negation}${members}]`;
  }

  /** A code point, or a class as it is written between RE2's brackets. */
  #member(): number | string {
    const plain = this.#take(/^(?:([^\\])|\\([^a-zA-Z\d]))/u);
    if (plain) return (plain[1] ?? plain[2])?.codePointAt(0) ?? 0;
    const units = this.#take(/^\\u(d[89ab][\da-f]{2})\\u(d[c-f][\da-f]{2})/i);
    if (units)
      return String.fromCharCode(...units.slice(1).map((unit) => Number.parseInt(unit, 16))).codePointAt(0) ?? 0;
    const hexadecimal = this.#take(/^\\(?:x([\da-fA-F]{2})|u([\da-fA-F]{4})|x\{((?:10|[\da-fA-F])?[\da-fA-F]{1,4})\})/);
    if (hexadecimal) return Number.parseInt(hexadecimal.slice(1).join(''), 16);
    const octal = this.#take(/^\\0([0-3]?[0-7]{1,2})/);
    if (octal) return Number.parseInt(`${octal[1]}`, 8);
    const property = this.#take(/^\\([pP])(?:\{([^}]*)\}|(\w))/);
    if (property) return propertyClass(`${property[2] ?? property[3]}`, property[1] === 'P', this.#flags.has('i'));
    const letter = this.#take(/^\\(.?)/)?.[1] ?? '';
    const meaning = CONTROL_ESCAPES[letter] ?? CLASS_ESCAPES[letter];
    if (meaning !== undefined) return meaning;
    if (/[1-9k]/.test(letter)) throw this.#refused('A back reference');
    throw /[cGHNVX]/.test(letter) ? this.#refused(`\\${letter}`) : this.#invalid(`"\\${letter}" means nothing`);
  }
}
