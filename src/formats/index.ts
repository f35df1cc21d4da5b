import { claudeCode } from './claude-code/transcript';
import { claudeTap } from './claude-tap';
import { claudeTrace } from './claude-trace';
import { codex } from './codex/rollout';
import type { Format } from './exchange';
import { geminiCli } from './gemini-cli/chat';
import { openClaw, openClawCacheTrace } from './openclaw/payload-log';
import { pi } from './pi/transcript';
import { plain } from './plain';
import { withRedactedCopies } from './redacted';

/** Each line goes to the first format that recognises it, since one file can span an upgrade. */
export const FORMATS: readonly Format[] = withRedactedCopies([
  openClaw,
  openClawCacheTrace,
  pi,
  claudeCode,
  codex,
  geminiCli,
  claudeTrace,
  claudeTap,
  plain,
]);
