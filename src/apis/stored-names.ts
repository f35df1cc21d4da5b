import { dig, type Json, type JsonObject } from '../log/json';
import type { Api } from './api';
import { chatCompletionsApi } from './chat-completions';
import { converseApi } from './converse';
import { geminiApi } from './gemini';
import { messagesApi } from './messages';
import { responsesApi } from './responses';

interface StoredApi {
  /** Redacted logs hold it, so it never changes. */
  name: string;
  api: Api;
  /** The reverse of `replyOf`, for an API whose server keeps replies. */
  responseWith?(reply: Json[]): JsonObject;
}

export const STORED_APIS: readonly StoredApi[] = [
  { name: 'messages', api: messagesApi, responseWith: (reply) => ({ content: dig(reply, 0, 'content') }) },
  { name: 'chat-completions', api: chatCompletionsApi },
  { name: 'responses', api: responsesApi, responseWith: (reply) => ({ output: reply }) },
  { name: 'gemini', api: geminiApi },
  { name: 'converse', api: converseApi },
];
