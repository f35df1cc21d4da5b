import { normalisedApi } from '../../apis/normalised';
import { readResponse } from '../../apis/response';
import type { LineFaultReason } from '../../log/faults';
import type { Records, Span } from '../../log/record-source';
import { asId } from '../../util/fields';
import { asString, dig, type Json, type JsonObject } from '../../util/json';
import { amend, type ExchangeWithBody, type Reader } from '../exchange';
import { NormalisedCalls } from '../normalised-call';
import { serviceOf } from './find-spans';
import { promptIn } from './prompts';
import { isBetter, RecentCalls, type Sighting, usageOf } from './same-call';
import { spanIn } from './span';
import { countIn, UsageReader } from './usage';

const MODEL_CALL = /^(chat|completion|text_completion|generate_content|call_llm)$/;
/** An agent's span repeats the usage of the calls within it. */
const OTHER_WORK = /agent|workflow|step|tool|embed|rerank|retriev|image/;

function isModelCall(attributes: JsonObject): boolean {
  const ofVercel = asString(attributes['ai.operationId']);
  if (ofVercel) return /\.do(Generate|Stream)$/.test(ofVercel);
  const kind = attributes['openinference.span.kind'];
  if (kind) return kind === 'LLM';
  const operation = asString(attributes['gen_ai.operation.name'] ?? attributes['llm.request.type']) ?? '';
  if (MODEL_CALL.test(operation)) return true;
  if (OTHER_WORK.test(operation) || !attributes['gen_ai.request.model']) return false;
  return countIn(attributes, 'output') !== undefined || 'gcp.vertex.agent.llm_request' in attributes;
}

/** An SDK that is given no name makes this one up. */
const UNNAMED_SERVICE = /^unknown_service/;

export class SpanReader implements Reader {
  private readonly calls = new NormalisedCalls();
  private readonly recent = new RecentCalls();
  private readonly usage = new UsageReader();

  constructor(private readonly records: Records) {}

  read(record: JsonObject, span: Span): ExchangeWithBody | undefined {
    const traced = spanIn(record);
    const { attributes, name, id, parentId, traceId, start, end, failed } = traced;
    if (!isModelCall(attributes)) return undefined;
    const text = (...names: string[]): string | undefined => names.map((key) => asId(attributes[key])).find(Boolean);

    const { body, api = normalisedApi } = promptIn(traced) ?? {};
    const hasOwnArguments = api !== normalisedApi;
    const outcome = hasOwnArguments ? readResponse(attributes['output.value'], api) : {};
    const responseId = text('gen_ai.response.id', 'ai.response.id') ?? outcome.responseId;
    const responseModel = text('gen_ai.response.model', 'ai.response.model') ?? outcome.responseModel;
    const model =
      asString(body?.model) ?? text('gen_ai.request.model', 'ai.model.id', 'llm.model_name') ?? responseModel;
    const { usage, partialUsage } = outcome.usage ? outcome : this.usage.read(attributes, model);
    const promptQuality = Number(body !== undefined) + Number(hasOwnArguments);
    const sighting: Sighting = {
      name,
      id,
      parentId,
      traceId,
      start,
      end,
      failed,
      model,
      responseId,
      usage,
      partialUsage,
      promptQuality,
    };

    const known = this.recent.find(sighting);
    known?.sightings.push(sighting);
    if (known && !isBetter(sighting, known.best)) return void amend(known.exchange, usageOf(known.sightings));

    const sessionId = text('gen_ai.conversation.id', 'session.id') ?? asString(dig(record.around, 'session'));
    const services = [serviceOf(record), asString(dig(record.around, 'service')), text('service.name')];
    const fields = {
      ...outcome,
      ...usageOf(known?.sightings ?? [sighting]),
      ...{ span, id: responseId ?? known?.exchange.id ?? id, time: start, model, responseModel, sessionId, failed },
      service: services.find((service) => service && !UNNAMED_SERVICE.test(service)),
    };
    // Sub-agents and side calls share a conversation's id.
    const conversation = sessionId && `${sessionId} ${text('gen_ai.agent.name')} ${model}`;
    const { exchange } = hasOwnArguments
      ? { exchange: { ...fields, api } }
      : this.calls.add(fields, body, { conversation });
    const replaces = known?.exchange;
    if (known) Object.assign(known, { best: sighting, exchange });
    else this.recent.add({ sightings: [sighting], best: sighting, exchange });
    return { exchange, body, replaces };
  }

  bodyAt(span: Span): JsonObject | undefined {
    return promptIn(spanIn(this.records.recordAt(span)))?.body;
  }

  responseAt(span: Span): Json | undefined {
    return spanIn(this.records.recordAt(span)).attributes['output.value'];
  }

  whyEmpty(): LineFaultReason {
    return 'spans-without-calls';
  }
}
