const DATA_FIELD = /(^|[._])(id|name|signature|data|url|arguments|bytes|toolUseId|encrypted_content|fileUri)$/;

/** Whether a path ends in a field that ties blocks together or holds data, in any API, and not in prose. */
export function isDataField(path: string): boolean {
  return DATA_FIELD.test(path);
}

/** Whether a field holds a tool's input as a string of JSON. */
export function isJsonTextField(field: string | number | undefined): boolean {
  return field === 'arguments';
}

export function isDescriptionField(path: string): boolean {
  return /^(\.function|\.toolSpec)?\.description$/.test(path);
}
