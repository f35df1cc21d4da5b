import { t } from '@vscode/l10n';
import type { JSX } from 'preact';
import { Icon, Words } from './parts';
import type { SummaryProps } from './store';

/** A few bad lines are shown at once. More would push the tree away. */
const MAX_UNFOLDED_PROBLEMS = 3;

/** What the log lacks, the lines that could not be read, and the logs of its sub-agents. */
export function Notices({ store: { host }, summary: { notices, problems, related } }: SummaryProps): JSX.Element {
  return (
    <div class="notices">
      {notices.map((notice) => (
        <p key={notice} class="notice">
          <Icon name="info" />
          <span>
            <Words text={notice} />
          </span>
        </p>
      ))}
      {problems.listed.length > 0 && (
        <details class="problems" open={problems.listed.length <= MAX_UNFOLDED_PROBLEMS}>
          <summary class="notice">
            <Icon name="error" />
            <span class="link">{problems.title}</span>
          </summary>
          <ul>
            {problems.listed.map(({ line, message }) => (
              <li key={line}>
                <button class="link" onClick={() => void host.openLine(line)}>
                  {t('Line {0}', line)}
                </button>{' '}
                <Words text={message} />
              </li>
            ))}
            {problems.unlisted > 0 && <li>{t('…and {0} more.', problems.unlisted)}</li>}
          </ul>
        </details>
      )}
      {related.length > 0 && (
        <p class="notice">
          <Icon name="type-hierarchy-sub" />
          <span class="related">
            {t('Sub-agents:')}
            {related.map((name, index) => (
              <button key={name} class="link" onClick={() => void host.openRelated(index)}>
                {name}
              </button>
            ))}
          </span>
        </p>
      )}
    </div>
  );
}
