/** The headers that a browser sends after this answer to a sign-in. */
export function sessionFrom({ headers }: Response) {
  const cookie = headers.get("set-cookie")?.split(";")[0] ?? "";
  return { authorization: "", cookie, "porthole-key": headers.get("porthole-key") ?? "" };
}

/** Follows a sign-in link or a share link, as far as its redirect. */
export async function followLink(url: string, headers = {}) {
  const response = await fetch(url, { redirect: "manual", headers });
  const [page, fragment] = response.headers.get("location").split("#");
  return { page, fragment, response, session: sessionFrom(response) };
}
