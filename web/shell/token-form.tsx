import { setToken } from '../api/client.ts';
import './token-form.css';

type Props = Readonly<{ wasRefused: boolean; onToken: () => void }>;

export function TokenForm({ wasRefused, onToken }: Props) {
  function submit(form: FormData) {
    setToken(String(form.get('token')).trim());
    onToken();
  }

  return (
    <main className="page">
      <form className="token-form card stack" action={submit}>
        <h1>This service needs its token</h1>
        <p className="muted">
          It is the value of <code>RIFFLE_TOKEN</code> where the service was started. It is kept until you close this
          tab.
        </p>
        <label className="field">
          Token
          {/* biome-ignore lint/a11y/noAutofocus: it is the only thing to do on this page. */}
          <input className="input" name="token" type="password" pattern="\s*[!-~]+\s*" required autoFocus />
        </label>
        {wasRefused && <p role="alert">That is not the token.</p>}
        <button type="submit" className="button primary">
          Continue
        </button>
      </form>
    </main>
  );
}
