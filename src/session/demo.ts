import { packagePath } from '../core/paths.ts';

/** The invented data that ships with Riffle, and queries that show it off. */
export const DEMO = {
  /** A `data` folder with the tables users, zipcodes, movies and rating. */
  data: packagePath('demo', 'data'),
  /** A log for `rank`. */
  usage: packagePath('demo', 'usage.tsv'),
  /** Events for `duplicates`, from 1 to 14 March 2024. */
  events: packagePath('demo', 'events.jsonl'),
  queries: [
    {
      title: 'Group by: the most common occupations',
      sql: 'SELECT occupation, COUNT(userid) FROM users GROUP BY occupation HAVING COUNT(userid) > 14',
    },
    {
      title: 'Join: where the oldest users live',
      sql: 'SELECT * FROM users INNER JOIN zipcodes ON users.zipcode = zipcodes.zipcode WHERE age > 70',
    },
  ],
} as const;
