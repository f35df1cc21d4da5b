import { askOf } from '../../apis/ask';
import { countAt, numberAt, usageFrom } from '../../apis/counts';
import { normalisedBody } from '../../apis/normalised';
import { type LineFaultReason, type Problem, problemWith } from '../../log/faults';
import { LEFT_OUT } from '../../log/placeholders';
import type { Records, Span } from '../../log/record-source';
import { asTime } from '../../util/fields';
import { asString, dig, isObject, type Json, type JsonObject, tryParse } from '../../util/json';
import { fromFileNamedIn, objectInFile } from '../beside';
import { type Description, Titles } from '../description';
import type { ExchangeWithBody, Format, Reader } from '../exchange';
import { NormalisedCalls, promptPartIn } from '../normalised-call';

const NANO_CREDITS_PER_DOLLAR = 1e11;

/** A conversation's calls have names such as `panel/editAgent` or `searchSubagentTool`. Titles and summaries do not. */
const isSideCall = ({ debugName }: JsonObject): boolean => !/\/|subagent/i.test(asString(debugName) ?? '/');
/** A tool's own loop, which is a conversation apart from the one that called the tool. */
const loopOf = ({ debugName }: JsonObject): string | undefined =>
  /^\w*subagent\w*$/i.exec(asString(debugName) ?? '')?.[0];

class DebugLogReader implements Reader {
  private readonly calls = new NormalisedCalls();
  private readonly titles = new Titles();
  private readonly childLogs = new Map<Json | undefined, number>();
  /** By the file's name, at the first line that needs it. */
  private readonly lostParts = new Map<string, Problem>();
  private ask: string | undefined;
  private hasOnlyStarts = true;

  constructor(private readonly records: Records) {}

  read(record: JsonObject, span: Span): ExchangeWithBody | undefined {
    const { type, sid, ts, status } = record;
    const attrs = record.attrs as JsonObject;
    this.hasOnlyStarts &&= type === 'session_start';
    if (type === 'user_message') this.titles.noteUserWords((this.ask = askOf(asString(attrs.content) ?? '')));
    if (type === 'child_session_ref') this.childLogs.set(attrs.childLogFile, span.line);
    if (type !== 'llm_request') return undefined;

    const [loop, side, ask] = [loopOf(attrs), isSideCall(attrs), this.ask];
    const conversationId = loop ? `${asString(sid)} ${asString(record.parentSpanId) ?? loop}` : asString(sid);
    if (!side) this.ask = undefined;
    const [id, model] = [asString(attrs.responseId), asString(attrs.model)];
    const credits = numberAt(attrs, 'copilotUsageNanoAiu');
    const counts = {
      prompt: numberAt(attrs, 'inputTokens'),
      read: countAt(attrs, 'cachedTokens'),
      write: undefined,
      output: numberAt(attrs, 'outputTokens'),
      billed: credits ? credits / NANO_CREDITS_PER_DOLLAR : undefined,
    };
    const usage = counts.prompt === undefined ? {} : usageFrom(counts);
    return this.calls.add(
      { span, id, model, time: asTime(ts), conversationId, side, failed: status === 'error', ...usage },
      this.bodyIn(attrs, span),
      side ? { conversation: undefined } : { conversation: conversationId, ask },
    );
  }

  bodyAt(span: Span): JsonObject | undefined {
    const { attrs } = this.records.recordAt(span);
    return isObject(attrs) ? this.bodyIn(attrs, span) : undefined;
  }

  related(): string[] {
    return [...this.childLogs.keys()].flatMap((name) => fromFileNamedIn(this.records, name, String).value ?? []);
  }

  *losses(): Generator<Problem> {
    yield* this.lostParts.values();
    for (const [name, line] of this.childLogs) {
      const { lost } = fromFileNamedIn(this.records, name, String);
      if (lost) yield problemWith(lost, line);
    }
  }

  /** With its logging off, Copilot still notes the start of each session. */
  whyEmpty(): LineFaultReason | undefined {
    return this.hasOnlyStarts ? 'copilot-logging-off' : undefined;
  }

  describe(): Description {
    return { agent: copilot.name, title: this.titles.best, project: undefined };
  }

  /** A side call names the conversation's files, not its own. One that goes on from a response has only its new messages. */
  private bodyIn(attrs: JsonObject, { line }: Span): JsonObject | undefined {
    const [options, shape] = [attrs.requestOptions, attrs.requestShape].map((text) => tryParse(asString(text) ?? ''));
    if (isSideCall(attrs) || dig(shape, 'hasPreviousResponseId') === true) return undefined;
    const messages = promptPartIn(attrs.inputMessages);
    if (!Array.isArray(messages)) return undefined;
    const partIn = (name: Json | undefined): Json => {
      const { value, lost } = fromFileNamedIn(this.records, name, objectInFile);
      if (lost && !this.lostParts.has(lost.name)) this.lostParts.set(lost.name, problemWith(lost, line));
      return promptPartIn(value?.content) ?? LEFT_OUT;
    };
    const prompt = { tools: partIn(attrs.toolsFile), system: partIn(attrs.systemPromptFile), messages };
    return { ...(isObject(options) ? options : {}), ...normalisedBody(prompt) };
  }
}

export const copilot: Format = {
  name: 'Copilot Chat',
  recognises: (record) => 'sid' in record && 'spanId' in record && isObject(record.attrs),
  open: (records) => new DebugLogReader(records),
};
