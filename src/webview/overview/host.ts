import type { BirpcReturn } from 'birpc';
import type { OverviewActions, OverviewEvents } from '../../present/overview/protocol';

/** The extension, as the overview's page sees it. */
export type Host = BirpcReturn<OverviewActions, OverviewEvents>;
