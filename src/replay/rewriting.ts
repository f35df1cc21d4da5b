import type { Analysis, PromptSource, Request } from '../analysis/model';
import { Changer, type Changes } from './changes';
import type { Draft } from './draft';
import { conversationsIn, draftsIn, prepared } from './drafting/applications';
import { hostBehaviourOf } from './host';
import type { ApplicationPlan, Step } from './plan';

/** The changes of the steps before this one in its application's plan. With no step, those of the whole plan. */
export function changesBefore({ steps, latentSteps }: ApplicationPlan, step?: Step): Changes {
  const all = [...steps, ...latentSteps];
  const earlier = step ? all.slice(0, all.indexOf(step)) : all;
  return earlier.reduce((sofar: Changes, { changes }) => ({ ...sofar, ...changes }), {});
}

export function requestsAt(lines: readonly number[], { requests }: Analysis): Request[] {
  const wanted = new Set(lines);
  return requests.filter(({ line }) => wanted.has(line));
}

/**
 * Reads an application's requests again, so that its plan can be applied to them: those that were replayed, which is
 * enough to show a step, or all, or those at some lines.
 */
export function changerFor(
  application: ApplicationPlan,
  which: 'replayed' | 'all' | readonly number[],
  analysis: Analysis,
  promptOf: PromptSource,
): Changer {
  const requests = requestsAt(application.logLines, analysis);
  const lines = which === 'all' ? application.logLines : which === 'replayed' ? application.replayedLogLines : which;
  const reading = draftsIn(conversationsIn(requests), requestsAt(lines, analysis), promptOf);
  let step = reading.next();
  while (!step.done) step = reading.next();
  const drafts: Draft[] = prepared(step.value);
  return new Changer({ requests, drafts, host: hostBehaviourOf(drafts, analysis.survivedPauses) });
}
