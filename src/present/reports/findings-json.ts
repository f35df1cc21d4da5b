import type { Evidence, LoggedItem } from '../../account/item';
import { byLoss, type RequestLoss, sumOfLosses } from '../../account/loss';
import { setupOf, storyOfFinding } from '../../account/story';
import type { Divergence, Finding, Request } from '../../analysis/model';
import type { Reading } from '../../reading/reading';
import { groupBy } from '../../util/maps';
import { sourceWordsOfFinding, sourceWordsOfItem } from '../source-words';
import type { ListLine } from '../words/list';
import { storySummary } from '../words/stories';
import { savingField, storyFields } from './item-json';

/** A finding or a habit, with the items that rest on it. */
interface Entry {
  fields: object;
  items: readonly LoggedItem[];
  loss: RequestLoss;
}

/** The evidence of the list: each finding, and each habit that an item names. Its advice is the item's. */
export function findingsFields(reading: Reading, lines: readonly ListLine<LoggedItem>[]): object[] {
  const citing = groupBy(
    lines.flatMap((line) => line.item.evidence.map((evidence) => ({ line, evidence }))),
    ({ evidence }) => evidence.key,
  );
  const known = new Set(reading.findings.map(({ key }) => key));
  const ofFindings = reading.findings.map((finding): Entry => {
    const own = (citing.get(finding.key) ?? [])
      .map(({ line }) => line)
      .filter(({ item }) => item.step ?? item.lines.includes(finding.example.request.line));
    return { fields: fieldsOfFinding(finding, own, reading), items: own.map(({ item }) => item), loss: finding };
  });
  const ofHabits = [...citing.values()]
    .flat()
    .flatMap(({ line, evidence }) => (known.has(evidence.key) ? [] : entryOfHabit(line, evidence, reading)));
  const all = [...ofFindings, ...ofHabits];
  return all
    .toSorted((a, b) => Number(isMinor(a)) - Number(isMinor(b)) || byLoss(a.loss, b.loss))
    .map((entry) => ({ ...entry.fields, minor: isMinor(entry), saving: partOfSavings(entry, all) }));
}

const isMinor = ({ items }: Entry): boolean => items.every((item) => item.isMinor);

/** Findings that one step cures share its saving by their losses, or else equally, so that no dollar counts twice. */
function partOfSavings(entry: Entry, all: readonly Entry[]): number | null {
  const parts = entry.items.map((item) => {
    const sharing = all.filter(({ items }) => items.includes(item));
    const { wasted } = sumOfLosses(sharing.map(({ loss }) => loss));
    const share = wasted ? (entry.loss.wasted ?? 0) / wasted : 1 / sharing.length;
    return { ...item, saving: item.saving && item.saving * share };
  });
  return savingField(parts);
}

function fieldsOfFinding(finding: Finding, lines: readonly ListLine<LoggedItem>[], reading: Reading): object {
  const { key, kind, cause, blame, requests, lostTokens, wasted, estimated, example } = finding;
  const items = lines.map(({ item }) => item);
  const story = { ...storyOfFinding(finding), pattern: items[0]?.story.pattern };
  const loss = sumOfLosses(kind === 'breaks' ? finding.broken.map((request) => request.break) : []);
  const setup = setupOf(example.request, reading.description?.agent);
  return {
    key,
    kind,
    cause,
    blame,
    lines: requests.map(({ line }) => line),
    lostTokens: lostTokens ?? null,
    wasted: wasted ?? null,
    estimated,
    summary: [
      storySummary({ story, setup, loss, count: requests.length }, true),
      ...(kind === 'breaks' ? [] : lines[0]?.item.step ? [] : (lines[0]?.remarks ?? [])),
    ].join(' '),
    advice: lines.map(({ advice }) => advice).join(' '),
    search: sourceWordsOfFinding(finding, reading).map(({ text }) => text),
    divergence: example.divergence && divergenceFields(example.divergence),
    hidden: kind !== 'latent' && finding.hiddenIn.length > 0 ? hiddenFields(finding.hiddenIn, items) : undefined,
  };
}

/** The breaks in which a change came after another: what its own items take of their loss. */
function hiddenFields(hiddenIn: readonly Request[], items: readonly LoggedItem[]): object {
  const lines = new Set(hiddenIn.map(({ line }) => line));
  const taken = sumOfLosses(
    items.flatMap(({ shares }) => shares.flatMap(({ line, loss }) => (lines.has(line) && loss) || [])),
  );
  return { count: lines.size, lostTokens: taken.lostTokens ?? null, wasted: taken.wasted ?? null };
}

function entryOfHabit(
  { item, summary, advice, remarks }: ListLine<LoggedItem>,
  evidence: Evidence,
  reading: Reading,
): Entry {
  const { story, shares, lines } = item;
  const loss = sumOfLosses(shares.flatMap((share) => (share.loss && !share.loss.isBreak ? share.loss : [])));
  const fields = {
    ...storyFields({ ...item, loss }, evidence),
    kind: story.because ? 'latent' : 'habit',
    lines,
    summary: [summary, ...(story.because ? remarks : [])].join(' '),
    advice,
    search: sourceWordsOfItem(item, reading).map(({ text }) => text),
    divergence: story.kind === 'habit' && story.divergence ? divergenceFields(story.divergence) : undefined,
  };
  return { fields, items: [item], loss };
}

export function divergenceFields({ segment, cause, path, offset, lead, before, after }: Divergence): object {
  return { segment, cause, path, offset: offset ?? null, before: lead + before, after: lead + after };
}
