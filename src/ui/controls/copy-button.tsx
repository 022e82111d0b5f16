import { Check, Copy } from 'lucide-react';
import { type ReactElement, useState } from 'react';
import { showProblem } from '../shell/notices.ts';

/** Shows a tick for as long as `text` is what it last copied. */
export function CopyButton({ label, text }: { label: string; text: string }): ReactElement {
  const [copied, setCopied] = useState<string>();
  const copy = async (): Promise<void> => {
    await navigator.clipboard.writeText(text);
    setCopied(text);
  };
  return (
    <button type="button" onClick={() => copy().catch(showProblem)}>
      {copied === text ? <Check /> : <Copy />} {label}
    </button>
  );
}
