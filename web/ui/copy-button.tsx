import { Check, Copy, type LucideIcon } from 'lucide-react';
import { useState } from 'react';

type Props = Readonly<{ label: string; text: () => string; icon?: LucideIcon }>;

const CONFIRM_MS = 1500;

export function CopyButton({ label, text, icon: Icon = Copy }: Props) {
  const [copied, setCopied] = useState(false);

  async function copy() {
    try {
      await navigator.clipboard.writeText(text());
      setCopied(true);
      setTimeout(() => setCopied(false), CONFIRM_MS);
    } catch {
      // Browsers withhold the clipboard from a page on plain HTTP that is not on loopback.
      prompt('Copy this:', text());
    }
  }

  return (
    <button type="button" className="button quiet" onClick={copy}>
      {copied ? <Check /> : <Icon />}
      <span aria-live="polite">{copied ? 'Copied' : label}</span>
    </button>
  );
}
