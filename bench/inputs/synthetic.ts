import { dataset } from './dataset.ts';

export type Shape = 'uniform' | 'skewed';

/** A number from 0 to 1 that depends only on the row and the seed. */
const random = (seed: number) => `(hash(i + ${seed} * 1000000000000) % 1000000007 / 1000000007)`;

/** An integer from 0 to below `count`. When skewed, the lowest 1% of the values are in almost half of the rows. */
const pick = (seed: number, count: number, shape: Shape = 'uniform') =>
  `floor(${count} * pow(${random(seed)}, ${shape === 'skewed' ? 6 : 1}))::INTEGER`;

const oneOf = (seed: number, words: readonly string[]) => `['${words.join("', '")}'][1 + ${pick(seed, words.length)}]`;
const share = (rows: number, divisor: number) => Math.max(10, Math.round(rows / divisor));
const rowsOf = (count: number) => `range(${count}) AS numbers(i)`;

const OCCUPATIONS = 'artist doctor educator engineer lawyer librarian programmer retired student writer'.split(' ');

/** Ratings of one film in 500 by one user in 100, and those users. */
export const ratings = (rows: number, shape: Shape) =>
  dataset(`ratings-${shape}-${rows}`, () => [
    {
      name: 'rating',
      delimiter: ',',
      sql: `SELECT ${pick(1, share(rows, 100), shape)} AS userid, ${pick(2, share(rows, 500), shape)} AS movieid,
        1 + ${pick(3, 5)} AS rating, 874724710::BIGINT + ${pick(4, 18_561_928)} AS rated FROM ${rowsOf(rows)}`,
    },
    {
      name: 'users',
      delimiter: ',',
      sql: `SELECT i::INTEGER AS userid, 15 + ${pick(5, 60)} AS age, ${oneOf(6, ['F', 'M'])} AS gender,
        ${oneOf(7, OCCUPATIONS)} AS occupation, printf('%05d', ${pick(8, 100_000)}) AS zipcode
        FROM ${rowsOf(share(rows, 100))}`,
    },
  ]);

/** A week of a service log in 70 segments. When skewed, one segment has 80% of the rows and five times the subscribers. */
export function serviceLog(rows: number, shape: Shape) {
  const either = (hot: string, usual: string) =>
    shape === 'skewed' ? `CASE WHEN ${random(10)} < 0.8 THEN ${hot} ELSE ${usual} END` : usual;
  const subscribers = share(rows, 500);
  const sql = `SELECT ${either("'gds1'", oneOf(11, ['gds1', 'gds2']))} AS service_type,
    1000000::BIGINT + ${either(pick(12, subscribers * 5, shape), pick(12, subscribers))} AS subscriber_id,
    ${either("'browsing'", oneOf(13, ['browsing', 'email', 'music', 'video', 'voice']))} AS service_name,
    (20130701::BIGINT + ${either('0', pick(14, 7))}) * 10000 + ${pick(15, 24)} * 100 + ${pick(16, 60)} AS ts
    FROM ${rowsOf(rows)}`;
  return dataset(`log-${shape}-${rows}`, () => [{ name: 'log', delimiter: '\t', sql }]);
}

/** Events of 20 metrics in May 2017, from a tenth as many records. */
export function events(rows: number, shape: Shape) {
  const sql = `SELECT md5(${pick(20, share(rows, 10), shape)}::VARCHAR)::UUID::VARCHAR AS record,
    'CATEGORY' || ${pick(21, 20, shape)} AS metric,
    1493596800000 + floor(${random(22)} * 30 * 86400000)::BIGINT AS time FROM ${rowsOf(rows)}`;
  return dataset(`events-${shape}-${rows}`, () => [{ name: 'events', sql }]);
}
