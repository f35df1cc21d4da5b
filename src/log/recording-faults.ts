/** Why a recorder did not start. `setting` names a variable or `--upstream`, never its value, which may hold a key. */
export type RecorderFault =
  | { kind: 'bad-address'; setting: string }
  | { kind: 'points-at-recorder'; setting: string }
  | { kind: 'cannot-listen'; port: number; reason: string }
  | { kind: 'cannot-create-log'; reason: string };

export type UnreadableBody = 'too-large' | 'cannot-decompress' | 'not-json';

/** What went wrong while recording. None of it stops the traffic. */
export type RecorderWarning =
  | { kind: 'log-stopped'; reason: string }
  | { kind: 'unreachable'; origin: string; reason: string }
  | { kind: 'unknown-provider' }
  | { kind: 'dotenv-ignored'; variable: string; origin: string }
  | { kind: 'request-not-logged'; why: UnreadableBody }
  | { kind: 'response-not-logged'; why: UnreadableBody };
