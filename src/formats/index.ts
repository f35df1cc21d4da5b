import { claudeCode } from './claude-code/transcript';
import { claudeTap } from './claude-tap';
import { claudeTrace } from './claude-trace';
import type { Format } from './exchange';
import { openClaw, openClawCacheTrace, openClawTranscript } from './openclaw/payload-log';
import { plain } from './plain';

/** Each line goes to the first format that recognises it, since one file can span an upgrade. */
export const FORMATS: readonly Format[] = [
  openClaw,
  openClawCacheTrace,
  openClawTranscript,
  claudeCode,
  claudeTrace,
  claudeTap,
  plain,
];
