import { t } from '@vscode/l10n';
import type { ApplicationName } from '../../replay/plan';
import { groupBy } from '../../util/maps';
import { applicationCalled } from './items';

/**
 * A name for each of a log's applications, which no other has. Without `quotes` they hold nothing from the log but the
 * model. `logLines` start with that of the application's first request, and are empty if it is of several logs.
 */
export function applicationNames(
  applications: readonly { name: ApplicationName; logLines: readonly number[] }[],
  quotes = true,
): string[] {
  const names = applications.map(({ name }) => applicationCalled(name, quotes));
  const same = groupBy(applications, ({ name }) => applicationCalled(name, quotes));
  return applications.map(({ name: { model, service, words }, logLines }, index) => {
    const name = names[index] as string;
    const namesakes = same.get(name) ?? [];
    // Words that the others start with too tell nothing, and would push the model out of sight.
    const isToldByModel =
      !service && applications.length > 1 && applications.every((other) => other.name.words === words);
    if (namesakes.length === 1) return isToldByModel ? applicationCalled({ model, service, words }, false) : name;
    // One service can have several prompts.
    return quotes && service && words && namesakes.filter((other) => other.name.words === words).length === 1
      ? applicationCalled({ model, service: undefined, words: `${service} · ${words}` })
      : `${name} · ${logLines[0] ? t('from line {0}', logLines[0]) : namesakes.findIndex((other) => other === applications[index]) + 1}`;
  });
}
