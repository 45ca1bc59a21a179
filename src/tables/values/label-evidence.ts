const PAIR = /^(\d+)([.,])(\d+)$/;
/** The second part of a version counts up from 0, where cents are spread up to 99. */
const MAX_MINOR = 39;
const MAX_PAIRS = 10_000;

const VERSION_NAME = /\b(version|ver|revision)$|^(release|section|subsection|chapter|clause|paragraph)$/;
const LIST_NAME = /\b(ids|list|tags|codes|indices|indexes)$/;
const QUANTITY_NAME =
  /\b(price|amount|cost|total|fee|tax|discount|balance|value|rate|ratio|share|weight|height|length|width|score)s?\b/;

/** What shows that values such as `1.10` or `1,2` are versions or lists, which a number would change. */
export class LabelEvidence {
  /** The column's name as lower-case words. */
  readonly #name: string;
  readonly #pairs = new Set<string>();
  /** What stands between the two parts. */
  mark: string | undefined;
  #isPossible = true;
  #isCounted = true;

  constructor(name: string) {
    this.#name = name
      .replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2')
      .replaceAll('_', ' ')
      .toLowerCase();
  }

  /** Notes a value that is no simple integer. */
  add(text: string): void {
    if (!this.#isPossible) return;
    const [, , mark, minor = ''] = PAIR.exec(text) ?? [];
    this.mark ??= mark;
    this.#isPossible = mark !== undefined && mark === this.mark && !(mark === ',' && /^0./.test(minor));
    this.#isCounted &&= !/^0./.test(minor) && Number(minor) <= MAX_MINOR;
    if (this.#isCounted && this.#pairs.size < MAX_PAIRS) this.#pairs.add(text);
  }

  /** Whether every value could be a list of two integers. */
  get mayBeList(): boolean {
    return this.#isPossible && this.mark === ',' && !QUANTITY_NAME.test(this.#name);
  }

  get #mayBeVersions(): boolean {
    return this.#isPossible && this.#isCounted && !QUANTITY_NAME.test(this.#name);
  }

  /** By the name; or since `1.1` and `1.10` are both there, or `1.9`, `1.10` and `1.11`. */
  get isProven(): boolean {
    if (this.#isPossible && this.mark && (this.mark === '.' ? VERSION_NAME : LIST_NAME).test(this.#name)) return true;
    const has = (stem: string, minor: string) => this.#pairs.has(stem + minor);
    return (
      this.#mayBeVersions &&
      [...this.#pairs].some((pair) => {
        const [, stem = '', tens] = /^(.+\D)(\d)0$/.exec(pair) ?? [];
        return tens !== undefined && (has(stem, tens) || (tens === '1' && has(stem, '9') && has(stem, '11')));
      })
    );
  }

  /** Whether the second parts count up past 9, as in `1.2`, `1.11` and `1.12`, so that further values may well prove them versions. */
  get isSuspected(): boolean {
    const pairs = this.#mayBeVersions && !this.isProven ? [...this.#pairs] : [];
    const hasNext = (pair: string) => this.#pairs.has(pair.replace(/\d+$/, (minor) => String(Number(minor) + 1)));
    return pairs.some((pair) => /\D[1-9]$/.test(pair)) && pairs.some((pair) => /\D\d\d$/.test(pair) && hasNext(pair));
  }
}
