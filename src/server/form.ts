import { parse } from 'node:querystring';
import { refusal } from './failure.ts';

export const FORM_TYPE = 'application/x-www-form-urlencoded';

/** A form has only text, so `engines` is a list with commas, and `parameters`, `dayOnly` and `before` are JSON. */
export function parseForm(text: string): Record<string, unknown> {
  // Both mistakes come from `curl -d`, which labels any body as a form and encodes nothing.
  if (text.trimStart().startsWith('{')) {
    throw refusal(400, 'bad-request', 'This form looks like JSON.', 'Send "Content-Type: application/json" with it.');
  }
  if (!hasSoundEscapes(text)) {
    const hint = 'Write each "%" of the query as %25, as curl --data-urlencode does.';
    throw refusal(400, 'bad-request', 'This form has a % escape that is not UTF-8.', hint);
  }
  const fields: Record<string, unknown> = { ...parse(text) };
  if (fields.engines) fields.engines = String(fields.engines).split(',');
  for (const name of ['parameters', 'dayOnly', 'before']) {
    try {
      if (name in fields) fields[name] = JSON.parse(String(fields[name]));
    } catch {
      // It stays text, which validation refuses by name.
    }
  }
  return fields;
}

/** A `%` that starts no escape stands for itself, but the `%ab` of `LIKE '%ab%'` would silently become U+FFFD. */
function hasSoundEscapes(text: string): boolean {
  try {
    decodeURIComponent(text.replace(/%(?![\da-f]{2})/gi, '%25'));
    return true;
  } catch {
    return false;
  }
}
