const PAIR = /^(\d+)([.,])(\d+)$/;
/** The second part of a version counts up from 0, where cents are spread up to 99. */
const MAX_MINOR = 39;
const MAX_PAIRS = 10_000;

const VERSION_NAME = /\b(version|revision)$|^release$/;
const LIST_NAME = /\b(ids|list|tags|codes|indices|indexes)$/;
const QUANTITY_NAME =
  /price|amount|cost|total|\b(fee|tax|discount|balance|value|rate|ratio|share|weight|height|length|width|score)s?\b/;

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

  /** By the name; or since the second parts count up one by one from 10, beside a `1.1` or `1.9`. */
  get isProven(): boolean {
    if (!this.#isPossible || !this.mark || QUANTITY_NAME.test(this.#name)) return false;
    if ((this.mark === '.' ? VERSION_NAME : LIST_NAME).test(this.#name)) return true;
    const has = (pair: string, minor: number) => this.#pairs.has(pair.replace(/\d+$/, String(minor)));
    const minorOf = (pair: string) => Number(PAIR.exec(pair)?.[3]);
    const pairs = [...this.#pairs];
    return (
      this.#isCounted &&
      pairs.every((pair) => minorOf(pair) <= 10 || has(pair, minorOf(pair) - 1)) &&
      pairs.some((pair) => minorOf(pair) === 10 && (has(pair, 1) || (has(pair, 9) && has(pair, 11))))
    );
  }
}
