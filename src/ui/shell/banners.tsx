import { X } from 'lucide-react';
import type { ReactElement } from 'react';
import { IconButton } from '../controls/icon-button.tsx';
import { StorageBanners } from '../project/project-status.tsx';
import { clearProblem, useNotice } from './notices.ts';

export function Banners(): ReactElement {
  const message = useNotice((notice) => notice.message);
  return (
    <div className="banners">
      <StorageBanners />
      {message && (
        <div className="callout error banner" role="alert" data-testid="problem">
          <p>{message}</p>
          <IconButton icon={X} label="Dismiss" onClick={clearProblem} />
        </div>
      )}
    </div>
  );
}
