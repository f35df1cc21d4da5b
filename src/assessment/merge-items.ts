import { hash } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { agentWithSetting, hasSettingForSubAgents, SETTING_KEY, withSettingDecided } from '../account/agent-setting';
import { inListOrder, isPromised, type Item } from '../account/item';
import { addLoss, byLoss, emptyLoss, plus } from '../account/loss';
import { MINOR_TOKENS } from '../analysis/minor';
import { signatureOf } from '../replay/changes';
import type { ApplicationName } from '../replay/plan';
import { remembered } from '../util/maps';
import type { Digest } from './digest';
import type { MergedItem, RequestLocation, SessionTally } from './overview';
import type { ItemShare } from './tally';
import { likenessOf, SURE_LIKENESS } from './traits';

/** Gathers the items of many logs, one request's share at a time. They merge only if one piece of advice fits them all. */
export class ItemMerger {
  private readonly groups = new Map<string, { item: MergedItem; sessions: Set<SessionTally>; costliest: ItemShare }>();
  private readonly groupKeys = new Map<Item, string>();
  private readonly namesakes = new Map<string, ApplicationName[]>();

  add(share: ItemShare, place: RequestLocation, digest: Digest, session: SessionTally): void {
    const own = digest.items[share.item] as Item;
    const isOfSubAgents = (digest.isSubAgent || place.path !== session.path) && hasSettingForSubAgents(own.setup.agent);
    const groupKey = remembered(this.groupKeys, own, () =>
      groupKeyOf({ ...own, application: this.knownAs(own.application) }, isOfSubAgents),
    );
    const group = remembered(this.groups, groupKey, () => ({
      item: {
        ...own,
        application: this.knownAs(own.application),
        id: hash('md5', groupKey).slice(0, 12),
        loss: emptyLoss(),
        count: 0,
        saving: own.saving && 0,
        savingIfLonger: own.key === SETTING_KEY ? 0 : own.savingIfLonger,
        sessions: 0,
        place,
        withinTurn: 0,
        isOfSubAgents,
      },
      sessions: new Set<SessionTally>(),
      costliest: share,
    }));
    const { item } = group;
    if (own.key === SETTING_KEY) item.savingIfLonger = plus(item.savingIfLonger, share.saving);
    else if (isPromised(own)) item.saving = plus(item.saving, share.saving);
    if (!share.isShown) return;

    const broke = share.loss?.isBreak ? digest.breaks[place.line] : undefined;
    if (share.loss) addLoss(item.loss, share.loss);
    item.sessions = group.sessions.add(session).size;
    item.withinTurn += Number(broke?.isWithinTurn === true);
    item.isMinor &&= own.isMinor && !(own.story.blame === 'prompts' && (item.loss.lostTokens ?? 0) >= MINOR_TOKENS);
    if (item.count++ > 0 && byLoss(share.loss, group.costliest.loss) >= 0) return;
    const story =
      broke && own.story.break?.cause === broke.cause ? { ...own.story, break: broke, turns: undefined } : own.story;
    Object.assign(item, { place, story, evidence: own.evidence, step: own.step, setup: own.setup });
    group.costliest = share;
  }

  /** Whether an item of one log is part of a fix that saves dollars, once all logs have been added. */
  promisesDollars(own: Item): boolean {
    const { item } = this.groups.get(this.groupKeys.get(own) ?? '') ?? {};
    return item?.unit === 'dollars' && isPromised(item.key === SETTING_KEY ? withSettingDecided(item) : item);
  }

  /** A fault that lost something in one log is not listed again for the others. */
  merged(): MergedItem[] {
    const all = [...this.groups.values()].map(({ item }) =>
      item.key === SETTING_KEY ? withSettingDecided(item) : item,
    );
    const isSameFault = (a: Item, b: Item): boolean =>
      a.key === b.key && isDeepStrictEqual(a.application, b.application);
    const losing = all.filter(({ loss, isMinor }) => loss.count > 0 && !isMinor);
    return inListOrder(
      all.filter(
        (item) =>
          item.count > 0 && (item.loss.count > 0 || isPromised(item) || !losing.some((one) => isSameFault(one, item))),
      ),
    );
  }

  /** The first name that was seen for the same application. */
  private knownAs(name: ApplicationName | undefined): ApplicationName | undefined {
    if (!name) return undefined;
    const known = remembered(this.namesakes, JSON.stringify([name.model, name.service, name.words]), () => []);
    const same = known.find(({ keys = [] }) => (likenessOf(keys, name.keys ?? []) ?? 1) >= SURE_LIKENESS);
    if (!same) known.push(name);
    return same ?? name;
  }
}

function groupKeyOf(
  { key, status, reason, application, setup, step, story, unit, isMinor }: Item,
  isOfSubAgent: boolean,
): string {
  if (key === SETTING_KEY) return [key, agentWithSetting(setup.agent), unit, isOfSubAgent].join();
  const moved = step?.details.moved?.texts.map(({ name, to }) => [name.label ?? name.follows, to]);
  const advice = step ? [signatureOf(step.changes), moved] : [key, story.pattern?.kind, story.kind === 'breaks'];
  return JSON.stringify([status, reason, application, setup.agent, unit, isMinor && story.blame !== 'prompts', advice]);
}
