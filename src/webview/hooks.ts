import { useCallback, useEffect, useLayoutEffect, useMemo, useState } from 'preact/hooks';
import { ignoreFailure } from './host';

/**
 * Calls `ask` whenever `inputs` change, and returns its result. The old result stays until the new one is in, so that
 * nothing flickers.
 */
export function useAnswer<T>(ask: () => Promise<T> | undefined, inputs: unknown[]): T | undefined {
  const [answer, setAnswer] = useState<T>();
  useEffect(() => {
    let isLatest = true;
    void Promise.resolve(ask())
      .catch(ignoreFailure)
      .then((value) => isLatest && setAnswer(value));
    return () => void (isLatest = false);
  }, inputs);
  return answer;
}

/** A ref for an element, and the size that the element has. */
export function useSize(): [(element: Element | null) => void, { width: number; height: number }] {
  const [element, setElement] = useState<Element | null>(null);
  const [size, setSize] = useState({ width: 0, height: 0 });
  useLayoutEffect(() => {
    if (!element) return;
    const observer = new ResizeObserver(() => setSize(element.getBoundingClientRect()));
    observer.observe(element);
    return () => observer.disconnect();
  }, [element]);
  return [useCallback((found) => found && setElement(found), []), size];
}

export function useMediaQuery(query: string): boolean {
  const list = useMemo(() => matchMedia(query), [query]);
  const [matches, setMatches] = useState(list.matches);
  useLayoutEffect(() => {
    list.onchange = () => setMatches(list.matches);
    return () => void (list.onchange = null);
  }, [list]);
  return matches;
}
