import { type ComponentType, lazy, type ReactElement, Suspense } from 'react';

function NotLoaded(): ReactElement {
  return (
    <p className="hint muted">This part could not be loaded. Reload the page when no run is under way.</p>
  );
}

/** A component that is kept out of the first load. If it cannot be fetched, the rest of the page goes on. */
export function lazyView<Props extends object>(
  load: () => Promise<{ default: ComponentType<Props> }>,
): ComponentType<Props> {
  const View = lazy(() => load().catch(() => ({ default: NotLoaded })));
  return (props) => (
    <Suspense>
      <View {...props} />
    </Suspense>
  );
}
