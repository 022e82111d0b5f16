import { StrictMode } from 'react';
import { createRoot } from 'react-dom/client';
import { prepareBackend, restoreBackendChoice } from './backend/store.ts';
import { watchData } from './check/store.ts';
import { guardControls } from './controls/guards.ts';
import { reconnect } from './data/access.ts';
import { keepOffline } from './offline.ts';
import { restoreProject } from './project/storage.ts';
import { useProject } from './project/store.ts';
import { reloadRuns } from './run/list.ts';
import { safeguardRuns } from './run/safeguards.ts';
import { App } from './shell/app.tsx';
import { clearProblem, showProblem } from './shell/notices.ts';
import './styles/index.css';
import { onWorkerCrash } from './worker-client.ts';

onWorkerCrash((error) => {
  showProblem(error);
  void reloadRuns().catch(showProblem);
});
// An edit is most likely the remedy that the message asked for.
useProject.subscribe(clearProblem);
safeguardRuns();
guardControls();

await Promise.all([restoreProject(), restoreBackendChoice()]);

// The data and the back end are made ready ahead, so that Train starts at once.
void reconnect('queryPermission');
watchData();
void prepareBackend();
// Without it the page works as well, but only online and perhaps on one thread.
keepOffline().catch(() => {});

createRoot(document.getElementById('root')!).render(
  <StrictMode>
    <App />
  </StrictMode>,
);
