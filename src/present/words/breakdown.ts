import { t } from '@vscode/l10n';
import type { Account } from '../../account/account';
import type { Request } from '../../analysis/model';
import { billOf, type Carried, carriedIn, type LongContext } from '../../assessment/breakdown';
import { LONG_CONTEXT } from '../../carried/long-context';
import { type Thing, thingOfTool } from '../../carried/thing';
import type { Reading } from '../../reading/reading';
import { shorten } from '../../util/text';
import { count, money, roughCount } from '../figures';
import { nameFromLog } from '../visible-text';
import * as counted from './counts';

const MAX_THINGS = 5;
const MAX_TOOLS_NAMED = 4;
const MAX_NAME_LENGTH = 40;
/** Less than this share of the bill is not worth a line. */
const LEAST_SHARE = 0.01;
/** Less than this many dollars is not worth a sentence. */
const LEAST_AMOUNT = 0.001;

/** In the order of the bar. */
const PART_LABELS: Record<keyof Account, () => string> = {
  read: () => t('context read from cache'),
  firstSent: () => t('new text'),
  output: () => t('output'),
  paidAgain: () => t('paid for again'),
};

/** Where a bill went, in words. `Place` names a request. */
export interface Breakdown<Place> {
  /** `share` is of the bill. */
  parts: { part: keyof Account; label: string; amount: string; percent: string; share: number }[];
  thingsTitle: string;
  /** `share` is of the costliest one. */
  things: { name: string; hint: string; amount: string; share: number; place: Place }[];
  /** What the user can do, with nothing promised. */
  remarks: string[];
}

export const breakdownTitle = (): string => t('Where the money went');

/** The amounts are rounded so that they add up to the bill as it is shown. */
export function accountParts(account: Account | undefined, isEstimate: boolean): Breakdown<never>['parts'] {
  const bill = account ? billOf(account) : 0;
  if (!account || bill <= 0) return [];
  const digits = bill < 0.0995 ? 3 : 2;
  const rounded = (amount: number): number => Number(amount.toFixed(digits));
  let sum = 0;
  return (Object.keys(PART_LABELS) as (keyof Account)[]).flatMap((part) => {
    const [before, share] = [sum, account[part] / bill];
    if (share < 1e-9) return [];
    sum += account[part];
    const amount = money(rounded(sum) - rounded(before) || account[part], isEstimate, digits);
    return {
      part,
      label: PART_LABELS[part](),
      amount,
      share,
      percent: share < 0.005 ? '<1%' : `${Math.round(100 * share)}%`,
    };
  });
}

/** Undefined if nothing has a price. Without `quotes` it names no tool. */
export function breakdownOf<Place>(
  account: Account | undefined,
  isEstimate: boolean,
  { things, unusedTools, longContexts }: Carried<Place>,
  quotes = true,
): Breakdown<Place> | undefined {
  const parts = accountParts(account, isEstimate);
  if (!account || parts.length === 0) return undefined;
  const least = LEAST_SHARE * billOf(account);
  const isKnown = things.some(({ thing }) => thing.kind !== 'unplaced');
  const listed = isKnown ? things.slice(0, MAX_THINGS).filter(({ cost }) => cost >= LEAST_SHARE * account.read) : [];
  const firstResults = listed.find(({ thing }) => thing.name !== undefined);
  return {
    parts,
    thingsTitle: t('Every request reads the whole context again. Those reads paid for:'),
    things: listed.map((one) => ({
      name: nameOf(one.thing, quotes),
      hint: one.thing.name === undefined || one === firstResults ? HINTS[one.thing.kind]() : '',
      amount: money(one.cost, true),
      share: one.cost / (listed[0] ?? one).cost,
      place: one.costliest.place,
    })),
    remarks: [
      ...longContexts.map((one) => tradeOff(one, one.cost >= least)),
      unusedToolsSentence(unusedTools, least, quotes),
    ].filter((remark) => remark !== undefined),
  };
}

export const breakdownOfLog = (reading: Reading, quotes = true): Breakdown<{ line: number }> | undefined =>
  breakdownOf(reading.account, reading.totals.estimated > 0, carriedIn(reading), quotes);

const shortName = (name: string): string => shorten(nameFromLog(name), MAX_NAME_LENGTH);

function nameOf(thing: Thing, quotes: boolean): string {
  switch (thing.kind) {
    case 'tool':
      return quotes ? t('Results of {0}', shortName(thing.name)) : t('Results of one tool');
    case 'server':
      return quotes ? t('Results of the MCP server {0}', shortName(thing.name)) : t('Results of one MCP server');
    case 'start':
      return t('The starting context');
    case 'summary':
      return t('What compactions kept');
    case 'user':
      return t('The user’s words and attachments');
    case 'reply':
      return t('The model’s replies');
    case 'unplaced':
      return t('Could not be placed');
  }
}

const HINTS: Record<Thing['kind'], () => string> = {
  tool: () => t('Ask for shorter results, or leave long searches to a sub-agent.'),
  server: () => t('Ask for shorter results, or turn the server on only where it is needed.'),
  start: () => t('System prompt, tools, instructions and first message. Remove what is not needed.'),
  summary: () => t('A new session for a new task carries none of it.'),
  user: () => t('Attach only the part of a file that matters.'),
  reply: () => t('With its reasoning and edits. A new session for a new task carries none of them.'),
  unplaced: () => t('The log does not show what this was.'),
};

/** The settings that make an agent compact sooner, by each one's own reference. */
const COMPACTS_SOONER: Record<string, () => string> = {
  'Claude Code': () => t('`"autoCompactWindow": {0}` in its `settings.json`', LONG_CONTEXT),
  Codex: () => t('`model_auto_compact_token_limit = {0}` in its `config.toml`', LONG_CONTEXT),
};

/** Dropping content can raise the bill, so this gives what was measured and is no step of the plan. */
function tradeOff({ agent, cost, usualCompaction: usual }: LongContext, isLong: boolean): string | undefined {
  const payback =
    usual &&
    t(
      'A usual compaction here, from {0} to {1} tokens, pays after about {2} if nothing is fetched again.',
      roughCount(usual.before),
      roughCount(usual.after),
      counted.requests(usual.requestsToPay),
    );
  const lead = agent === undefined ? '' : `${t('{0}:', nameFromLog(agent))} `;
  if (!isLong) return payback && agent && lead + payback;
  const setting = Object.entries(COMPACTS_SOONER).find(([name]) => `${agent} `.startsWith(`${name} `))?.[1]();
  const sentences = [
    t('Reading context beyond {0} tokens cost {1}.', count(LONG_CONTEXT), money(cost)),
    setting &&
      t(
        'A trade-off: {0} compacts sooner. The agent may then fetch again what it lost, so no saving is promised.',
        setting,
      ),
    payback,
  ];
  return lead + sentences.filter(Boolean).join(' ');
}

function unusedToolsSentence(tools: Carried<never>['unusedTools'], least: number, quotes: boolean): string | undefined {
  const cost = tools.reduce((sum, tool) => sum + tool.cost, 0);
  if (cost < least) return undefined;
  const sentence =
    tools.length === 1
      ? t('1 tool was sent each time, and no prompt shows a call of it. Reading it cost {0}.', money(cost, true))
      : t(
          '{0} tools were sent each time, and no prompt shows a call of one. Reading them cost {1}.',
          count(tools.length),
          money(cost, true),
        );
  if (!quotes) return sentence;
  // An MCP server is turned off as a whole, so its tools are named together.
  const costs = new Map<string, number>();
  for (const tool of tools) {
    const { kind, name } = thingOfTool(tool.name);
    const label = kind === 'server' ? t('tools of {0}', shortName(name)) : shortName(name);
    costs.set(label, (costs.get(label) ?? 0) + tool.cost);
  }
  const names = [...costs].sort(([, a], [, b]) => b - a).map(([label]) => label);
  const named = names.length > MAX_TOOLS_NAMED ? [...names.slice(0, MAX_TOOLS_NAMED), '…'] : names;
  return `${sentence} (${named.join(', ')})`;
}

/** Undefined if the reads cost next to nothing, or have no price. */
export function newTextSentence(request: Request, reading: Reading): string | undefined {
  const { cost, mostly } = carriedIn(reading).newTextOf(request);
  if (cost < LEAST_AMOUNT || !mostly) return undefined;
  const sentence = t('Reading its new text again cost {0} over the rest of the session.', money(cost, true));
  return mostly.kind === 'unplaced' ? sentence : `${sentence} ${t('Its largest part: {0}.', nameOf(mostly, true))}`;
}
