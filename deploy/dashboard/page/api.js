export class Refusal extends Error {
  /**
   * @param {number} status
   * @param {string} reason
   */
  constructor(status, reason) {
    super(reason);
    this.status = status;
  }
}

/** @type {(token: string) => void} */
export const keepToken = (token) => sessionStorage.setItem("token", token);

// Takes the token out of the address bar, where a screenshot or a copied link would carry it.
export function takeTokenFromLink() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (!token) return;
  keepToken(token);
  history.replaceState(null, "", location.pathname + location.search);
}

/**
 * @param {"GET" | "POST"} method
 * @param {string} path
 * @param {Record<string, string>} query
 */
export async function call(method, path, query = {}) {
  const response = await fetch(`api/${path}?${new URLSearchParams(query)}`, {
    method,
    // A header can't hold other characters, and a token that has them is wrong anyway.
    headers: { Authorization: `Bearer ${sessionStorage.getItem("token")}`.replace(/[^ -~]/g, "") },
  });
  if (!response.ok) throw new Refusal(response.status, await response.text());
  return response.json();
}
