/** Why a recorder did not start. `setting` names a variable or an option, never its value, which may hold a key. */
export type RecorderFault =
  | { kind: 'bad-address'; setting: string }
  | { kind: 'points-at-recorder'; setting: string }
  | { kind: 'unusable-proxy'; setting: string }
  | { kind: 'system-proxy-unknown'; reason: string }
  | { kind: 'cannot-listen'; port: number; reason: string }
  | { kind: 'cannot-create-log'; reason: string };

export type UnreadableBody = 'too-large' | 'cannot-decompress' | 'not-json';

/** A variable that does not point at the recorder, so that the calls which follow it are not recorded. */
export interface NotRedirected {
  kind: 'not-redirected';
  variable: string;
  obstacle:
    | { kind: 'file'; path: string; variable: string; provider: string; address: string }
    | { kind: 'azure' }
    | { kind: 'alias' }
    | { kind: 'claude-proxy'; path: string };
}

/** A call that was answered by the recorder, because nothing shows that it was meant for the provider. */
export interface Withheld {
  kind: 'withheld';
  provider: string;
  /** Undefined if the client reads none. */
  variable: string | undefined;
  why: 'no-key' | 'key' | 'model';
}

/** What went wrong while recording. None of it stops the recorder. */
export type RecorderWarning =
  | NotRedirected
  | Withheld
  | { kind: 'log-stopped'; reason: string }
  | { kind: 'log-restarted' }
  | { kind: 'unreachable'; origin: string; reason: string }
  | { kind: 'unknown-provider' }
  | { kind: 'unread-api'; api: string }
  | { kind: 'request-not-logged'; why: UnreadableBody }
  | { kind: 'response-not-logged'; why: UnreadableBody };
