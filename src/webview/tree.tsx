import { elementScroll, observeElementOffset, observeElementRect, Virtualizer } from '@tanstack/virtual-core';
import { t } from '@vscode/l10n';
import type { JSX } from 'preact';
import { useLayoutEffect, useMemo, useRef } from 'preact/hooks';
import type { Store } from './store';
import { TreeActions } from './tree-actions';
import { domIdOf, TreeRow } from './tree-row';

/** As in media/tree.css. */
const ROW_HEIGHT = 22;
const rowHeight = (): number => ROW_HEIGHT;

export function Tree({ store }: { store: Store }): JSX.Element {
  const scroller = useRef<HTMLDivElement>(null);
  const { page } = store.rows;
  const options = {
    count: page?.total ?? 0,
    getScrollElement: () => scroller.current,
    estimateSize: rowHeight,
    // The header takes a row's room at the top of the screen, which pushes the last one off it.
    scrollPaddingEnd: ROW_HEIGHT,
    scrollToFn: elementScroll,
    observeElementOffset,
    observeElementRect,
    onChange: () => store.rows.scrolled(),
  };
  const virtualizer = useMemo(() => new Virtualizer<HTMLDivElement, Element>(options), []);
  const actions = useMemo(() => new TreeActions(store, (index) => virtualizer.scrollToIndex(index)), []);
  virtualizer.setOptions(options);

  useLayoutEffect(() => virtualizer._willUpdate());
  useLayoutEffect(() => {
    const element = scroller.current as HTMLDivElement;
    store.rows.viewport = {
      range: () => ({
        first: virtualizer.getVirtualItemForOffset(element.scrollTop)?.index ?? 0,
        count: Math.max(1, Math.floor(element.clientHeight / ROW_HEIGHT) - 1),
      }),
      scrollBy: (rows) => element.scrollBy(0, rows * ROW_HEIGHT),
    };
    const unmount = virtualizer._didMount();
    return () => {
      unmount();
      store.rows.viewport = store.rows.page = undefined;
    };
  }, []);

  const { selected } = store.view;
  const titles = [t('request'), 'tools', 'system', 'messages', t('count'), 'cache_write', 'cache_read', t('cost')];
  return (
    <div
      ref={scroller}
      class="tree"
      role="treegrid"
      tabIndex={0}
      aria-label={t('Requests')}
      aria-rowcount={(page?.total ?? 0) + 1}
      aria-activedescendant={page?.rows.some((row) => row.id === selected) ? domIdOf(selected) : undefined}
      onKeyDown={(event) => actions.pressed(event)}
      onFocus={({ currentTarget }) => currentTarget.matches(':focus-visible') && actions.pointAtSelected()}
      onBlur={() => actions.unpoint()}
      onMouseLeave={() => actions.unpoint()}
      onWheel={() => actions.wheeled()}
    >
      <div class="row header" role="row" aria-rowindex={1}>
        {titles.map((title) => (
          <span key={title} role="columnheader">
            {title}
          </span>
        ))}
      </div>
      <div class="rows" role="presentation" style={{ height: `${virtualizer.getTotalSize()}px` }}>
        {page?.rows.map((row, offset) => (
          <TreeRow
            key={row.id}
            row={row}
            index={page.start + offset}
            top={(page.start + offset) * ROW_HEIGHT}
            isSelected={row.id === selected}
            isPointedAt={row.id === store.pointed?.id}
            actions={actions}
          />
        ))}
      </div>
    </div>
  );
}
