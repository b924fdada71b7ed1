const PAGE_BYTES = 4096;

/**
 * JSON with secrets, in the form in which to store it. SQLite moves the start of each row from page to page, and
 * may leave copies that `secure_delete` never sees. What lies beyond one page's length stays put, and is erased.
 */
export function erasableJson(value: object): string {
  const json = JSON.stringify(value);
  return json === "{}" ? json : " ".repeat(PAGE_BYTES) + json;
}
