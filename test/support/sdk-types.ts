import { resolve } from 'node:path';
import ts from 'typescript';

const SOURCE = `
import type { MessageCreateParams } from '@anthropic-ai/sdk/resources/messages/messages';
import type { ConverseRequest } from '@aws-sdk/client-bedrock-runtime';
import type { Content, GenerateContentConfig, GenerationConfig } from '@google/genai';
import type { ChatCompletionCreateParams } from 'openai/resources/chat/completions/completions';
import type { ResponseCreateParams } from 'openai/resources/responses/responses';

export type Messages = MessageCreateParams;
export type Chat = ChatCompletionCreateParams;
export type Responses = ResponseCreateParams;
export type Converse = ConverseRequest;
// Google's SDK has types for the parts of the body that it sends, but none for the whole.
export type Gemini = Pick<GenerateContentConfig, 'tools' | 'toolConfig' | 'safetySettings' | 'cachedContent'> & {
  contents: Content[];
  systemInstruction?: Content;
  generationConfig?: GenerationConfig;
};
`;

/** The address can name the model. */
const OPTIONAL_FIELDS = ['model', 'modelId'];

let loaded;

/** Reads the SDKs' declarations, once for each process. */
function load() {
  const file = resolve('test/support/request-types.ts');
  const options = {
    strict: true,
    types: [],
    lib: ['lib.es2022.d.ts'],
    moduleResolution: ts.ModuleResolutionKind.Bundler,
  };
  const host = ts.createCompilerHost(options);
  const { readFile } = host;
  host.readFile = (name) => (resolve(name) === file ? SOURCE : readFile(name));
  const program = ts.createProgram([file], options, host);
  const [checker, source] = [program.getTypeChecker(), program.getSourceFile(file)];
  const [problem] = program.getSemanticDiagnostics(source);
  if (problem) throw new Error(ts.flattenDiagnosticMessageText(problem.messageText, '\n'));
  const aliases = source.statements.filter(ts.isTypeAliasDeclaration);
  return { checker, types: new Map(aliases.map((alias) => [alias.name.text, checker.getTypeAtLocation(alias)])) };
}

/** The path of a value in the body that the provider's own SDK would not take, or undefined if it takes all. */
export function typeFaultIn(typeName, body) {
  loaded ??= load();
  return faultIn(body, loaded.types.get(typeName), 'body');
}

function faultIn(value, type, path) {
  const { checker } = loaded;
  const is = (flags) => (type.flags & flags) !== 0;
  const unless = (fits) => (fits ? undefined : path);
  if (is(ts.TypeFlags.Any | ts.TypeFlags.Unknown)) return undefined;
  if (type.isUnion()) {
    let deepest = path;
    for (const member of type.types) {
      const fault = faultIn(value, member, path);
      if (!fault) return undefined;
      if (fault.length > deepest.length) deepest = fault;
    }
    return deepest;
  }
  if (value === null) return unless(is(ts.TypeFlags.Null));
  if (typeof value === 'boolean') return unless(checker.typeToString(type) === String(value));
  if (typeof value === 'number') return unless(is(ts.TypeFlags.Number) || type.value === value);
  if (typeof value === 'string') {
    // Google takes the values of its enums in either case, and bytes are sent in base64.
    if (is(ts.TypeFlags.EnumLiteral)) return unless(type.value === value.toUpperCase() || type.value === value);
    const members = type.isIntersection() ? type.types : [type];
    const isString = members.some(({ flags }) => flags & ts.TypeFlags.String);
    return unless(isString || type.value === value || type.symbol?.name === 'Uint8Array');
  }
  if (Array.isArray(value) !== checker.isArrayType(type)) return path;
  if (Array.isArray(value)) {
    const [element] = checker.getTypeArguments(type);
    return firstFault(value.entries(), ([index, item]) => faultIn(item, element, `${path}[${index}]`));
  }
  const isObjectType = (one) =>
    one.isIntersection() ? one.types.every(isObjectType) : one.flags & ts.TypeFlags.Object;
  return isObjectType(type) ? faultInObject(value, type, path) : path;
}

function faultInObject(object, type, path) {
  const { checker } = loaded;
  const fault = firstFault(Object.entries(object), ([key, value]) => {
    if (value === undefined) return undefined;
    const field = type.getProperty(key);
    const fieldType = field ? checker.getTypeOfSymbol(field) : type.getStringIndexType();
    return fieldType ? faultIn(value, fieldType, `${path}.${key}`) : `${path}.${key}`;
  });
  // A field that may be null may be left out.
  const isNeeded = (field) =>
    !(field.flags & ts.SymbolFlags.Optional) &&
    !OPTIONAL_FIELDS.includes(field.name) &&
    faultIn(null, checker.getTypeOfSymbol(field), path) !== undefined;
  const missing = fault
    ? undefined
    : type.getProperties().find((field) => object[field.name] === undefined && isNeeded(field));
  return fault ?? (missing && `${path}.${missing.name}`);
}

function firstFault(items, faultOf) {
  for (const item of items) {
    const fault = faultOf(item);
    if (fault) return fault;
  }
  return undefined;
}
